"""Columns of text, and labels that are spelt in more than one way."""

import collections
import re
from collections.abc import Collection, Iterable
from typing import Literal

from ...errors import InputError, listed, notify
from .._series import TextSeries
from ._cells import as_text
from ._table import Table

LabelCase = Literal["auto", "counts", "ignored"]

# A label may be "na", "none" or "-". These spellings are no one's label.
_NO_TEXT = "#N/A", "N/A", "n/a", "NaN"
_SPREADSHEET_ERROR = re.compile(r"#(DIV/0!|NAME\?|NULL!|NUM!|REF!|VALUE!|SPILL!|CALC!)|Err:\d+")


def read_labels(table: Table, place: int, blanks: Collection[str] = ()) -> list[str]:
    """Each cell as text. Those that are empty or among `blanks` give ""."""
    labels = [as_text(cell) for cell in table.columns[place]]
    return ["" if label in _NO_TEXT or label in blanks else label for label in labels]


def is_spreadsheet_error(label: str) -> bool:
    return _SPREADSHEET_ERROR.fullmatch(label) is not None


def one_spelling(labels: TextSeries, source: object) -> TextSeries:
    """Labels that differ only in case or spaces, all spelt as the first of them is, with a notice."""
    groups = _spellings(labels)
    if groups:
        notify(f"In {source}, these spellings of {labels.name} are taken as one: {_in_words(groups)}.")
    first_spelling: dict[str, str] = {}
    for group in groups:
        first_spelling |= dict.fromkeys(group, group[0])
    return labels.map(lambda label: first_spelling.get(label, label))


def with_case_settled(labels: TextSeries, label_case: LabelCase, source: object) -> TextSeries:
    """Labels that differ only in case or spaces, kept apart ("counts") or joined ("ignored").

    Under "auto", single letters are kept apart, since phonetic alphabets tell i from I, and words are refused.
    """
    if label_case == "ignored":
        return one_spelling(labels, source)
    if label_case != "auto":
        return labels
    groups = _spellings(labels)
    words = [group for group in groups if len(group[0]) > 1]
    if words:
        raise InputError(
            f"In {source}, {labels.name} has {_in_words(words)}. Set label_case to ignored if they are one label, "
            "or to counts if they are not."
        )
    if groups:
        notify(f"In {source}, these are different labels: {_in_words(groups)}. If not, set label_case to ignored.")
    return labels


def _spellings(labels: Iterable[str]) -> list[list[str]]:
    """The sets of labels that differ only in case or spaces, each in the order of first use."""
    by_key = collections.defaultdict(list)
    for label in dict.fromkeys(labels):
        by_key[label.casefold().replace(" ", "")].append(label)
    return [group for group in by_key.values() if len(group) > 1]


def _in_words(groups: list[list[str]]) -> str:
    return listed([" and ".join(map(repr, group[:3])) for group in groups], most=5)
