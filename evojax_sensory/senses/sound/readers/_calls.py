"""Reading the calls in recordings, which are either found or marked."""

import collections
from pathlib import Path

import numpy as np

from ...._user_paths import user_path
from ....errors import InputError
from ...files import StrPath
from .._call import Call
from .._call_finding import find_calls
from .._marks import Box, calls_in_boxes
from .._segmentation import SHORTEST_CALL_S
from .._sound import Sound
from ._mark_files import Mark
from ._mark_labels import marks_of_one_kind
from ._mark_matching import marks_by_recording
from ._recordings import Recording, read_recording, read_sound, sound_files

_OVERHANG_S = 0.01  # by which a mark may pass an end of its recording, as times are rounded


def read_calls(
    file: StrPath,
    low_hz: float | None = None,
    high_hz: float | None = None,
    shortest_call_s: float | None = None,
    call_gap_s: float | None = None,
    *,
    marks: StrPath | None = None,
    marked_as: str | None = None,
) -> tuple[Sound, list[Call]]:
    """A recording and its calls, of which there must be one. They are found by `find_calls`, unless they are marked.

    Args:
        file: the recording.
        low_hz: the lowest frequency that counts.
        high_hz: the highest.
        shortest_call_s: as for `find_calls`. It does not apply to marked calls.
        call_gap_s: likewise.
        marks: a Raven selection table or a file of Audacity labels, or a folder in which it has the recording's name.
        marked_as: the label of the marks to use, if they have several. In it, * stands for any text.
    """
    if user_path(file).is_dir():
        raise InputError(f"{file} is a folder. Give one recording, or use read_calls_by_file.")
    by_file = read_calls_by_file(file, low_hz, high_hz, shortest_call_s, call_gap_s, marks=marks, marked_as=marked_as)
    return by_file[user_path(file)]


def read_calls_by_file(
    path: StrPath,
    low_hz: float | None = None,
    high_hz: float | None = None,
    shortest_call_s: float | None = None,
    call_gap_s: float | None = None,
    *,
    marks: StrPath | None = None,
    marked_as: str | None = None,
) -> dict[Path, tuple[Sound, list[Call]]]:
    """What `read_calls` gives, for a recording or for each in a folder.

    The labels of all the recordings are judged together. One that has marks, but none that is `marked_as`, is left
    out with a notice.
    """
    files = sound_files(user_path(path))
    if marks is None:
        if marked_as is not None:
            raise InputError("marked_as chooses among marks, and there are none. Set marks too, or leave it out.")
        return {file: _found_calls(file, low_hz, high_hz, shortest_call_s, call_gap_s) for file in files}
    source = user_path(marks)
    chosen = marks_of_one_kind(marks_by_recording(files, source), marked_as, source)
    return {file: _marked_calls(file, its_marks, low_hz, high_hz) for file, its_marks in chosen.items()}


def _found_calls(
    file: Path, low_hz: float | None, high_hz: float | None, shortest_call_s: float | None, call_gap_s: float | None
) -> tuple[Sound, list[Call]]:
    sound = read_sound(file)
    if np.ptp(sound.samples) == 0:
        raise InputError(f"{file} is silent. Give a recording with at least one call in it.")
    calls = find_calls(sound, low_hz, high_hz, shortest_call_s, call_gap_s)
    if not calls:
        where = "in it" if low_hz is None and high_hz is None else "between low_hz and high_hz"
        shortest_ms = 1000 * (shortest_call_s or SHORTEST_CALL_S)
        raise InputError(
            f"No call was found in {file}: nothing {where} stands out from its background for "
            f"{shortest_ms:g} ms. Give a clearer recording or, for briefer calls, "
            "lower shortest_call_s."
        )
    return sound, calls


def _marked_calls(
    file: Path, marks: list[Mark], low_hz: float | None, high_hz: float | None
) -> tuple[Sound, list[Call]]:
    recording = read_recording(file)
    by_times = collections.defaultdict(list)  # Raven repeats a selection for each view and channel
    for mark in marks:
        by_times[mark.box.onset, mark.box.offset].append(mark)
    selections = list(by_times.values())
    sound = recording.loudest_of(_marked_channels(selections, recording, file))
    boxes = [_as_recorded(_around(selection), recording, file) for selection in selections]
    return sound, calls_in_boxes(sound, boxes, low_hz, high_hz)


def _marked_channels(selections: list[list[Mark]], recording: Recording, file: Path) -> list[int]:
    """The channels in which every selection is marked."""
    channels = set(recording.channels)
    if len(channels) == 1:
        return [0]
    for selection in selections:
        marked = {mark.channel for mark in selection}
        if None not in marked:
            channels &= marked
        if not channels:
            raise InputError(
                f"{selection[0].box.where}: the marks must all be in one of the {len(recording.channels)} channels of "
                f"{file}. Keep those of one channel, or delete the column Channel to use the loudest."
            )
    return sorted(channels)


def _around(selection: list[Mark]) -> Box:
    """The box around marks that have the same times."""
    low_hz = min(mark.box.low_hz for mark in selection)
    high_hz = max(mark.box.high_hz for mark in selection)
    return selection[0].box._replace(low_hz=low_hz, high_hz=high_hz)


def _as_recorded(box: Box, recording: Recording, file: Path) -> Box:
    """Raven and Audacity show a time-expanded file as it plays, and so its marks are slowed down too."""
    if box.offset == box.onset:
        raise InputError(f"{box.where}: the mark is a point, which has no length. Mark the whole call, or delete it.")
    if box.offset < box.onset:
        raise InputError(f"{box.where}: the mark ends before it begins. Correct its times.")
    length_s = len(recording.samples) / recording.stored_rate
    onset = max(box.onset, 0.0)
    offset = min(box.offset, length_s)
    if onset >= offset or box.onset < -_OVERHANG_S or box.offset > length_s + _OVERHANG_S:
        raise InputError(
            f"{box.where}: the mark from {box.onset:g} to {box.offset:g} s lies outside {file}, which lasts "
            f"{length_s:g} s. Check that the marks are this recording's own, and that it has not been cut since."
        )
    expansion = recording.rate / recording.stored_rate
    return Box(onset / expansion, offset / expansion, box.low_hz * expansion, box.high_hz * expansion, box.where)
