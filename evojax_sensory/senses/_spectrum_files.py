"""Reading spectra: a spreadsheet's table or a spectrometer's text export, found by its block of numbers."""

import itertools
import os
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import InputError, notify
from ._numbers import as_number, decimal_marks, is_missing, is_number
from ._resampling import NM
from ._sheets import SEPARATORS, Cell, Sheet, sheets

_Row = tuple[int, list[Cell]]
_SAMPLED_ROWS, _SAMPLED_CELLS = 500, 8
_WAVELENGTH = re.compile(
    r"\W*(wl|wvl|wave ?length.*|(wave|lambda|wl|λ)\W.*|wave|lambda|λ|wl_nm|nm|"
    r"wellenl.*|longueur.*|longitud.*|golfl.*|波长.*|波長.*)\W*",
    re.I,
)
_COUNTER = re.compile(r"|#|(pixel|index|row|no|nr|id|x|unnamed)\b.*", re.I)
_UNDEFINED = re.compile(r"[-+]?(inf(inity)?|∞|nan|1[.,]#\w+)", re.I)  # where the reference equals the dark


def read_spectra(path: str | os.PathLike[str]) -> pd.DataFrame:
    """A table indexed by rising wavelength in nm, with a column for each in the file and its values as they are.

    Missing readings are NaN. `attrs` has the `source`, each column's heading with its `units`, and the `results`:
    all the columns, or only the last of an export that also holds the dark and reference counts.
    """
    path = Path(path)
    above, rows = _block(path)
    cells = _rectangle(path, rows)
    filled = [place for place in range(cells.shape[1]) if not all(map(is_missing, cells[:, place]))]
    names, units = _headings(above, cells.shape[1], filled)
    if above and 1 < len(above[-1]) < cells.shape[1] and _WAVELENGTH.fullmatch(str(above[-1][0])) and not names[0]:
        raise InputError(f"{path} has rows with more cells than their heading. Look for decimal commas between commas.")
    for place in (place for place in filled if any(str(cell).endswith("%") for cell in cells[:2, place])):
        cells[:, place], units[place] = [str(cell).removesuffix("%") for cell in cells[:, place]], "%"
    named = [place for place in filled if _WAVELENGTH.fullmatch(names[place])]
    named = [place for place in named if names[place] == names[named[0]]]  # some makers repeat them for each sample
    counters = [place for place in filled if _COUNTER.fullmatch(names[place]) and named and place < named[0]]
    numbered = len(filled) > 2 and not names[filled[0]] and cells[0, filled[0]] in ("0", "1", 0, 1)
    axis = named[0] if named else filled[numbered]
    if notes := [place for place in filled if place != axis and not any(map(is_number, cells[:, place]))]:
        notify(f"In {path}, these columns hold no numbers: {', '.join(names[x] or str(x + 1) for x in notes)}.")
    ignored = {*notes, *counters, *filled[: numbered and not named]}
    values = _numbers(path, [line for line, _ in rows], cells, [place for place in filled if place not in ignored])
    for place in (place for place in named[1:] if not np.array_equal(values[place], values[axis], equal_nan=True)):
        raise InputError(f"{path} has other wavelengths in column {place + 1} than in column {axis + 1}. Split it.")
    kept = [place for place in values if place != axis and place not in named]
    if not kept:
        raise InputError(f"{path} has wavelengths but no readings.")
    labels = _distinct([names[place] or path.stem for place in kept])
    index = _wavelengths(path, rows, values[axis], names[axis] + units[axis])
    table = pd.DataFrame(np.transpose([values[place] for place in kept]), index, labels).sort_index()
    described = {label: f"{names[place]} {units[place]}".strip() for label, place in zip(labels, kept, strict=True)}
    table.attrs = {"source": str(path), "units": described, "results": labels[-1:] if _is_raw(table) else labels}
    return table


def _is_data(row: list[Cell]) -> bool:
    first, *others = list(itertools.islice(itertools.dropwhile(lambda cell: cell == "", row), _SAMPLED_CELLS)) or [""]
    return is_number(first) and bool(others) and (any(map(is_number, others)) or all(map(is_missing, others)))


def _block(path: Path) -> tuple[list[list[Cell]], list[_Row]]:
    """The rows above the data, and the data, in the sheet or with the separator that shows the most of them."""

    def reading(sheet: Sheet) -> tuple[int, Sheet]:
        top = list(itertools.islice(sheet.rows, _SAMPLED_ROWS))
        firsts = [
            {next(filter(lambda cell: cell != "", row)) for _, row in each if _is_data(row)}
            for each in (top, _turned(top[:_SAMPLED_CELLS]))
        ]
        rows = itertools.chain(top, sheet.rows)
        in_rows = len(firsts[1]) > len(firsts[0]) and len(firsts[0]) < 2
        return len(firsts[in_rows]), sheet._replace(rows=iter(_turned(list(rows))) if in_rows else rows)

    readings = list(map(reading, sheets(path, (", ", *SEPARATORS))))  # "400,5, 12,25" is two numbers
    most, sheet = max(readings, key=lambda each: each[0])
    if most < 2:
        raise InputError(
            f"{path} has no rows of a wavelength and a reading. If it is a binary file, export it as text."
        )
    if sheet.name and len(rivals := [each.name for count, each in readings if count >= most / 2]) > 1:
        raise InputError(f"{path} has spectra in several sheets: {', '.join(rivals)}. Keep one.")
    rows = [(line, row) for line, row in sheet.rows if any(cell != "" for cell in row) and str(row[0])[:2] != "# "]
    data = [place for place, (_, row) in enumerate(rows) if _is_data(row)]
    width = Counter(len(rows[place][1]) for place in data).most_common(1)[0][0]
    first = next(place for place in data if len(rows[place][1]) == width)
    while first and len(rows[first - 1][1]) == width and is_number(rows[first - 1][1][0]):
        first -= 1  # a faulty row, not a heading
    end = data[-1] + 1
    while end < len(rows) and is_number(rows[end][1][0]):
        end += 1
    for line, row in (each for each in rows[end : end + 1] if len(each[1]) == width and is_number(each[1][-1])):
        notify(f"In {path}, the spectra end above line {line}, which begins with {row[0]!r}.")
    return [row for _, row in rows[:first]], rows[first:end]


def _turned(rows: list[_Row]) -> list[_Row]:
    """A table with a spectrum in each row, as one with a spectrum in each column."""
    width = max((len(row) for _, row in rows), default=0)
    full = [row for _, row in rows if len(row) == width and sum(cell != "" for cell in row) > width / 2]
    return list(enumerate(map(list, zip(*full, strict=True)), 1))


def _rectangle(path: Path, rows: list[_Row]) -> NDArray[np.object_]:
    width = Counter(len(row) for _, row in rows).most_common(1)[0][0]
    used = 1 + max(
        (place for _, row in rows if len(row) == width for place, cell in enumerate(row) if cell != ""), default=0
    )
    for line, row in rows:
        if len(row) < used or any(cell != "" for cell in row[used:]):
            text = " ".join(map(str, row))[:40]
            raise InputError(f"{path}, line {line}, does not have the {used} cells of the other rows: {text!r}.")
    return np.array([row[:used] for _, row in rows], object)


def _headings(above: list[list[Cell]], width: int, filled: list[int]) -> tuple[list[str], list[str]]:
    """Each column's name and unit, from the last one or two rows above that are as wide as the data."""

    def fits(row: list[Cell]) -> bool:
        return (
            len(row) >= width
            and not re.search(r">>>|: ?$|^#.*=", str(row[0]))
            and any(row[place] != "" for place in filled[1:])
        )

    rows = [[f"{x:g}" if isinstance(x, float) else x for x in row] for row in itertools.takewhile(fits, above[:-3:-1])]
    if len(rows) == 2 and re.fullmatch(r"\W*(nm|[µμu]m|å)\W*", rows[0][filled[0]], re.I):
        return rows[1], rows[0]
    return rows[0] if rows else [""] * width, [""] * width


def _numbers(
    path: Path, lines: list[int], cells: NDArray[np.object_], places: list[int]
) -> dict[int, NDArray[np.float64]]:
    texts = [str(cell) for cell in cells[:, places].flat if isinstance(cell, str)]
    with_comma = [text for text in texts if "," in text]
    # If every reading has three digits after a comma, they are not all thousands.
    marks = (decimal_marks(texts) or ({","} if 2 * len(with_comma) >= len(texts) else set())) if with_comma else set()

    def number(line: int, cell: Cell) -> float:
        try:
            return np.nan if is_missing(cell) or _UNDEFINED.fullmatch(str(cell)) else as_number(cell, marks)
        except ValueError as error:
            raise InputError(f"{path}, line {line}: {cell!r} {error}.") from None

    def column(place: int) -> NDArray[np.float64]:
        if not with_comma and np.isfinite(plain := pd.to_numeric(cells[:, place], errors="coerce").astype(float)).all():
            return plain
        return np.array(list(map(number, lines, cells[:, place])))

    return {place: column(place) for place in places}


def _wavelengths(path: Path, rows: list[_Row], values: NDArray[np.float64], heading: str) -> "pd.Index[float]":
    scale = (
        1000
        if re.search(r"[µμ]m|\bum\b|_um|micro", heading, re.I)
        else 0.1
        if re.search("å|angstr", heading, re.I)
        else 1
    )
    nm = pd.Index(np.round(values * scale, 9), name=NM).astype(float)
    for place in np.flatnonzero(nm.isna() | nm.duplicated()).tolist():
        cause = "has no wavelength" if np.isnan(nm[place]) else f"repeats {nm[place]:g} nm. Give each spectrum a column"
        raise InputError(f"{path}, line {rows[place][0]}, {cause}.")
    if not 100 <= nm.min() < 2000:
        raise InputError(
            f"In {path}, the wavelengths run from {values.min():g} to {values.max():g}, which is not light in nm. "
            "Put them first, and name another unit in their heading: µm or Å."
        )
    return nm


def _distinct(names: list[str]) -> list[str]:
    counts, seen = Counter(names), Counter[str]()
    return [f"{name} {seen.update([name]) or seen[name]}" if counts[name] > 1 else name for name in names]


def _is_raw(table: pd.DataFrame) -> bool:
    """Whether the last column is made from the others, as (sample − dark) / (reference − dark) in any language."""
    if table.shape[1] > 5 or table.shape[1] < 3:
        return False
    if any(re.fullmatch(r"(dark|reference)\b.*", name, re.I) for name in table.columns[:-1]):
        return True
    *counts, result = table.to_numpy().T
    with np.errstate(all="ignore"):
        ratios = [(sample - dark) / (white - dark) for sample, dark, white in itertools.permutations(counts, 3)]
        return any(np.isclose(result, scale * ratio, rtol=0.01).mean() > 0.7 for ratio in ratios for scale in (1, 100))
