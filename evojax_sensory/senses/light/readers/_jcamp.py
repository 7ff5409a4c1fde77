"""JCAMP-DX, in which each block of labelled records holds one spectrum."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from ....errors import InputError
from ...files import read_bytes
from ...tables import Cell, Heading, Table, dialects, find_table, read_numbers, squeezed, text_lines

_RECORD = re.compile(r"\s*##([^=]*)=(.*)")
_DATA_LABELS = "xypoints", "xydata", "peaktable", "datatable"
_ROLE = re.compile(r"(?:^|: *)((?:processed|dark|reference) spectrum)$", re.I)
_PLAIN_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]\d+)?")


class _Block(NamedTuple):
    records: dict[str, str]
    data: dict[int, str]  # by line


class _Spectrum(NamedTuple):
    lines: list[int]
    wavelengths: Float[np.ndarray, " points"]
    readings: Float[np.ndarray, " points"]


def is_jcamp(path: Path) -> bool:
    start = read_bytes(path)[:200].replace(b"\0", b"")  # its first record, in UTF-8 or UTF-16
    return re.match(rb"[\s\x80-\xff]*##TITLE *=", start, re.I) is not None


def jcamp_table(path: Path) -> Table:
    """The wavelengths, and a column for each block, named by its title."""
    blocks = [block for block in _blocks(path) if block.data]
    if not blocks:
        raise InputError(f"{path} is a JCAMP-DX file without XYPOINTS or XYDATA, so it holds no spectrum.")
    spectra = [_spectrum(path, block) for block in blocks]
    if not all(np.array_equal(spectrum.wavelengths, spectra[0].wavelengths) for spectrum in spectra):
        raise InputError(f"{path} has several JCAMP-DX blocks with different wavelengths. Save each on its own.")
    headings = [Heading("wavelength", blocks[0].records.get("xunits", ""))]
    headings += [_heading(block) for block in blocks]
    columns: list[Sequence[Cell]] = [spectra[0].wavelengths.tolist()]
    columns += [spectrum.readings.tolist() for spectrum in spectra]
    empty_sheet = dialects(path, [])[0]
    return Table(path, empty_sheet, details=[], headings=headings, lines=spectra[0].lines, columns=columns)


def _blocks(path: Path) -> list[_Block]:
    blocks: list[_Block] = []
    label = ""
    for line, text in enumerate(text_lines(path), 1):
        content = text.partition("$$")[0].strip()  # the rest is a comment
        if (record := _RECORD.fullmatch(content)) is not None:
            label = squeezed(record[1])
            if label == "title":
                blocks.append(_Block({}, {}))
            blocks[-1].records[label] = record[2].strip()
        elif content and label in _DATA_LABELS:
            blocks[-1].data[line] = content
    return blocks


def _heading(block: _Block) -> Heading:
    title = block.records["title"]
    role = _ROLE.search(title)
    return Heading(role[1] if role else title, block.records.get("yunits", ""))


def _spectrum(path: Path, block: _Block) -> _Spectrum:
    data_label = next(label for label in _DATA_LABELS if label in block.records)
    form = block.records[data_label].replace(" ", "").upper()
    if form == "(XY..XY)":
        spectrum = _pairs(path, block)
    elif form == "(X++(Y..Y))":
        spectrum = _evenly_spaced(path, block)
    else:
        raise InputError(f"{path} has JCAMP-DX data of the form {form[:40]}, which is not read. Export it as a table.")
    points = len(spectrum.readings)
    stated_points = _stated(path, block, "npoints", points)
    if stated_points != points:
        raise InputError(
            f"{path} has a JCAMP-DX block of {points} points that should have {stated_points:g}. Export it again."
        )
    return spectrum._replace(readings=spectrum.readings * _stated(path, block, "yfactor", 1))


def _pairs(path: Path, block: _Block) -> _Spectrum:
    """Each pair is read as a row of a table, which settles its separator and its decimal mark."""
    lines = []
    pairs = []
    for line, text in block.data.items():
        for pair in _pairs_in(text):
            lines.append(line)
            pairs.append(pair)
    table = find_table(path, "export", known=lambda cells: 0, among=dialects(path, pairs))
    if table is None or len(table.columns) != 2 or len(table.lines) != len(pairs):
        first_line = min(block.data)
        raise InputError(f"{path} has JCAMP-DX points that are not pairs of numbers, from line {first_line} on.")
    numbers = read_numbers(table._replace(lines=lines), [0, 1], from_instrument=True)
    return _Spectrum(lines, wavelengths=numbers[0] * _stated(path, block, "xfactor", 1), readings=numbers[1])


def _pairs_in(text: str) -> list[str]:
    """Semicolons or spaces part the pairs of one line."""
    between = r"\s*;\s*|(?<=\d)\s+(?=\d)" if "," in text else r"\s*;\s*"
    return [pair for pair in re.split(between, text) if pair]


def _evenly_spaced(path: Path, block: _Block) -> _Spectrum:
    lines: list[int] = []
    readings: list[float] = []
    for line, text in block.data.items():
        if _PLAIN_NUMBER.sub("", text).strip(" \t,"):
            raise InputError(
                f"{path}, line {line}, is compressed JCAMP-DX. Export it without compression, or as a table."
            )
        _, *numbers = _PLAIN_NUMBER.findall(text)  # each line begins with its first wavelength
        lines += [line] * len(numbers)
        readings += [float(number) for number in numbers]
    wavelengths = np.linspace(_stated(path, block, "firstx"), _stated(path, block, "lastx"), len(readings))
    return _Spectrum(lines, wavelengths, np.array(readings))


def _stated(path: Path, block: _Block, label: str, default: float | None = None) -> float:
    """The number in a block's record, which must be there unless it has a default."""
    if label not in block.records and default is not None:
        return default
    try:
        return float(block.records.get(label, "").replace(",", "."))
    except ValueError:
        raise InputError(f"{path} has a JCAMP-DX block without a number for ##{label.upper()}.") from None
