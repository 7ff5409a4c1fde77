"""The calls that the networks must learn, as sonograms in bands and time steps that suit them."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from evojax_sensory import InputError, notify
from evojax_sensory.errors import listed
from evojax_sensory.senses import FrogCall, read_calls, read_once
from evojax_sensory.senses.sound import Call, Sound, band_edges, sonogram, sound_files, whole_call

from ._ear import EarSettings

_WHINE_RANGE_HZ = 261.0, 1565.0
_LEAST_HEARD = 0.05  # the share of the calls' energy that must lie in the bands
_TYPICAL_FILL = 0.5  # the share of the window that a typical call fills, unless the step is given
_MOST_FILL = 0.9  # the most that the longest call fills
_BOUT_RATIO = 4  # a sound this many times the typical length is taken for a bout; room for it would blur the others
_MOST_BOUTS = 0.25  # a greater share of long sounds is a second kind of call, and not calls that ran together


class Repertoire(NamedTuple):
    """The calls to learn. Each starts at the first step of its sonogram, and lasts for its `call_steps`."""

    sonograms: Float[np.ndarray, "calls steps bands"]
    call_steps: Int[np.ndarray, " calls"]
    call_names: tuple[str, ...]
    calls_left_out: int
    edges_hz: Float[np.ndarray, " edges"]
    seconds_per_step: float


class _NamedCall(NamedTuple):
    name: str
    sound: Sound  # the whole recording that holds it
    call: Call

    @classmethod
    def synthesised(cls, name: str, parameters: FrogCall) -> "_NamedCall":
        sound = parameters.sound()
        return cls(name, sound, whole_call(sound))


@read_once
def recorded_repertoire(path: Path, ear: EarSettings) -> Repertoire:
    """The calls in a recording, or in a folder of recordings."""
    found = []
    for file in sound_files(path):
        file_name = file.name if file == path else file.relative_to(path)
        sound, calls = read_calls(file, ear.low_hz, ear.high_hz, ear.shortest_call_s)
        found += [_NamedCall(f"{file_name}#{number}", sound, call) for number, call in enumerate(calls, 1)]
    return _repertoire(found, ear, band_edges([named.call for named in found]))


@functools.lru_cache(maxsize=32)
def synthetic_repertoire(whine: FrogCall, ear: EarSettings) -> Repertoire:
    """One synthetic call. A plain whine is heard in the usual bands, and any other call in bands that span it."""
    named = _NamedCall.synthesised("synthetic call", whine)
    low_hz, high_hz = _WHINE_RANGE_HZ
    is_plain = whine.chucks == 0 and low_hz < whine.start_hz < high_hz and low_hz < whine.end_hz < high_hz
    range_hz = _WHINE_RANGE_HZ if is_plain else band_edges([named.call])
    return _repertoire([named], ear, range_hz)


def staged_repertoire(stages: Mapping[str, FrogCall], clade: Mapping[str, FrogCall], ear: EarSettings) -> Repertoire:
    """One call for each stage of a history.

    The bands and the step suit every call of the `clade`, whose first is the modern one, so all histories share them.
    """
    durations = [call.duration_s for call in clade.values()]
    step_s = _step_for(ear, typical_s=durations[0], longest_s=max(durations))
    too_long = [name for name, call in stages.items() if round(call.duration_s / step_s) > ear.steps]
    if too_long:
        raise InputError(f"The call of {too_long[0]} is longer than the window. Raise steps or step_s.")

    sweeps_hz = np.array([(call.start_hz, call.end_hz) for call in clade.values()])
    range_hz = float(round(0.8 * sweeps_hz.min())), float(round(1.1 * sweeps_hz.max()))  # with a margin at each end
    found = [_NamedCall.synthesised(name, call) for name, call in stages.items()]
    repertoire = _repertoire(found, ear._replace(step_s=step_s), range_hz)
    return repertoire._replace(call_names=tuple(stages))


def _repertoire(found: list[_NamedCall], ear: EarSettings, range_hz: tuple[float, float]) -> Repertoire:
    """Its arrays are read-only, since the cells of a sweep share them."""
    edges_hz = _bands_for(found, ear, range_hz)
    step_s, fitting = _fit_in_window(found, ear)

    sonograms = np.zeros((len(fitting), ear.steps, ear.bands), np.float32)
    call_steps = np.zeros(len(fitting), np.int32)
    for number, named in enumerate(fitting):
        heard = sonogram(named.sound, named.call, edges_hz, step_s)
        sonograms[number, : len(heard)] = heard
        call_steps[number] = len(heard)

    for array in (sonograms, call_steps, edges_hz):
        array.setflags(write=False)
    names = tuple(f"{name} ({call.onset:.2f}–{call.offset:.2f} s)" for name, _, call in fitting)
    return Repertoire(sonograms, call_steps, names, len(found) - len(fitting), edges_hz, step_s)


def _bands_for(found: list[_NamedCall], ear: EarSettings, range_hz: tuple[float, float]) -> Float[np.ndarray, " edges"]:
    """The edges of equal bands over the calls' range, or over the one that the user chose."""
    calls_low_hz, calls_high_hz = range_hz
    low_hz = calls_low_hz if ear.low_hz is None else ear.low_hz
    high_hz = calls_high_hz if ear.high_hz is None else ear.high_hz
    if high_hz - low_hz < ear.bands:
        raise InputError(f"The bands would run from {low_hz:g} to {high_hz:g} Hz. Set high_hz well above low_hz.")
    if np.mean([named.call.share_within(low_hz, high_hz) for named in found]) < _LEAST_HEARD:
        raise InputError(
            f"The calls lie between {calls_low_hz:g} and {calls_high_hz:g} Hz, outside the bands from {low_hz:g} to "
            f"{high_hz:g} Hz. Change low_hz and high_hz, or leave them out."
        )
    return np.linspace(low_hz, high_hz, ear.bands + 1)


def _fit_in_window(found: list[_NamedCall], ear: EarSettings) -> tuple[float, list[_NamedCall]]:
    """The length of a step in seconds, and the calls that fit in a window of such steps."""
    durations = [named.call.duration for named in found]
    typical_s = float(np.median(durations))
    longest_s = max(duration for duration in durations if duration <= _BOUT_RATIO * typical_s)
    step_s = _step_for(ear, typical_s, longest_s)

    fitting = []
    left_out = []
    for named in found:
        if round(named.call.duration / step_s) <= ear.steps:
            fitting.append(named)
        else:
            left_out.append(named.name)

    window = f"the window of {ear.steps} steps of {step_s:g} s"
    too_long = f"{len(left_out)} of {len(found)} calls are longer than {window}"
    if not fitting:
        raise InputError(f"The calls last about {typical_s:.2g} s, longer than {window}. Raise steps or step_s.")
    if ear.step_s is None and len(left_out) > _MOST_BOUTS * len(found):
        roomy_step_s = _step_for(ear, typical_s, max(durations))
        raise InputError(
            f"{too_long}, which suits the others: {listed(left_out, 3)}. "
            f"Set step_s={roomy_step_s:g} to use them all, or step_s={step_s:g} to leave those out."
        )
    if left_out:
        notify(f"{too_long} and are left out: {listed(left_out, 3)}. Raise step_s to use them.")
    return step_s, fitting


def _step_for(ear: EarSettings, typical_s: float, longest_s: float) -> float:
    """The user's step, or one that gives the window room for these calls, to three digits."""
    if ear.step_s is not None:
        return ear.step_s
    window_s = max(typical_s / _TYPICAL_FILL, longest_s / _MOST_FILL)
    return float(f"{window_s / ear.steps:.3g}")
