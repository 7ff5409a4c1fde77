"""The cells of a file, whether a spreadsheet saved it as a workbook or as text."""

import csv
import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError

MOST_BYTES = 2**27
WORKBOOKS = ".xlsx", ".xlsm", ".xls", ".ods"
SHEET_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", *WORKBOOKS)
SEPARATORS = "\t", ";", "|", ",", " "

Cell = str | float


class Sheet(NamedTuple):
    """One way to read a file: a worksheet, which has a name, or its text split at one separator."""

    name: str
    rows: Iterator[tuple[int, list[Cell]]]  # with their line numbers


def read_text(path: Path) -> str:
    from charset_normalizer import from_bytes

    # No text is too odd to read: only its numbers, and the names that it shares with other files, matter.
    readings = from_bytes(_read_bytes(path), cp_isolation=["utf_8", "utf_16", "cp1252", "latin_1"], threshold=10)
    return str(min(readings, key=lambda each: each.encoding != "utf_8", default="")).removeprefix("\ufeff")


def sheets(path: Path, separators: Sequence[str] = SEPARATORS) -> list[Sheet]:
    if path.suffix.lower() not in WORKBOOKS:
        text = read_text(path)
        return [Sheet("", _split(text, separator, path)) for separator in separators]
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(_read_bytes(path)))
        found = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for name in book.sheet_names
        }
    except CalamineError:
        raise InputError(f"{path} is not a workbook that can be read. Save it again, or as CSV.") from None
    return [Sheet(name, enumerate(([*map(_cell, row)] for row in rows), 1)) for name, rows in found.items()]


def visible_files(folder: Path) -> list[Path]:
    """The files in a folder and its subfolders, in order, without hidden ones."""
    shown = (each for each in folder.rglob("*") if not any(part[0] == "." for part in each.relative_to(folder).parts))
    return sorted(each for each in shown if each.is_file())


def _read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"{path} is larger than the limit of {MOST_BYTES // 2**20} MiB. Split it.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}. Check the path.") from None


def _cell(value: object) -> Cell:
    return float(value) if type(value) in (int, float) else str(value).strip()  # type: ignore[arg-type]


def _split(text: str, separator: str, path: Path) -> Iterator[tuple[int, list[Cell]]]:
    if len(separator) > 1:
        text, separator = text.replace(separator, "\t"), "\t"
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            yield reader.line_num, [cell.strip() for cell in row]
    except csv.Error:
        raise InputError(f"{path}, line {reader.line_num}, is not part of a table. Look for an open quote.") from None
