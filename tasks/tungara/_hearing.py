"""From recordings or a synthetic call to sonograms: the calls to learn, and probes heard in the same way."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float

from evojax_sensory import InputError, notify
from evojax_sensory.errors import listed
from evojax_sensory.senses import FrogCall, read_calls, read_once, read_sound
from evojax_sensory.senses.sound import Call, Sound, band_edges, find_calls, sonogram, sound_files, whole_call

WHINE_BANDS = (261.0, 1565.0)
_WINDOW_FILLED = 0.5  # by a typical call, unless the step is given
_WINDOW_FULL = 0.9  # at most, by the longest call
_LONGEST_CALL = 4  # typical calls; a window for more would blur all the others
_MOST_BOUTS = 0.25  # of the calls; more are a kind of call, and not calls that ran together
_PLACES = 16  # at which a probe is played


class Ear(NamedTuple):
    """The user's choices. What is None is taken from the calls."""

    bands: int
    steps: int
    low_hz: float | None
    high_hz: float | None
    step_s: float | None
    shortest_call_s: float | None = None


class Found(NamedTuple):
    name: str
    sound: Sound
    call: Call


@read_once
def recorded_repertoire(path: Path, ear: Ear) -> dict[str, Any]:
    files = sound_files(path)
    found = [
        each for file in files for each in _calls_in(file, file.name if file == path else file.relative_to(path), ear)
    ]
    return _repertoire(found, ear, band_edges([each.call for each in found]))


@functools.lru_cache(maxsize=32)
def synthetic_repertoire(whine: FrogCall, ear: Ear) -> dict[str, Any]:
    sound = whine.sound()
    call = whole_call(sound)
    is_plain = whine.chucks == 0 and all(WHINE_BANDS[0] < hz < WHINE_BANDS[1] for hz in (whine.start_hz, whine.end_hz))
    return _repertoire([Found("synthetic call", sound, call)], ear, WHINE_BANDS if is_plain else band_edges([call]))


def clade_repertoire(stages: Mapping[str, FrogCall], everyone: Mapping[str, FrogCall], ear: Ear) -> dict[str, Any]:
    """The bands and the step suit `everyone`, whose first is the modern call, so that all histories share them."""
    hertz = [hz for call in everyone.values() for hz in (call.start_hz, call.end_hz)]
    modern, *_ = durations = [call.duration_s for call in everyone.values()]
    step = _step(ear, modern, max(durations))
    for name in (name for name, call in stages.items() if round(call.duration_s / step) > ear.steps):
        raise InputError(f"The call of {name} is longer than the window. Raise steps or step_s.")
    found = [Found(name, sound := call.sound(), whole_call(sound)) for name, call in stages.items()]
    spanned = float(round(0.8 * min(hertz))), float(round(1.1 * max(hertz)))
    return _repertoire(found, ear._replace(step_s=step), spanned) | {"call_names": list(stages)}


def _step(ear: Ear, typical_s: float, longest_s: float) -> float:
    return ear.step_s or float(f"{max(typical_s / _WINDOW_FILLED, longest_s / _WINDOW_FULL) / ear.steps:.3g}")


def _calls_in(file: Path, name: str | Path, ear: Ear) -> list[Found]:
    sound, calls = read_calls(file, ear.low_hz, ear.high_hz, ear.shortest_call_s)
    return [Found(f"{name}#{number}", sound, call) for number, call in enumerate(calls, 1)]


def _repertoire(found: list[Found], ear: Ear, spanned: tuple[float, float]) -> dict[str, Any]:
    low, high = (own if given is None else given for given, own in zip((ear.low_hz, ear.high_hz), spanned, strict=True))
    if high - low < ear.bands:
        raise InputError(f"The bands would run from {low:g} to {high:g} Hz. Set high_hz well above low_hz.")
    edges = np.linspace(low, high, ear.bands + 1)
    heard = np.mean([each.call.share_within(low, high) for each in found])
    if heard < 0.05:
        raise InputError(
            f"The calls lie between {spanned[0]:g} and {spanned[1]:g} Hz, outside the bands from {low:g} to "
            f"{high:g} Hz. Change low_hz and high_hz, or leave them out."
        )
    typical = float(np.median([each.call.duration for each in found]))
    longest = max(each.call.duration for each in found if each.call.duration <= _LONGEST_CALL * typical)
    step = _step(ear, typical, longest)
    fitting = [each for each in found if round(each.call.duration / step) <= ear.steps]
    window = f"the window of {ear.steps} steps of {step:g} s"
    if not fitting:
        raise InputError(f"The calls last about {typical:.2g} s, longer than {window}. Raise steps or step_s.")
    left_out = [each.name for each in found if round(each.call.duration / step) > ear.steps]
    too_long = f"{len(left_out)} of {len(found)} calls are longer than {window}"
    if ear.step_s is None and len(left_out) > _MOST_BOUTS * len(found):
        roomy_step = _step(ear, typical, max(each.call.duration for each in found))
        raise InputError(
            f"{too_long}, which suits the others: {listed(left_out, 3)}. "
            f"Set step_s={roomy_step:g} to use them all, or step_s={step:g} to leave those out."
        )
    if left_out:
        notify(f"{too_long} and are left out: {listed(left_out, 3)}. Raise step_s to use them.")
    sonograms = [sonogram(each.sound, each.call, edges, step) for each in fitting]
    return {
        "sonograms": np.stack([np.pad(each, ((0, ear.steps - len(each)), (0, 0))) for each in sonograms]),
        "call_steps": np.array([len(each) for each in sonograms], np.int32),
        "call_names": [f"{each.name} ({each.call.onset:.2f}–{each.call.offset:.2f} s)" for each in fitting],
        "calls_left_out": len(left_out),
        "edges_hz": edges,
        "seconds_per_step": step,
    }


def probes(
    path: Path, edges: Float[np.ndarray, " edges"], step: float, ear: Ear
) -> list[Float[np.ndarray, "places window bands"]]:
    """Each call of a file at evenly spaced places in the window or, if it has no call, each window of it."""
    sound = read_sound(path)
    calls = find_calls(sound, ear.low_hz, ear.high_hz, ear.shortest_call_s)
    if not calls:
        window = ear.steps * step
        notify(f"No call was found in {path}, so it is played in windows of {window:.2f} s, one row for each.")
        starts = np.arange(0, max(sound.duration - step, step / 2), window)
        calls = [whole_call(sound, start, min(start + window, sound.duration)) for start in starts]
    return as_heard(sound, calls, str(path), edges, step, ear)


def as_heard(
    sound: Sound, calls: list[Call], source: str, edges: Float[np.ndarray, " edges"], step: float, ear: Ear
) -> list[Float[np.ndarray, "places window bands"]]:
    heard = [call.share_within(edges[0], edges[-1]) for call in calls if call.power.any()]
    if outside := sum(share < 0.5 for share in heard):
        notify(
            f"In {outside} of {len(calls)} stimuli from {source}, most of the energy lies outside the run's bands "
            f"({edges[0]:.0f} to {edges[-1]:.0f} Hz). The networks hear only what lies inside."
        )
    sonograms = [sonogram(sound, call, edges, step) for call in calls]
    if too_long := sum(len(each) > ear.steps for each in sonograms):
        notify(f"In {source}, {too_long} of {len(calls)} calls outlast the run's window. They are played whole.")
    return [_at_every_place(each, ear.steps) for each in sonograms]


def _at_every_place(call: Float[np.ndarray, "length bands"], steps: int) -> Float[np.ndarray, "places window bands"]:
    spare = -len(call) % steps
    delays = np.linspace(0, spare if len(call) <= steps else 0, _PLACES).round().astype(int)
    return np.stack([np.pad(call, ((spare - after, after), (0, 0))) for after in delays])
