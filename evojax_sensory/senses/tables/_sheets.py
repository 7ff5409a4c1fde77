"""The rows of a file: those of each sheet of a workbook, or of its text in each dialect of CSV."""

import csv
import functools
import io
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import InputError
from ..files import read_bytes, read_text
from ._cells import Cell, Percent, Row, is_number

_WORKBOOKS = ".xlsx", ".xlsm"
_WORKBOOKS_WITHOUT_FORMATS = ".xls", ".ods"
SHEET_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", *_WORKBOOKS, *_WORKBOOKS_WITHOUT_FORMATS)

_SPACED_DECIMAL_COMMAS = re.compile(r"\s*\d+(,\d+)?(, +-?\d+,\d+([eE][-+]?\d+)?)+\s*")  # 400,5, 12,25
_QUOTED = re.compile(r'"[^"]*"')
_LITERAL_IN_FORMAT = re.compile(r'"[^"]*"|[\\_*].')


class Sheet(NamedTuple):
    """One way to read a file. Only a workbook's sheets have names."""

    name: str
    rows: Callable[[], Iterator[Row]]  # without empty rows and comments
    separator: str = ""
    hides_percent: bool = False  # whether 25 % arrives as a plain 0.25


def sheets(path: Path) -> list[Sheet]:
    if path.suffix.lower() in _WORKBOOKS:
        found = _excel_sheets(path)
    elif path.suffix.lower() in _WORKBOOKS_WITHOUT_FORMATS:
        found = _other_sheets(path)
    else:
        return dialects(path, text_lines(path))
    hides_percent = path.suffix.lower() in _WORKBOOKS_WITHOUT_FORMATS
    return [Sheet(name, functools.partial(_worksheet_rows, rows), "", hides_percent) for name, rows in found.items()]


def text_lines(path: Path) -> list[str]:
    return io.StringIO(read_text(path).replace("\0", ""), newline=None).readlines()


def dialects(path: Path, lines: Sequence[str]) -> list[Sheet]:
    """The ways to split the text, the likelier first."""
    splittings = _splittings(path, lines)
    uncommented = _with_header_uncommented(lines)
    if uncommented is not None:
        splittings += _splittings(path, uncommented)
    return splittings


def _splittings(path: Path, lines: Sequence[str]) -> list[Sheet]:
    """The text split at each separator, first at those that numbers and names are least likely to hold."""

    def split_at(separator: str, prepare: Callable[[str], str] = str) -> Sheet:
        whole = _with_corner(lines, separator)
        return Sheet("", lambda: _text_rows(path, map(prepare, whole), separator), separator)

    found = [split_at("\t"), split_at(";"), split_at("|")]
    with_spaced_commas = [line for line in lines if _SPACED_DECIMAL_COMMAS.fullmatch(line)]
    if len(with_spaced_commas) >= len(lines) / 2:
        found.append(split_at("\t", lambda line: line.replace(", ", "\t")))
    return [*found, split_at(","), split_at(" ", _single_spaced)]


def _with_header_uncommented(lines: Sequence[str]) -> list[str] | None:
    """NumPy's savetxt writes the header as a comment. None unless numbers follow the opening comments."""
    first = next((at for at, line in enumerate(lines) if not line.startswith("# ")), 0)
    if first == 0 or not any(map(is_number, re.split(r"[\s,;|]+", lines[first]))):
        return None
    return [*lines[: first - 1], lines[first - 1].removeprefix("# "), *lines[first:]]


def _with_corner(lines: Sequence[str], separator: str) -> Sequence[str]:
    """R's write.table quotes its row numbers, unlike its other numbers, and writes no cell above them."""
    if len(lines) < 2 or not re.match(rf'"\d+"[{separator}]', lines[1]):
        return lines
    header, row = (_QUOTED.sub("text", line.strip()).split(separator) for line in lines[:2])
    is_from_r = set(header) == {"text"} and len(row) == len(header) + 1 and any(map(is_number, row))
    return [f'""{separator}{lines[0]}', *lines[1:]] if is_from_r else lines


def _single_spaced(line: str) -> str:
    return "\n" if line.startswith("# ") else line.replace("\t", " ").strip() + "\n"


def _text_rows(path: Path, lines: Iterable[str], separator: str) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if reader.line_num > line and _swallows_rows(cells, separator):
                raise csv.Error
            row = Row(line, [cell.strip() for cell in cells])
            if _is_content(row):
                yield row
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(f"{path}, line {line}, is not part of a table. Look for an open quote.") from None


def _swallows_rows(cells: list[str], separator: str) -> bool:
    """Whether a cell of several lines holds a row's worth of cells, as after a ditto mark or an open quote."""
    for cell in cells:
        if "\n" in cell:
            pieces = re.split(rf"[\n{separator}]", cell)
            if len(pieces) > len(cells) and any(map(is_number, pieces)):
                return True
    return False


def _is_content(row: Row) -> bool:
    if all(cell == "" for cell in row.cells):
        return False
    is_comment = str(row.cells[0]).startswith(("# ", "```")) and not any(map(is_number, row.cells[1:]))
    return not is_comment


def _worksheet_rows(rows: list[list[Cell]]) -> Iterator[Row]:
    width = max(map(len, rows), default=0)
    for line, cells in enumerate(rows, 1):
        if _is_content(Row(line, cells)):
            padding: list[Cell] = [""] * (width - len(cells))
            yield Row(line, cells + padding)


def _excel_sheets(path: Path) -> dict[str, list[list[Cell]]]:
    import openpyxl

    stream = io.BytesIO(read_bytes(path))
    found = {}
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which we do not use
            for sheet in openpyxl.load_workbook(stream, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # some programs state too small a size, which would cut the sheet short
                found[sheet.title] = [[_as_shown(cell) for cell in row] for row in sheet.iter_rows()]
    except Exception as error:  # a damaged workbook raises whatever its zip file or its XML does
        raise _unreadable(path) from error
    return found


def _other_sheets(path: Path) -> dict[str, list[list[Cell]]]:
    from python_calamine import CalamineError, CalamineWorkbook, CellError

    def as_cell(value: object) -> Cell:
        return _as_cell(value.value if isinstance(value, CellError) else value)

    found = {}
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(read_bytes(path)))
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            found[name] = [[as_cell(value) for value in row] for row in rows]
    except CalamineError as error:
        raise _unreadable(path) from error
    return found


def _as_shown(cell: Any) -> Cell:
    value = _as_cell(cell.value)
    if isinstance(value, str) or "%" not in cell.number_format:
        return value
    is_scaled = "%" in _LITERAL_IN_FORMAT.sub("", cell.number_format)  # a quoted sign is only printed
    return Percent(f"{100 * value:.15g}") if is_scaled else Percent(value)


def _as_cell(value: object) -> Cell:
    if value is None:
        return ""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return float(value)
    return str(value).strip()


def _unreadable(path: Path) -> InputError:
    return InputError(f"{path} is not a workbook that can be read. Save it again, or as CSV.")
