"""Reading spectra from a spreadsheet's table or a spectrometer's text export."""

import collections
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...._user_paths import user_path
from ....errors import InputError, listed, notify
from ...files import StrPath
from ...tables import (
    Cell,
    Heading,
    Table,
    as_text,
    counts_rows,
    find_table,
    is_missing,
    is_number,
    percent_signs,
    read_numbers,
)
from ._jcamp import is_jcamp, jcamp_table
from ._raw_exports import results_among
from ._wavelengths import is_headed_as_wavelengths, names_wavelengths, wavelengths

_COUNTER = re.compile(r"|pixels?|index|row|no|nr|id|x|unnamed0")
_ASD_REFLECTANCE = "Spectrum file is reflectance data"  # which ASD's programs write as a proportion


class SpectrumFile(NamedTuple):
    """A file's spectra, and what it says about each, by the labels of `spectra`'s columns.

    Attributes:
        places: the index of each one's column in `table`.
        results: the labels of those that are not raw counts.
    """

    spectra: pd.DataFrame
    headings: dict[str, Heading]
    places: dict[str, int]
    results: list[str]
    table: Table


def read_spectra(path: StrPath) -> pd.DataFrame:
    """A table indexed by rising wavelength in nm, with a column for each in the file and its values as they are.

    Missing readings are NaN. `attrs` has the `source`, each column's heading with its `units`, and the `results`:
    the columns that are not an export's dark, reference or sample counts.
    """
    file = read_spectrum_file(user_path(path))
    units = {label: str(heading) for label, heading in file.headings.items()}
    file.spectra.attrs = {"source": str(path), "units": units, "results": file.results}
    return file.spectra


def read_spectrum_file(path: Path) -> SpectrumFile:
    table = _with_spectra_in_columns(path)
    axes = _wavelength_columns(table)
    places = _reading_columns(table, axes)
    numbers = read_numbers(table, axes + places, from_instrument=True)
    axis, *repeats = axes
    for place in repeats:
        if not np.array_equal(numbers[place], numbers[axis], equal_nan=True):
            raise InputError(f"{path} has other wavelengths in column {place + 1} than in column {axis + 1}. Split it.")
    index = wavelengths(table, axis, numbers[axis])
    if not places:
        raise InputError(f"{path} has wavelengths but no readings.")
    labels = distinct([table.headings[place].name or path.stem for place in places])
    readings = np.transpose([numbers[place] for place in places])
    spectra = pd.DataFrame(readings, index, labels).sort_index()
    by_label = dict(zip(labels, places, strict=True))
    headings = {label: _heading(table, place) for label, place in by_label.items()}
    results = results_among(spectra, headings, table.headings[axis])
    return SpectrumFile(spectra, headings, by_label, results, table)


def distinct(names: Sequence[str]) -> list[str]:
    """The names, with those that repeat numbered: a, a, b become a 1, a 2, b."""
    counts = collections.Counter(names)
    last_number = dict.fromkeys(names, 0)
    labels = []
    for name in names:
        label = name
        if counts[name] > 1:
            while label in counts:  # "a 1" may be another's own name
                last_number[name] += 1
                label = f"{name} {last_number[name]}"
        labels.append(label)
    return labels


def _with_spectra_in_columns(path: Path) -> Table:
    if is_jcamp(path):
        return jcamp_table(path)
    table = find_table(path, "export", _known_columns)
    if table is None:
        raise InputError(
            f"{path} has no rows of a wavelength and a reading. If it is a binary file, export it as text."
        )
    numbered = [place for place, heading in enumerate(table.headings) if is_number(heading.name)]
    has_axis = any(is_headed_as_wavelengths(table.headings[place]) for place in _numeric(table))
    is_headed_by_numbers = len(numbered) > max(2, len(table.headings) / 2)
    has_spectra_in_columns = has_axis and len(table.lines) > 1
    if is_headed_by_numbers and not has_spectra_in_columns:
        return _turned(table, numbered)
    if len(table.lines) < 2:
        raise InputError(f"{path} has no rows but one, and a spectrum needs more.")
    return table


def _known_columns(cells: list[str]) -> int:
    """The only column that is known by its name is that of the wavelengths."""
    return 1 if any(names_wavelengths(cell) for cell in cells) else 0


def _turned(table: Table, numbered: list[int]) -> Table:
    """A table with wavelengths for names and a spectrum in each row, as one with a spectrum in each column."""
    describing = [cells for place, cells in enumerate(table.columns) if place not in numbered]
    headings = [next((heading for heading in table.headings if names_wavelengths(heading.name)), Heading(""))]
    columns: list[Sequence[Cell]] = [[table.headings[place].name for place in numbered]]
    for row in range(len(table.lines)):
        name = " ".join(as_text(cells[row]) for cells in describing)
        headings.append(Heading(name.strip()))
        columns.append([table.columns[place][row] for place in numbered])
    column_numbers = [place + 1 for place in numbered]
    return table._replace(headings=headings, lines=column_numbers, columns=columns, is_turned=True)


def _numeric(table: Table) -> list[int]:
    return [place for place, cells in enumerate(table.columns) if any(map(is_number, cells))]


def _wavelength_columns(table: Table) -> list[int]:
    """The column of wavelengths, and those that repeat it, as some makers do for each sample."""
    numeric = _numeric(table)
    headed = [place for place in numeric if is_headed_as_wavelengths(table.headings[place])]
    if headed:
        return [place for place in headed if table.headings[place].stem == table.headings[headed[0]].stem]
    if len(numeric) > 2 and _holds_row_numbers(table, numeric[0]):
        return numeric[1:2]
    return numeric[:1]


def _holds_row_numbers(table: Table, place: int) -> bool:
    return not table.headings[place].name and counts_rows(table.columns[place])


def _reading_columns(table: Table, axes: list[int]) -> list[int]:
    numeric = set(_numeric(table))
    others = [place for place in range(len(table.columns)) if place not in axes]
    textual = [place for place in others if place not in numeric and not _is_blank(table, place)]
    if textual:
        names = listed([table.headings[place].name or str(place + 1) for place in textual])
        notify(f"In {table.path}, these columns hold no numbers: {names}.")
    counters = [place for place in others if place < axes[0] and _COUNTER.fullmatch(table.headings[place].stem)]
    return [place for place in others if place in numeric and place not in counters]


def _is_blank(table: Table, place: int) -> bool:
    return not table.headings[place].name and all(is_missing(cell) for cell in table.columns[place])


def _heading(table: Table, place: int) -> Heading:
    """A column's heading, with the unit that its cells or the export's details give."""
    heading = table.headings[place]
    cells = table.columns[place]
    signed = percent_signs(cells)
    if signed.any() and not heading.says_percent:
        plain = [row for row, cell in enumerate(cells) if is_number(cell) and not signed[row]]
        if plain:
            raise table.refusal(place, plain[0], "has no % sign, though others in its spectrum have one")
        return heading._replace(unit_below="%")
    if any(row.text.strip() == _ASD_REFLECTANCE for row in table.details):
        return heading._replace(unit_below="proportion")
    return heading
