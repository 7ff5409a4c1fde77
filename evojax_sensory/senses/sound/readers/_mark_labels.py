"""Choosing one kind of sound among marks that name several."""

import collections
import fnmatch
import glob
import re
from pathlib import Path

from ....errors import InputError, listed, notify
from ...tables import as_text, is_number, words_in
from ._mark_files import Mark

_UNLABELLED = "unlabelled"
_WORDS_FOR_KIND = {
    "annotation",
    "annotations",
    "label",
    "labels",
    "species",
    "sp",
    "taxon",
    "type",
    "class",
    "tag",
    "tags",
}
_NAMES = ["common", "name"], ["scientific", "name"]
_NUMBER = re.compile(r"\d+")


def marks_of_one_kind(found: dict[Path, list[Mark]], marked_as: str | None, source: Path) -> dict[Path, list[Mark]]:
    """The marks that have the label `marked_as`. Without one, all the marks must be of one kind."""
    if marked_as is None:
        _check_one_kind(found, source)
        chosen = found
    else:
        chosen = _labelled(found, marked_as, source)
    _note_differences(chosen, source)
    return chosen


def _check_one_kind(found: dict[Path, list[Mark]], source: Path) -> None:
    kinds = _kinds_in(found)
    if len(kinds) == 1:
        return
    differ_only_in_number = len({_NUMBER.sub("", kind) for kind in kinds}) == 1
    if differ_only_in_number and all(map(_are_numbered, found.values())):
        return
    raise InputError(
        f"The marks in {source} name several kinds of sound: {_in_words(kinds)}. Set marked_as to one of them, "
        "or to * to take them all."
    )


def _are_numbered(marks: list[Mark]) -> bool:
    """Whether labels only count the calls, as call 1, call 2 and call 3 do."""
    onsets = {mark.box.onset for mark in marks}
    return len(onsets) == len({_kind(mark) for mark in marks}) > 1


def _labelled(found: dict[Path, list[Mark]], marked_as: str, source: Path) -> dict[Path, list[Mark]]:
    pattern = "*".join(glob.escape(part) for part in as_text(marked_as).casefold().split("*"))  # ? is in labels

    def is_wanted(mark: Mark) -> bool:
        labels = [_kind(mark), *_words_of(mark).values()]
        return any(fnmatch.fnmatchcase(label, pattern) for label in labels if label)

    wanted = {recording: [mark for mark in marks if is_wanted(mark)] for recording, marks in found.items()}
    if not any(wanted.values()):
        raise InputError(
            f"Nothing in {source} is marked as {marked_as!r}. Set marked_as to one of: {_in_words(_kinds_in(found))}."
        )
    others = sorted(set(_kinds_in(found)) - set(_kinds_in(wanted)))
    if others:  # among which the user may notice a slip of the pen
        notify(f"In {source}, the marks with these labels are not used: {_in_words(others)}.")
    without = [str(recording) for recording, marks in wanted.items() if not marks]
    if without:
        notify(f"These recordings have nothing marked as {marked_as!r}, and are left out: {listed(without, 3)}.")
    return {recording: marks for recording, marks in wanted.items() if marks}


def _note_differences(chosen: dict[Path, list[Mark]], source: Path) -> None:
    """A column of any name may tell species or kinds of call apart, so the user hears of each that varies."""
    texts_by_column = collections.defaultdict(set)
    for marks in chosen.values():
        for mark in marks:
            for column, text in _words_of(mark).items():
                texts_by_column[column].add(text)
    for column, texts in texts_by_column.items():
        if len(texts) > 1:
            shown = listed([repr(text) for text in sorted(texts)], 5)
            notify(f"In {source}, marks whose {column} differs are used together: {shown}. marked_as can choose.")


def _words_of(mark: Mark) -> dict[str, str]:
    """A mark's annotations in lower case, without numbers, which are measurements or scores."""
    return {column: text.casefold() for column, text in mark.texts.items() if not is_number(text)}


def _kind(mark: Mark) -> str:
    """What a mark's labels say that it is, in lower case."""
    labels = [text.casefold() for column, text in mark.texts.items() if text and _names_kinds(column)]
    return " / ".join(labels) if labels else _UNLABELLED


def _names_kinds(column: str) -> bool:
    words = words_in(column)
    return words in _NAMES or not _WORDS_FOR_KIND.isdisjoint(words)


def _kinds_in(found: dict[Path, list[Mark]]) -> list[str]:
    return sorted({_kind(mark) for marks in found.values() for mark in marks})


def _in_words(kinds: list[str]) -> str:
    return listed([repr(kind) for kind in kinds], 10)
