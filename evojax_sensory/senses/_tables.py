"""Reading a user's table, whose columns are known by name."""

import difflib
import itertools
import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..errors import InputError, notify
from ._numbers import as_number, decimal_marks, is_missing
from ._sheets import Cell, Sheet, sheets

HEADER_WITHIN = 100
_UNITS: dict[str, dict[str, float]] = {
    "hz": {"hz": 1, "khz": 1000},
    "s": {"s": 1, "sec": 1, "seconds": 1, "ms": 0.001, "msec": 0.001},
    "db": {"db": 1, "dbspl": 1},
    "length": {"": 1, "m": 1, "cm": 0.01, "mm": 0.001, "km": 1000, "px": 1},
    "order": {"": 1, "s": 1, "sec": 1, "seconds": 1, "ms": 1, "min": 1},
    "share": {"": 1, "percent": 0.01},
}
_SUMMARIES = "total", "totals", "grandtotal", "sum"
_UNIT_NAMES = {name for units in _UNITS.values() for name in units}


class Column(NamedTuple):
    """A column to look for. Letter case, spaces and punctuation in a header do not count.

    Attributes:
        name: its name in the result. With a unit, this ends in it, as `start_hz` does.
        kind: "text", "number", "share" (or percent), "length" (in m, if a unit is named), "order" (a count or a
            time, in any unit), or a unit that the header must name: "hz" (or kHz), "s" (or ms) or "db".
        aliases: other names for it, without their units.
        required: whether the table must have it, with a value in every row.
    """

    name: str
    kind: str = "number"
    aliases: tuple[str, ...] = ()
    required: bool = False

    def unit_in(self, heading: str) -> str | None:
        """What follows this column's name in a heading, or None if the heading is not its."""
        units = "", *_UNITS.get(self.kind, ())
        for stem in map(squeezed, (self.name.removesuffix(f"_{self.kind}"), *self.aliases)):
            if heading.startswith(stem) and (rest := heading[len(stem) :].removeprefix("in")) in units:
                return rest
        return None


def read_table(path: str | os.PathLike[str], columns: Sequence[Column]) -> pd.DataFrame:
    """Those of `columns` that a CSV, TSV, Excel or OpenDocument table has, indexed by line, in the columns' units.

    The header may lie below a title, and empty rows are skipped. Empty cells give "" or NaN.
    """
    path = Path(path)
    header, cells = cells_below(path, *_best_reading(path, columns))
    places = _places(path, header, columns)
    marks = decimal_marks(cell for column, place in places.items() if column.kind != "text" for cell in cells[place])
    table = {column.name: values_of(path, column, header[at], cells[at], marks) for column, at in places.items()}
    return pd.DataFrame(table).rename_axis("line")


def cells_below(
    path: Path, header: list[str], rows: Iterable[tuple[int, list[Cell]]]
) -> tuple[list[str], pd.DataFrame]:
    """The header, joined to any row of units, and the cells by line and place, without empty rows or comments."""
    rows = [
        (line, row)
        for line, row in rows
        if any(cell != "" for cell in row) and list(map(str, row)) != header and not str(row[0]).startswith("# ")
    ]
    if rows and squeezed(rows[-1][1][0]) in _SUMMARIES:
        notify(f"In {path}, the last row, {rows.pop()[1][0]!r}, is taken for a summary and left out.")
    if rows and not any(isinstance(cell, float) or squeezed(cell) not in _UNIT_NAMES for cell in rows[0][1]):
        pairs = itertools.zip_longest(header, rows.pop(0)[1], fillvalue="")
        header = [
            name if re.search(rf"[\W_]{squeezed(unit)}\W*$", name.lower()) else f"{name} {unit}" for name, unit in pairs
        ]
    if not rows:
        raise InputError(f"{path} has a header but no rows.")
    for line, row in rows:
        if any(cell != "" for cell in row[len(header) :]):
            raise InputError(f"{path}, line {line}, has more cells than the header. Look for a stray separator.")
    cells = pd.DataFrame([row for _, row in rows], [line for line, _ in rows], dtype=object)
    return header, cells.reindex(columns=range(len(header))).astype(object).where(lambda table: table.notna(), "")


def squeezed(heading: Cell) -> str:
    return re.sub(r"[\W_]+", "", str(heading).casefold().replace("%", "percent"))


def _best_reading(path: Path, columns: Sequence[Column]) -> tuple[list[str], list[tuple[int, list[Cell]]]]:
    """The header and the rows below it, in the sheet or with the separator that shows the most known columns."""

    def known(row: list[Cell]) -> int:
        headings = set(map(squeezed, row))
        return sum(any(column.unit_in(heading) is not None for heading in headings) for column in columns)

    def reading(sheet: Sheet) -> tuple[int, Sheet]:
        top = list(itertools.islice(sheet.rows, HEADER_WITHIN))
        counts = [known(row) for _, row in top] or [0]
        return max(counts), sheet._replace(rows=itertools.chain(top[int(np.argmax(counts)) :], sheet.rows))

    readings = list(map(reading, sheets(path)))
    most, sheet = max(readings, key=lambda each: each[0])
    if most == 0:
        raise InputError(f"{path} has no header that names any of {', '.join(column.name for column in columns)}.")
    if sheet.name and len(rivals := [each.name for count, each in readings if count == most]) > 1:
        raise InputError(f"{path} has such a table in several sheets: {', '.join(rivals)}. Keep one.")
    (_, header), *rows = sheet.rows
    return list(map(str, header)), rows


def _places(path: Path, header: list[str], columns: Sequence[Column]) -> dict[Column, int]:
    places = {}
    for column in columns:
        found = [place for place, heading in enumerate(header) if column.unit_in(squeezed(heading)) is not None]
        if len(found) > 1:
            raise InputError(f"{path} gives {column.name} twice: {header[found[0]]!r} and {header[found[1]]!r}.")
        if found or (column is columns[0] and column.kind == "text" and header[0] == ""):  # R's row names
            places[column] = found[0] if found else 0
    absent = {squeezed(column.name): column.name for column in columns if column not in places}
    ignored = [heading for place, heading in enumerate(header) if heading.strip() and place not in places.values()]
    for heading in ignored:
        for near in difflib.get_close_matches(squeezed(heading), absent, n=1, cutoff=0.85):
            raise InputError(f"{path} has a column {heading!r}. Is it {absent[near]}? If so or if not, rename it.")
    for column in (column for column in columns if column.required and column not in places):
        raise InputError(f"{path} has no column {column.name}. Its header is: {', '.join(header)}.")
    if ignored:
        notify(f"In {path}, these columns are not used: {', '.join(ignored)}.")
    return places


def values_of(path: Path, column: Column, heading: str, cells: "pd.Series[Cell]", marks: set[str]) -> pd.Series:
    scale = _UNITS.get(column.kind, {"": 1}).get(column.unit_in(squeezed(heading)) or "")
    if scale is None:
        raise InputError(f"{path}: the column {heading!r} needs its unit. Call it, for example, {column.name}.")

    def value(line: int, cell: Cell) -> Cell:
        try:
            if column.required and is_missing(cell):
                raise ValueError("is missing")
            if column.kind == "text":
                return (
                    f"{cell:.15g}"
                    if isinstance(cell, float)
                    else ""
                    if is_missing(cell)
                    else unicodedata.normalize("NFC", " ".join(cell.split()))
                )
            return np.nan if is_missing(cell) else as_number(cell, marks) * (1 if str(cell).endswith("%") else scale)
        except ValueError as error:
            raise InputError(f"{path}, line {line}: {heading or column.name} {cell!r} {error}.") from None

    return pd.Series(list(map(value, cells.index, cells)), cells.index)
