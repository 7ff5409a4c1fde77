"""Reading a user's table whose columns are not known in advance."""

import collections
import itertools
import os
from collections.abc import Collection
from pathlib import Path

import pandas as pd

from ..errors import InputError
from ._numbers import decimal_marks, is_missing, is_number
from ._sheets import Cell, Sheet, sheets
from ._tables import HEADER_WITHIN, Column, cells_below, squeezed, values_of

_Rows = list[tuple[int, list[Cell]]]


def read_columns(path: str | os.PathLike[str], text: Collection[str | int] = ()) -> pd.DataFrame:
    """Every column that holds anything, under its own heading, indexed by line. Files are as for `read_table`.

    A column is numbers if most of its cells are, unless `text` has its name or its place. Empty cells give NaN or "".
    """
    path = Path(path)
    header, cells = cells_below(path, *_best_reading(path))
    kept = {squeezed(name) for name in text if isinstance(name, str)}
    filled = {place: given for place in range(len(header)) if (given := [x for x in cells[place] if not is_missing(x)])}
    numeric = [place for place, given in filled.items() if 2 * sum(map(is_number, given[:1000])) >= len(given[:1000])]
    words = [place for place in filled if place not in numeric]
    if any(header[at] in filled[at] for at in words):
        raise InputError(f"{path} seems to have no header. Add a row that names every column.")
    for name, count in collections.Counter(header[place] for place in filled).items():
        if count > 1:
            raise InputError(
                f"{path} has {count} columns {f'called {name!r}' if name else 'without names'}. Rename them."
            )
    numeric = [
        at
        for order, at in enumerate(filled)
        if at in numeric and order not in text and squeezed(header[at]) not in kept
    ]
    marks = decimal_marks(cell for place in numeric for cell in filled[place])
    columns = {place: Column(header[place], "number" if place in numeric else "text") for place in filled}
    table = {
        column.name: values_of(path, column, column.name, cells[place], marks) for place, column in columns.items()
    }
    return pd.DataFrame(table).rename_axis("line")


def _best_reading(path: Path) -> tuple[list[str], _Rows]:
    """The header and the rows below it, in the sheet or with the separator that shows the most columns."""
    readings = list(map(_reading, sheets(path)))
    merit, sheet = max(readings, key=lambda each: each[0])
    if merit == (0, 0):
        raise InputError(f"{path} holds no table. It needs a row of names, and rows of numbers below it.")
    if sheet.name and len(rivals := [each.name for (numbers, _), each in readings if numbers > 1]) > 1:
        raise InputError(f"{path} has tables in several sheets: {', '.join(rivals)}. Keep one.")
    (_, header), *rows = sheet.rows
    return [f"{cell:.15g}" if isinstance(cell, float) else cell for cell in header], rows


def _reading(sheet: Sheet) -> tuple[tuple[int, int], Sheet]:
    """The header is the first row that is as full as most are. Merit is its columns of numbers, then its width."""

    def fullness(row: list[Cell]) -> int:
        return sum(cell != "" for cell in row)

    shown = ((line, row) for line, row in sheet.rows if fullness(row) and not str(row[0]).startswith("# "))
    if len(top := list(itertools.islice(shown, HEADER_WITHIN))) < 2:
        return (0, 0), sheet
    usual = collections.Counter(fullness(row) for _, row in reversed(top)).most_common(1)[0][0]
    start = next(at for at, (_, row) in enumerate(top) if fullness(row) + (row[0] == "" and fullness(row) > 1) >= usual)
    header, body = top[start][1], [row for _, row in top[start + 1 :]]
    columns = list(itertools.zip_longest(*body, fillvalue=""))[: len(header)]
    numbers = sum(2 * sum(map(is_number, column)) >= len(column) for column in columns)
    numbers *= not all(map(is_number, header))
    return (numbers, fullness(header) * bool(numbers)), sheet._replace(rows=itertools.chain(top[start:], shown))
