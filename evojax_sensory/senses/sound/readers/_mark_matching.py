"""Telling which marks belong to which recording."""

import collections
import re
from collections.abc import Sequence
from pathlib import Path

from ....errors import InputError, listed
from ...files import visible_files
from ...tables import SHEET_SUFFIXES, as_text
from ._mark_files import Mark, read_marks

# What programs and people add to a recording's name, to name its marks.
_ADDED_TO_NAME = re.compile(
    r"(\.(wav|flac|mp3|aiff?|ogg))?(\.table\.\d+|\.birdnet)?([._ -](selections?(\.table)?|labels?|marks))?$"
)


def marks_by_recording(recordings: Sequence[Path], marks: Path) -> dict[Path, list[Mark]]:
    """The marks of each recording, from one file or from a folder of them. Every recording must have some."""
    found = _from_folder(recordings, marks) if marks.is_dir() else _from_file(recordings, marks)
    _check_not_shared(found)
    return found


def _from_file(recordings: Sequence[Path], file: Path) -> dict[Path, list[Mark]]:
    by_name = collections.defaultdict(list)
    for mark in read_marks(file):
        by_name[_folded(Path(mark.recording).stem)].append(mark)
    if "" in by_name:
        if len(recordings) > 1:
            raise InputError(
                f"{file} does not say which of the {len(recordings)} recordings it marks. Give a folder with a file "
                "of marks for each, or a Raven table that has Begin File and File Offset."
            )
        return {recordings[0]: by_name[""]}

    unmarked = [str(recording) for recording in recordings if _folded(recording.stem) not in by_name]
    if unmarked:
        marked = [marks[0].recording for marks in by_name.values()]
        raise InputError(
            f"{file} has no marks for {listed(unmarked, 3)}, only for {listed(marked, 3)}. Mark every recording, "
            "under the name that it has now, or take out those without calls."
        )
    return {recording: by_name[_folded(recording.stem)] for recording in recordings}


def _from_folder(recordings: Sequence[Path], folder: Path) -> dict[Path, list[Mark]]:
    by_name = collections.defaultdict(list)
    for file in visible_files(folder):
        if file.suffix.lower() in SHEET_SUFFIXES:
            for name in {_folded(file.stem), _ADDED_TO_NAME.sub("", _folded(file.stem))}:
                by_name[name].append(file)

    unmarked = [recording for recording in recordings if _folded(recording.stem) not in by_name]
    if unmarked:
        stem = unmarked[0].stem
        raise InputError(
            f"The folder {folder} has no marks for {listed([str(recording) for recording in unmarked], 3)}. Name them "
            f"like {stem}.txt or {stem}.Table.1.selections.txt, or take out the recordings without calls. If one "
            "table marks them all, give that file."
        )
    found: dict[Path, list[Mark]] = {}
    for recording in recordings:
        file = _only_file(recording, by_name[_folded(recording.stem)])
        found |= _from_file([recording], file)
    return found


def _only_file(recording: Path, files: list[Path]) -> Path:
    """Recorders at several sites give the same names, so a file in a folder of the same name comes first."""
    alike = [file for file in files if file.parent.name == recording.parent.name]
    candidates = alike if alike else files
    if len(candidates) > 1:
        names = listed([str(file) for file in candidates], 3)
        raise InputError(f"Several files could hold the marks of {recording}: {names}. Keep one.")
    return candidates[0]


def _check_not_shared(found: dict[Path, list[Mark]]) -> None:
    owners: dict[str, Path] = {}
    for recording, marks in found.items():
        where = marks[0].box.where
        if where in owners:
            raise InputError(f"{where}, could mark {owners[where]} or {recording}. Give them different names.")
        owners[where] = recording


def _folded(name: str) -> str:
    """Windows ignores the case of names, and macOS spells their accents in its own way."""
    return as_text(name).casefold()
