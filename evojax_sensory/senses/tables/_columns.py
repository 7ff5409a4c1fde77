"""Reading a user's table, whose columns are known by name."""

import difflib
import itertools
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from jaxtyping import Float

from ..._user_paths import user_path
from ...errors import InputError, listed, notify
from ..files import StrPath
from ._cells import as_text, is_missing
from ._headings import Heading, squeezed
from ._labels import is_spreadsheet_error, read_labels
from ._numbers import percent_signs, read_numbers, unit_with_signs_applied, with_signs_applied
from ._table import Table, find_table
from ._times import is_time, read_times

Kind = Literal["text", "number", "share", "length", "order", "hz", "s", "db"]

_SECONDS = {"s": 1, "sec": 1, "secs": 1, "seconds": 1, "ms": 1e-3, "msec": 1e-3, "μs": 1e-6, "us": 1e-6, "min": 60}
_METRES = {"m": 1, "cm": 0.01, "mm": 1e-3, "μm": 1e-6, "um": 1e-6, "micron": 1e-6, "km": 1000}
_UNITS: dict[Kind, dict[str, float]] = {
    "hz": {"hz": 1, "khz": 1000},
    "s": _SECONDS,
    "db": {"db": 1, "dbspl": 1},
    "length": {"": 1, "px": 1, "pixel": 1, "pixels": 1, **_METRES},
    "order": dict.fromkeys(["", "h", "hours", "minutes", "utc", "frames", *_SECONDS], 1),
    "share": {"": 1, "proportion": 1, "percent": 0.01},
    "number": {"": 1},
    "text": {"": 1},
}
_ANY_UNIT = set(itertools.chain.from_iterable(_UNITS.values()))
_NEAR_MISS = 0.85


class Column(NamedTuple):
    """A column to look for. Letter case, spaces and punctuation in a header do not count.

    Attributes:
        name: its name in the result. With a unit, this ends in it, as `start_hz` does.
        kind: "text", "number", "share" (or percent), "length" (in m, if a unit is named), "order" (a count, a time
            in any unit, a clock time or a date), or a unit that the header must name: "hz" (or kHz), "s" (or ms)
            or "db".
        aliases: other names for it, without their units.
        required: whether the table must have it, with a value in every row.
        blanks: texts that stand for an empty cell, such as "NA".
    """

    name: str
    kind: Kind = "number"
    aliases: tuple[str, ...] = ()
    required: bool = False
    blanks: tuple[str, ...] = ()

    @property
    def stems(self) -> list[str]:
        """Its names without their units, `squeezed`."""
        own_stem = self.name.removesuffix(f"_{self.kind}")
        return [squeezed(stem) for stem in (own_stem, *self.aliases)]

    def unit_in(self, heading: Heading) -> str | None:
        """The unit in a heading's name, which may be "", or None if the heading is not this column's."""
        name = squeezed(heading.name)
        stems = self.stems
        for stem in stems:
            unit = name.removeprefix(stem).removeprefix("in")
            if name.startswith(stem) and (name == stem or (unit and unit in _UNITS[self.kind])):
                return unit
        if self.kind in ("number", "text"):
            return "" if squeezed(str(heading)) in stems else None
        # A known unit of another kind makes another column: the start in seconds is not the start in Hz.
        in_brackets = Heading(heading.name).unit
        return in_brackets if heading.stem in stems and in_brackets not in _ANY_UNIT else None


def read_table(path: StrPath, columns: Sequence[Column]) -> pd.DataFrame:
    """Those of `columns` that a CSV, TSV, Excel or OpenDocument table has, indexed by line, in the columns' units.

    The header may lie below a title, and empty rows are skipped. Empty cells give "" or NaN. `attrs` has the
    `units` that the file named, with "clock" for times of day, and the headings that were `unused`.
    """
    table = find_table(user_path(path), "named", _Names(columns).count)
    if table is None:
        raise InputError(f"{path} has no header that names any of {listed([column.name for column in columns])}.")
    places = _places(table, columns)
    others = [heading for place, heading in enumerate(table.headings) if place not in places.values()]
    unused = [heading.name for heading in others if heading.name]
    _check_absent(table, [column for column in columns if column not in places], unused)
    units = {column.name: _unit(table, column, place) for column, place in places.items()}
    timed = [place for column, place in places.items() if column.kind == "order" and _holds_times(table, place)]
    numeric = [place for column, place in places.items() if column.kind != "text" and place not in timed]
    numbers = read_numbers(table, numeric)

    values: dict[str, object] = {}
    for column, place in places.items():
        if column.kind == "text":
            values[column.name] = _checked_labels(table, column, place)
            continue
        if place in timed:
            found = read_times(table, place)
            units[column.name] = "clock"
        else:
            found = _in_own_unit(table, column, place, numbers[place], units[column.name])
        if column.required and np.isnan(found).any():
            raise table.refusal(place, int(np.isnan(found).argmax()), "is missing")
        values[column.name] = found
    if unused:
        notify(f"In {path}, these columns are not used: {listed(unused)}.")
    frame = pd.DataFrame(values, pd.Index(table.lines, name="line"))
    frame.attrs = {"units": units, "unused": unused}
    return frame


class _Names:
    """Finds the columns that a heading could name, without trying each of what may be a thousand."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self._by_stem: dict[str, list[Column]] = {}
        for column in columns:
            for stem in column.stems:
                self._by_stem.setdefault(stem, []).append(column)
        self._lengths = set(map(len, self._by_stem))

    def columns_for(self, heading: Heading) -> set[Column]:
        text = squeezed(str(heading))
        possible: list[Column] = []
        for length in self._lengths:
            possible += self._by_stem.get(text[:length], [])
        return {column for column in possible if column.unit_in(heading) is not None}

    def count(self, cells: list[str]) -> int:
        """How many of the columns a row's cells name."""
        named: set[Column] = set()
        for cell in cells:
            named |= self.columns_for(Heading(cell))
        return len(named)


def _places(table: Table, columns: Sequence[Column]) -> dict[Column, int]:
    names = _Names(columns)
    found: dict[Column, list[int]] = {column: [] for column in columns}
    for place, heading in enumerate(table.headings):
        for column in names.columns_for(heading):
            found[column].append(place)
    has_row_names = table.headings[0].name == "" and any(cell != "" for cell in table.columns[0])  # as R writes them
    if has_row_names and columns[0].kind == "text" and not found[columns[0]]:
        found[columns[0]] = [0]
    places = {}
    for column, candidates in found.items():
        exact = [place for place in candidates if table.headings[place].name == column.name]
        if column.kind == "number" and len(exact) == 1:  # features may differ only in case, as f1 and F1 do
            candidates = exact
        if len(candidates) > 1:
            one, other = (str(table.headings[place]) for place in candidates[:2])
            raise InputError(f"{table.path} gives {column.name} twice: {one!r} and {other!r}. Rename one.")
        if candidates:
            places[column] = candidates[0]
    return places


def _check_absent(table: Table, absent: list[Column], unused: list[str]) -> None:
    names = {squeezed(column.name): column.name for column in absent}
    for heading in unused:
        near = difflib.get_close_matches(squeezed(heading), names, n=1, cutoff=_NEAR_MISS)
        if near:
            raise InputError(
                f"{table.path} has a column {heading!r}. Is it {names[near[0]]}? If so or if not, rename it."
            )
    needed = [column.name for column in absent if column.required]
    if needed:
        header = listed([heading.name for heading in table.headings])
        raise InputError(f"{table.path} has no column {listed(needed)}. Its header is: {header}.")


def _unit(table: Table, column: Column, place: int) -> str:
    if column.kind == "number":
        return unit_with_signs_applied(table, place)
    if column.kind in ("text", "order"):
        return ""
    heading = table.headings[place]
    scales = _UNITS[column.kind]
    in_name = column.unit_in(heading)
    below = squeezed(heading.unit_below)
    if in_name and below and scales.get(in_name) != scales.get(below):
        raise InputError(f"{table.path}: the column {heading.name!r} has another unit below it, {heading.unit_below}.")
    unit = in_name if in_name else below
    if unit not in scales:
        options = listed([option for option in scales if option])
        raise InputError(
            f"{table.path}: the column {str(heading)!r} needs its unit, one of {options}. Call it, for example, "
            f"{column.name}."
        )
    return unit


def _holds_times(table: Table, place: int) -> bool:
    texts = (as_text(cell) for cell in table.columns[place] if not is_missing(cell))
    return is_time(next(texts, ""))


def _checked_labels(table: Table, column: Column, place: int) -> list[str]:
    labels = read_labels(table, place, column.blanks)
    for row, label in enumerate(labels):
        if is_spreadsheet_error(label):
            raise table.refusal(place, row, "is a spreadsheet's error")
        if column.required and not label:
            raise table.refusal(place, row, "is missing")
    return labels


def _in_own_unit(
    table: Table, column: Column, place: int, numbers: Float[np.ndarray, " rows"], unit: str
) -> Float[np.ndarray, " rows"]:
    if column.kind == "number":
        return with_signs_applied(table, place, numbers)
    signed = percent_signs(table.columns[place])
    if signed.any() and column.kind != "share":
        raise table.refusal(place, int(signed.argmax()), "cannot be a percentage")
    return np.asarray(np.where(signed, numbers / 100, numbers * _UNITS[column.kind][unit]))
