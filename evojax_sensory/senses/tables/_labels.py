"""Columns of text, and labels that are spelt in more than one way."""

import collections
import re
from collections.abc import Collection, Iterable

import pandas as pd

from ...errors import listed, notify
from ._cells import as_text
from ._table import Table

# A label may be "na", "none" or "-". These spellings are no one's label.
_NO_TEXT = "#N/A", "N/A", "n/a", "NaN"
_SPREADSHEET_ERROR = re.compile(r"#(DIV/0!|NAME\?|NULL!|NUM!|REF!|VALUE!|SPILL!|CALC!)|Err:\d+")


def read_labels(table: Table, place: int, blanks: Collection[str] = ()) -> list[str]:
    """Each cell as text. Those that are empty or among `blanks` give ""."""
    labels = [as_text(cell) for cell in table.columns[place]]
    return ["" if label in _NO_TEXT or label in blanks else label for label in labels]


def is_spreadsheet_error(label: str) -> bool:
    return _SPREADSHEET_ERROR.fullmatch(label) is not None


def spellings(labels: Iterable[str]) -> list[list[str]]:
    """The sets of labels that differ only in case or spaces, each in the order of first use."""
    by_key = collections.defaultdict(list)
    for label in dict.fromkeys(labels):
        by_key[label.casefold().replace(" ", "")].append(label)
    return [group for group in by_key.values() if len(group) > 1]


def named_spellings(groups: list[list[str]]) -> str:
    return listed([" and ".join(map(repr, group[:3])) for group in groups], most=5)


def one_spelling(labels: "pd.Series[str]", source: object) -> "pd.Series[str]":
    """Labels that differ only in case or spaces, all spelt as the first of them is, with a notice."""
    groups = spellings(labels)
    if groups:
        notify(f"In {source}, these spellings of {labels.name} are taken as one: {named_spellings(groups)}.")
    first = {label: group[0] for group in groups for label in group}
    return labels.map(lambda label: first.get(label, label))
