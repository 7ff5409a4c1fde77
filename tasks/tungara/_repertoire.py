"""The calls to answer and to reject, as sonograms in bands and time steps that suit them.

The bands and the step are chosen from the training calls alone, so held-out calls have no part in evolution.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from evojax_sensory import InputError, notify
from evojax_sensory.errors import listed
from evojax_sensory.senses import FrogCall, read_once
from evojax_sensory.senses.sound import band_edges, sonogram

from ._ear import Ear, EarSettings
from ._recordings import NamedCall, parted, recorded_calls, require_different_recordings

_WHINE_RANGE_HZ = 261.0, 1565.0
_LEAST_HEARD = 0.05  # the share of the calls' energy that must lie in the bands
_TYPICAL_FILL = 0.5  # the share of the window that a typical call fills, unless the step is given
_MOST_FILL = 0.9  # the most that the longest call fills
_BOUT_RATIO = 4  # a sound this many times the typical length is taken for a bout; room for it would blur the others
_MOST_BOUTS = 0.25  # a greater share of long sounds is a second kind of call, and not calls that ran together
_MOST_COARSENING = 4  # how many times longer a step or wider a band may be, for the other kind's sake, unremarked


class Stages(NamedTuple):
    """The call of each stage of a history, and every call of its clade, whose first is the modern one."""

    names: tuple[str, ...]
    calls: tuple[FrogCall, ...]
    clade: tuple[FrogCall, ...]

    @classmethod
    def of(cls, stages: Mapping[str, FrogCall], clade: Mapping[str, FrogCall]) -> "Stages":
        return cls(tuple(stages), tuple(stages.values()), tuple(clade.values()))


class Repertoire(NamedTuple):
    """The task's fields of these names. A training call starts at the first step of its window."""

    sonograms: Float[np.ndarray, "calls steps bands"]
    call_steps: Int[np.ndarray, " calls"]
    call_names: tuple[str, ...]
    calls_left_out: int
    reject_sonograms: Float[np.ndarray, "rejects steps bands"]
    reject_steps: Int[np.ndarray, " rejects"]
    reject_names: tuple[str, ...]
    rejects_left_out: int
    held_out_sonograms: Float[np.ndarray, "held_out_time bands"]  # one after another, since they need fit no window
    held_out_steps: Int[np.ndarray, " held_out"]
    held_out_names: tuple[str, ...]
    held_out_is_reject: Bool[np.ndarray, " held_out"]
    held_out_shares_recording: Bool[np.ndarray, " held_out"]  # with a training call
    edges_hz: Float[np.ndarray, " edges"]
    seconds_per_step: float


class _Kind(NamedTuple):
    """The training calls of one kind, with the frequencies and the step that would suit them alone."""

    label: str
    calls: list[NamedCall]
    range_hz: tuple[float, float]
    step_s: float


class _Windows(NamedTuple):
    sonograms: Float[np.ndarray, "calls steps bands"]
    lengths: Int[np.ndarray, " calls"]
    names: tuple[str, ...]
    left_out: int


@read_once
def read_repertoire(
    source: Path | FrogCall | Stages,
    reject: Path | None,
    held_out: Path | None,
    held_out_reject: Path | None,
    held_out_share: float,
    settings: EarSettings,
    marks: Path | None,
    marked_as: str | None,
) -> Repertoire:
    """`source` gives the calls to answer, and the other arguments are the task's settings."""
    recorded = recorded_calls(source, settings, marks, marked_as) if isinstance(source, Path) else []
    own = parted(recorded, recorded_calls(held_out, settings), held_out_share, "call")
    to_reject = recorded_calls(reject, settings)
    others = parted(to_reject, recorded_calls(held_out_reject, settings), held_out_share, "reject")
    require_different_recordings(own, others)

    kinds = [_kind_to_answer(source, own.training, settings)]
    if others.training:
        kinds.append(_recorded_kind("calls to reject", others.training, settings))
    ear = _ear_for(kinds, settings)

    calls = _in_windows(kinds[0].calls, "calls", ear)
    if isinstance(source, Stages):
        calls = calls._replace(names=source.names)
    rejects = _in_windows(others.training, "calls to reject", ear)

    untrained = own.held_out + others.held_out
    untrained_counts = [len(own.held_out), len(others.held_out)]
    heard = ear.sonograms([(named.sound, named.call) for named in untrained], "the held-out calls")
    no_steps = np.zeros((0, settings.bands), np.float32)
    return Repertoire(
        sonograms=calls.sonograms,
        call_steps=calls.lengths,
        call_names=calls.names,
        calls_left_out=calls.left_out,
        reject_sonograms=rejects.sonograms,
        reject_steps=rejects.lengths,
        reject_names=rejects.names,
        rejects_left_out=rejects.left_out,
        held_out_sonograms=np.concatenate([no_steps, *heard]),
        held_out_steps=np.array([len(each) for each in heard], np.int32),
        held_out_names=tuple(named.name_and_time for named in untrained),
        held_out_is_reject=np.repeat([False, True], untrained_counts),
        held_out_shares_recording=np.repeat([own.shares_a_recording, others.shares_a_recording], untrained_counts),
        edges_hz=ear.edges_hz,
        seconds_per_step=ear.seconds_per_step,
    )


def _kind_to_answer(source: Path | FrogCall | Stages, recorded: list[NamedCall], settings: EarSettings) -> _Kind:
    if isinstance(source, Stages):
        return _staged_kind(source, settings)
    if isinstance(source, FrogCall):
        return _synthetic_kind(source, settings)
    return _recorded_kind("calls", recorded, settings)


def _recorded_kind(label: str, calls: list[NamedCall], settings: EarSettings) -> _Kind:
    durations = [named.call.duration for named in calls]
    typical_s = float(np.median(durations))
    longest_s = max(duration for duration in durations if duration <= _BOUT_RATIO * typical_s)
    range_hz = band_edges([named.call for named in calls])
    return _Kind(label, calls, range_hz, _step_for(settings, typical_s, longest_s))


def _synthetic_kind(whine: FrogCall, settings: EarSettings) -> _Kind:
    """A plain whine is heard in the usual bands, and any other call in bands that span it."""
    kind = _recorded_kind("calls", [NamedCall.synthesised("synthetic call", whine)], settings)
    low_hz, high_hz = _WHINE_RANGE_HZ
    is_plain = whine.chucks == 0 and low_hz < whine.start_hz < high_hz and low_hz < whine.end_hz < high_hz
    return kind._replace(range_hz=_WHINE_RANGE_HZ) if is_plain else kind


def _staged_kind(stages: Stages, settings: EarSettings) -> _Kind:
    """The bands and the step suit every call of the clade, so all its histories share them."""
    by_name = dict(zip(stages.names, stages.calls, strict=True))
    durations = [call.duration_s for call in stages.clade]
    step_s = _step_for(settings, typical_s=durations[0], longest_s=max(durations))
    too_long = [name for name, call in by_name.items() if round(call.duration_s / step_s) > settings.steps]
    if too_long:
        raise InputError(f"The call of {too_long[0]} is longer than the window. Raise steps or step_s.")

    sweeps_hz = np.array([(call.start_hz, call.end_hz) for call in stages.clade])
    range_hz = float(round(0.8 * sweeps_hz.min())), float(round(1.1 * sweeps_hz.max()))  # with a margin at each end
    calls = [NamedCall.synthesised(name, call) for name, call in by_name.items()]
    return _Kind("calls", calls, range_hz, step_s)


def _step_for(settings: EarSettings, typical_s: float, longest_s: float) -> float:
    """The user's step, or one that gives the window room for these calls, to three digits."""
    if settings.step_s is not None:
        return settings.step_s
    window_s = max(typical_s / _TYPICAL_FILL, longest_s / _MOST_FILL)
    return float(f"{window_s / settings.steps:.3g}")


def _ear_for(kinds: Sequence[_Kind], settings: EarSettings) -> Ear:
    """Equal bands over the ranges of all kinds, or over the one that the user chose, and a step with room for all."""
    ranges_hz = np.array([kind.range_hz for kind in kinds])
    lowest_hz = float(ranges_hz.min())
    highest_hz = float(ranges_hz.max())
    low_hz = lowest_hz if settings.low_hz is None else settings.low_hz
    high_hz = highest_hz if settings.high_hz is None else settings.high_hz
    if high_hz - low_hz < settings.bands:
        raise InputError(f"The bands would run from {low_hz:g} to {high_hz:g} Hz. Set high_hz well above low_hz.")
    step_s = max(kind.step_s for kind in kinds)

    for kind in kinds:
        own_low_hz, own_high_hz = kind.range_hz
        if np.mean([named.call.share_within(low_hz, high_hz) for named in kind.calls]) < _LEAST_HEARD:
            raise InputError(
                f"The {kind.label} lie between {own_low_hz:g} and {own_high_hz:g} Hz, outside the bands from "
                f"{low_hz:g} to {high_hz:g} Hz. Change low_hz and high_hz, or leave them out."
            )
        widening = (highest_hz - lowest_hz) / (own_high_hz - own_low_hz)
        _remark_on_coarseness(kind.label, "bands", widening)
        _remark_on_coarseness(kind.label, "steps", step_s / kind.step_s)
    return Ear(settings, np.linspace(low_hz, high_hz, settings.bands + 1), step_s)


def _remark_on_coarseness(label: str, setting: str, ratio: float) -> None:
    if ratio > _MOST_COARSENING:
        notify(
            f"To suit both species, the {setting} are {ratio:.0f} times as coarse as the {label} alone would have. "
            f"If the report shows too little of their detail, raise {setting}."
        )


def _in_windows(calls: list[NamedCall], label: str, ear: Ear) -> _Windows:
    fitting = _that_fit(calls, label, ear) if calls else []
    sonograms = np.zeros((len(fitting), ear.settings.steps, ear.settings.bands), np.float32)
    lengths = np.zeros(len(fitting), np.int32)
    for number, named in enumerate(fitting):
        heard = sonogram(named.sound, named.call, ear.edges_hz, ear.seconds_per_step)
        sonograms[number, : len(heard)] = heard
        lengths[number] = len(heard)
    names = tuple(named.name_and_time for named in fitting)
    return _Windows(sonograms, lengths, names, len(calls) - len(fitting))


def _that_fit(calls: list[NamedCall], label: str, ear: Ear) -> list[NamedCall]:
    """The calls that fit in the listening window."""
    settings = ear.settings
    step_s = ear.seconds_per_step
    fitting = []
    left_out = []
    for named in calls:
        if round(named.call.duration / step_s) <= settings.steps:
            fitting.append(named)
        else:
            left_out.append(named.name)

    durations = [named.call.duration for named in calls]
    typical_s = float(np.median(durations))
    window = f"the window of {settings.steps} steps of {step_s:g} s"
    too_long = f"{len(left_out)} of {len(calls)} {label} are longer than {window}"
    if not fitting:
        raise InputError(f"The {label} last about {typical_s:.2g} s, longer than {window}. Raise steps or step_s.")
    if settings.step_s is None and len(left_out) > _MOST_BOUTS * len(calls):
        roomy_step_s = _step_for(settings, typical_s, max(durations))
        raise InputError(
            f"{too_long}, which suits the others: {listed(left_out, 3)}. "
            f"Set step_s={roomy_step_s:g} to use them all, or step_s={step_s:g} to leave those out."
        )
    if left_out:
        notify(f"{too_long} and are left out: {listed(left_out, 3)}. Raise step_s to use them.")
    return fitting
