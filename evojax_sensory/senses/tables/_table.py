"""Finding the table in a file. Every reader of tables, of spectra and of routes begins here."""

import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from ...errors import InputError, listed, notify
from ._cells import Cell, Row, as_text, is_number, quoted
from ._header import Header, Known, header_by_names, header_by_shape
from ._headings import AVERAGES, SPREADS, Heading, squeezed
from ._shape import Shape
from ._sheets import Sheet, sheets

Form = Literal["named", "open", "export"]
"""What a reader expects: columns of known names, a header with any names, or an instrument's block of numbers.

Only an export may lack a header, or have details below its data.
"""

_ROWS_JUDGED = 300
_SUMMARIES = "total", "totals", "grandtotal", "sum"
_STATISTICS = *_SUMMARIES, *AVERAGES, *SPREADS, "min", "max", "minimum", "maximum", "n", "count"


class Table(NamedTuple):
    """A file's cells, column by column. A place is the index of a column, and `lines` has the line of each row."""

    path: Path
    sheet: Sheet
    details: list[Row]  # what stands above the header
    headings: list[Heading]
    lines: list[int]
    columns: list[Sequence[Cell]]
    is_turned: bool = False  # then `lines` are the file's columns

    def where(self, row: int) -> str:
        line_or_column = "column" if self.is_turned else "line"
        return f"{self.path}, {line_or_column} {self.lines[row]}"

    def refusal(self, place: int, row: int, cause: str) -> InputError:
        """An error about one cell."""
        cell = f"{self.headings[place].name} {quoted(self.columns[place][row])}".strip()
        return InputError(f"{self.where(row)}: {cell} {cause}.")


class _Reading(NamedTuple):
    """How the first rows of one sheet or dialect read as a table. That with the greatest `merit` is taken."""

    sheet: Sheet
    top: list[Row]
    shape: Shape
    header: Header
    merit: tuple[int, ...]


def find_table(path: Path, form: Form, known: Known, among: Sequence[Sheet] | None = None) -> Table | None:
    """The table in the sheet or the dialect that shows it best, or None if there is none."""
    candidates = sheets(path) if among is None else among
    readings = []
    faults = []
    for sheet in candidates:
        top: list[Row] = []
        try:
            top.extend(itertools.islice(sheet.rows(), _ROWS_JUDGED))
        except InputError as fault:  # which counts only if this proves to be the file's dialect
            faults.append(fault)
        if (reading := _reading(sheet, top, form, known)) is not None:
            readings.append(reading)
    if not readings and faults and form != "export":
        raise faults[0]
    if not readings:
        return None
    best = max(readings, key=lambda reading: reading.merit)
    if best.sheet.name:
        _check_other_sheets(path, best, readings, form)
    return _table(path, best, form, known)


def _reading(sheet: Sheet, top: list[Row], form: Form, known: Known) -> _Reading | None:
    shape = Shape.of(top)
    if form == "named":
        header = header_by_names(top, shape, known)
        if header is None or header.names is None:
            return None
        is_fully_split = not as_text(header.names.cells[-1]).endswith((",", ";"))
        return _Reading(sheet, top, shape, header, (header.known, is_fully_split))
    header = header_by_shape(top, shape, known, is_typed=form == "open")
    if header is None:
        return None
    records = sum(shape.is_record(row) and shape.numbers(row) > 0 for row in top[header.start :])
    if form == "export":
        is_wide = len(shape.numeric) > 1 or (header.known > 0 and shape.width > 1)
        return _Reading(sheet, top, shape, header, (records,)) if is_wide else None
    is_split = len(shape.used) > 1
    return _Reading(sheet, top, shape, header, (header.names is not None, is_split, records))


def _check_other_sheets(path: Path, best: _Reading, readings: list[_Reading], form: Form) -> None:
    def is_rival(reading: _Reading) -> bool:
        if form == "named":
            return reading.merit == best.merit
        has_rows = len(reading.top) - reading.header.start > 1
        return reading is best or (has_rows and len(reading.shape.numeric) >= min(2, len(best.shape.numeric)))

    rivals = [reading.sheet.name for reading in readings if is_rival(reading)]
    if len(rivals) > 1:
        raise InputError(f"{path} has such a table in several sheets: {listed(rivals)}. Keep one.")
    others = [reading.sheet.name for reading in readings if reading is not best]
    if others:
        notify(f"In {path}, the sheet {best.sheet.name} is read. These are not used: {listed(others)}.")


def _table(path: Path, reading: _Reading, form: Form, known: Known) -> Table:
    names = reading.header.names
    units = reading.header.units
    _check_header(path, reading, form, known)
    header_rows = [row.cells for row in (names, units) if row]
    body = itertools.islice(reading.sheet.rows(), reading.header.start, None)
    rows = _without_summary(path, [row for row in body if row.cells not in header_rows], form)
    if form == "export":
        rows = _without_footer(path, rows, reading.shape)
    if not rows:
        raise InputError(f"{path} has a header but no rows.")
    width = _export_width(path, rows, reading.shape) if names is None or form == "export" else len(names.cells)
    for row in rows:
        if any(cell != "" for cell in row.cells[width:]):
            raise InputError(
                f"{path}, line {row.line}, has more cells than the header. Look for a stray separator, or for a column "
                "without a name."
            )
    headings = [Heading(_text_at(names, place), _text_at(units, place)) for place in range(width)]
    columns: list[Sequence[Cell]] = [[row.at(place) for row in rows] for place in range(width)]
    first_row = rows[0] if names is None else names
    details = [row for row in reading.top if row.line < first_row.line]
    return Table(path, reading.sheet, details, headings, [row.line for row in rows], columns)


def _text_at(row: Row | None, place: int) -> str:
    return "" if row is None else as_text(row.at(place))


def _check_header(path: Path, reading: _Reading, form: Form, known: Known) -> None:
    header = reading.header
    if form == "open" and header.names and header.rival:
        raise InputError(
            f"In {path}, line {header.rival.line} or {header.names.line} could be the header. Delete the other."
        )
    if header.names:
        return
    above = [as_text(cell) for cell in reading.top[header.start - 1].cells] if header.start else []
    # Between spaces, a line of details can have any number of cells and any word among them.
    looks_like_header = form == "open" or (known(above[:1]) > 0 and reading.sheet.separator != " ")
    if 1 < len(above) < reading.shape.width and looks_like_header:
        raise InputError(
            f"{path} has rows with more cells than their heading. Look for decimal commas between commas, or for a "
            "column without a name, such as R's row names."
        )
    if form == "open":
        raise InputError(f"{path} seems to have no header. Add a row that names every column.")


def _without_summary(path: Path, rows: list[Row], form: Form) -> list[Row]:
    """Without the last rows, if each is named after a statistic, as no row above it is."""
    end = len(rows)
    while end and _statistic(rows[end - 1]) in _STATISTICS:
        last = rows[end - 1]
        place = last.filled[0]
        if any(row.at(place) == last.cells[place] for row in rows[: end - 1]):
            break
        end -= 1
    # Alone, SD or Max may be a label. In a table of known columns, the mean may be a stimulus like the others.
    telling = (*_SUMMARIES, *AVERAGES) if form == "open" else _SUMMARIES
    if not any(_statistic(row) in telling for row in rows[end:]):
        return rows
    names = listed([quoted(row.cells[row.filled[0]]) for row in rows[end:]])
    notify(f"In {path}, the summary in the last rows is left out: {names}.")
    return rows[:end]


def _statistic(row: Row) -> str:
    return squeezed(as_text(row.cells[row.filled[0]]))


def _without_footer(path: Path, rows: list[Row], shape: Shape) -> list[Row]:
    end = len(rows)
    while end and not (shape.is_record(rows[end - 1]) and shape.numbers(rows[end - 1])):
        end -= 1
    while end < len(rows) and is_number(rows[end].cells[0]):
        end += 1  # a faulty row, to be refused
    if end < len(rows) and len(rows[end].cells) == shape.width and shape.numbers(rows[end]):
        notify(f"In {path}, the data end above line {rows[end].line}, which begins with {quoted(rows[end].cells[0])}.")
    return rows[:end]


def _export_width(path: Path, rows: list[Row], shape: Shape) -> int:
    """An instrument writes every cell, so a row with more or fewer has been damaged."""
    width = 1 + max((row.filled[-1] for row in rows if len(row.cells) == shape.width), default=0)
    for row in rows:
        if len(row.cells) < width or row.filled[-1] >= width:
            text = quoted(row.text)
            raise InputError(f"{path}, line {row.line}, does not have the {width} cells of the other rows: {text}.")
    return width
