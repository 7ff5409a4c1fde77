"""Reading a user's table whose columns are not known in advance."""

import collections
from collections.abc import Collection, Iterable, Sequence

import pandas as pd

from ..._user_paths import user_path
from ...errors import InputError
from ..files import StrPath
from ._cells import Cell, as_text, is_missing, is_number, is_word
from ._headings import squeezed
from ._labels import is_spreadsheet_error, read_labels
from ._numbers import read_numbers, unit_with_signs_applied, with_signs_applied
from ._table import Table, find_table

_CELLS_JUDGED = 1000


def read_columns(path: StrPath, text: Collection[str | int] = ()) -> pd.DataFrame:
    """Every column that holds anything, under its own heading, indexed by line. Files are as for `read_table`.

    A column is numbers if most of its cells are, unless `text` has its name or its place. Empty cells give NaN or "".
    """
    return columns_and_units(path, text)[0]


def columns_and_units(path: StrPath, text: Collection[str | int]) -> tuple[pd.DataFrame, dict[str, str]]:
    """What `read_columns` gives, and the unit of each column of numbers, or "" if it names none."""
    text_names = {squeezed(name) for name in text if isinstance(name, str)}

    def known_columns(cells: list[str]) -> int:
        return len(text_names & {squeezed(cell) for cell in cells})

    table = find_table(user_path(path), "open", known_columns)
    if table is None:
        raise InputError(f"{path} holds no table. It needs a row of names, and rows of numbers below it.")
    names = _names_of_filled(table, path)
    asked = []
    for order, place in enumerate(names):
        if order in text or squeezed(names[place]) in text_names:
            asked.append(place)
    numeric = [place for place in names if place not in asked and _holds_numbers(table.columns[place])]
    numbers = read_numbers(table, numeric)

    values: dict[str, object] = {}
    for place, name in names.items():
        if place in numbers:
            values[name] = with_signs_applied(table, place, numbers[place])
        else:
            labels = read_labels(table, place)
            if place in asked:
                _refuse_errors(table, place, labels)
            values[name] = labels
    units = {names[place]: unit_with_signs_applied(table, place) for place in numeric}
    return pd.DataFrame(values, pd.Index(table.lines, name="line")), units


def _names_of_filled(table: Table, path: StrPath) -> dict[int, str]:
    """By place, the names of the columns that hold anything. No two may be alike."""
    filled = [place for place, cells in enumerate(table.columns) if any(cell != "" for cell in cells)]
    names = {place: table.headings[place].name for place in filled}
    for name, count in collections.Counter(names.values()).items():
        if count > 1:
            called = f"called {name!r}" if name else "without names"
            raise InputError(f"{path} has {count} columns {called}. Rename them.")
    return names


def _refuse_errors(table: Table, place: int, labels: Iterable[str]) -> None:
    for row, label in enumerate(labels):
        if is_spreadsheet_error(label):
            raise table.refusal(place, row, "is a spreadsheet's error")


def _holds_numbers(cells: Sequence[Cell]) -> bool:
    given = [cell for cell in cells if not is_missing(cell)][:_CELLS_JUDGED]
    words = [cell for cell in given if is_word(cell) and not is_spreadsheet_error(as_text(cell))]
    return sum(map(is_number, given)) >= len(words)
