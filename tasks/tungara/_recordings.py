"""The calls in the user's recordings, parted into those that evolution meets and those that are held out of it."""

import hashlib
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from evojax_sensory import InputError
from evojax_sensory.senses import FrogCall, read_calls_by_file
from evojax_sensory.senses.sound import Call, Sound, whole_call

from ._ear import EarSettings

FEWEST_CALLS_TO_PART = 3
"""Of a single recording. With fewer, evolution would be left only one call."""


class NamedCall(NamedTuple):
    name: str
    sound: Sound  # the whole recording that holds it
    call: Call
    recording: str  # a digest of the samples, by which a copy is known under any name; empty for a synthetic call

    @classmethod
    def synthesised(cls, name: str, parameters: FrogCall) -> "NamedCall":
        sound = parameters.sound()
        return cls(name, sound, whole_call(sound), recording="")

    @property
    def name_and_time(self) -> str:
        return f"{self.name} ({self.call.onset:.2f}–{self.call.offset:.2f} s)"


class Parted(NamedTuple):
    """The calls of one kind: those to be answered, or those to be rejected."""

    training: list[NamedCall]
    held_out: list[NamedCall]

    @property
    def shares_a_recording(self) -> bool:
        return not _recordings_of(self.training).isdisjoint(_recordings_of(self.held_out))


def recorded_calls(
    path: Path | None, ear: EarSettings, marks: Path | None = None, marked_as: str | None = None
) -> list[NamedCall]:
    """The calls in a recording, or in a folder of recordings."""
    if path is None:
        return []
    by_file = read_calls_by_file(
        path, ear.low_hz, ear.high_hz, ear.shortest_call_s, ear.call_gap_s, marks=marks, marked_as=marked_as
    )
    found = []
    for file, (sound, calls) in by_file.items():
        file_name = file.name if file == path else file.relative_to(path)
        digest = hashlib.sha256(sound.samples.data).hexdigest()
        found += [NamedCall(f"{file_name}#{number}", sound, call, digest) for number, call in enumerate(calls, 1)]
    return found


def parted(calls: list[NamedCall], named: list[NamedCall], share: float, setting: str) -> Parted:
    """Hold out the calls that the user has named, or else a share of the recordings, or else of the calls in one.

    `setting` is the one that gave the `calls`.
    """
    if named:
        training = _not_from(_recordings_of(named), calls)
        if calls and not training:
            raise InputError(f"Every recording of {setting} is held out, so none is left to learn. Hold out fewer.")
        return Parted(training, named)

    recordings = list(dict.fromkeys(call.recording for call in calls))
    if len(recordings) > 1:
        held_out = {recordings[place] for place in _evenly_spread(share, len(recordings))}
        return Parted(_not_from(held_out, calls), [call for call in calls if call.recording in held_out])

    onsets = sorted({named_call.call.onset for named_call in calls})  # which copies of the recording share
    if len(onsets) < FEWEST_CALLS_TO_PART:
        return Parted(calls, [])
    held_out_onsets = {onsets[place] for place in _evenly_spread(share, len(onsets))}
    return Parted(
        training=[each for each in calls if each.call.onset not in held_out_onsets],
        held_out=[each for each in calls if each.call.onset in held_out_onsets],
    )


def require_different_recordings(own: Parted, others: Parted) -> None:
    own_recordings = _recordings_of(own.training + own.held_out)
    in_both = [call for call in others.training + others.held_out if call.recording in own_recordings]
    if in_both:
        file, _, _ = in_both[0].name.rpartition("#")
        raise InputError(
            f"The recording {file} is among both the calls to answer and those to reject. Take it out of one of them."
        )


def _evenly_spread(share: float, total: int) -> list[int]:
    """The places of this share of `total` things, ending with the last. Any share takes one, and leaves one."""
    if share == 0:
        return []
    count = min(max(round(share * total), 1), total - 1)
    return [number * total // count - 1 for number in range(1, count + 1)]


def _recordings_of(calls: Sequence[NamedCall]) -> set[str]:
    return {call.recording for call in calls}


def _not_from(recordings: Collection[str], calls: Sequence[NamedCall]) -> list[NamedCall]:
    return [call for call in calls if call.recording not in recordings]
