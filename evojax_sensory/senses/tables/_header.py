"""Which of a sheet's first rows names its columns, which gives their units, and where the data begin."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ._cells import Row, as_text, digits_of, is_number, is_word
from ._headings import is_unit
from ._shape import Shape

HEADER_WITHIN = 100
_MOST_HEADER_ROWS = 3
_NO_UNIT = "-", "–", "—", "[-]", "(-)"

Known = Callable[[list[str]], int]
"""How many of the columns that a reader knows are named by a row's cells."""


class Header(NamedTuple):
    names: Row | None
    units: Row | None
    start: int  # the first row of data
    known: int = 0
    rival: Row | None = None  # a row that could as well be the names


class _Merit(NamedTuple):
    """How well a row would serve as the names. Earlier fields count for more."""

    known: int
    is_distinct: bool
    words: int


def header_by_names(rows: Sequence[Row], shape: Shape, known: Known) -> Header | None:
    """The row that names the most known columns."""
    candidates = rows[:HEADER_WITHIN]
    known_counts = [_count(known, row) for row in candidates]
    if not any(known_counts):
        return None
    word_counts = [sum(map(is_word, row.cells)) for row in candidates]
    best = max(range(len(candidates)), key=lambda at: (known_counts[at], word_counts[at]))
    return _headed_at(best, rows, shape, known)


def header_by_shape(rows: Sequence[Row], shape: Shape, known: Known, *, is_typed: bool) -> Header | None:
    """The row above the numbers that has a cell for each of their columns. None if there are no numbers.

    In a table that `is_typed`, unlike an instrument's, the rows may leave off the last columns that it names.
    """
    if not shape.numeric:
        return None
    start = shape.first_run(rows)
    if start == len(rows):
        return None
    top = start
    while top > max(0, start - _MOST_HEADER_ROWS) and _may_head(rows[top - 1], shape):
        top -= 1
    has_a_wider_row_above = start > 0 and len(rows[start - 1].filled) > shape.width
    if top == start and is_typed and has_a_wider_row_above:
        return _headed_at(start - 1, rows, shape, known)
    if top == start:
        return _header_among_records(start, rows, shape, known)

    return _header_among_headings(range(top, start), rows, shape, known)


def _header_among_headings(headings: range, rows: Sequence[Row], shape: Shape, known: Known) -> Header:
    """The best of the rows just above the numbers. Of equals, it is the lowest, and the one above is its rival."""
    merits = {}
    for at in _possible_names(headings, rows, shape, known):
        merits[at] = _Merit(_count(known, rows[at]), _is_distinct(rows[at]), shape.words(rows[at]))
    chosen = max(reversed(merits), key=lambda at: (merits[at].known, merits[at].is_distinct))

    first_copy = [row.cells for row in rows].index(rows[chosen].cells)  # files that were joined repeat their header
    header = _headed_at(first_copy, rows, shape, known)
    above = chosen - 1
    if header.known or above not in merits:
        return header
    is_adjacent = rows[above].line == rows[chosen].line - 1
    if is_adjacent and merits[above] >= merits[chosen]:
        return header._replace(rival=rows[above])
    return header


def _possible_names(headings: range, rows: Sequence[Row], shape: Shape, known: Known) -> list[int]:
    """The rows that are not units. If some have a cell for every column, only those."""
    top, *lower = headings
    not_units = [top, *(at for at in lower if not _gives_units(rows[at], rows[at - 1], shape, known))]
    fitting = [at for at in not_units if shape.fits(rows[at])]
    return fitting if fitting else not_units


def _headed_at(at: int, rows: Sequence[Row], shape: Shape, known: Known) -> Header:
    names = rows[at]
    if at + 1 < len(rows) and _gives_units(rows[at + 1], names, shape, known):
        return Header(names, rows[at + 1], at + 2, _count(known, names))
    return Header(names, None, at + 1, _count(known, names))


def _header_among_records(start: int, rows: Sequence[Row], shape: Shape, known: Known) -> Header:
    """With no names above them, the records may begin with names that are numbers, such as wavelengths."""
    first = next((at for at in range(start, len(rows)) if _is_as_wide(rows[at], shape)), start)
    row = rows[first]
    corner = shape.used[0] if shape.used else 0
    label_recurs = any(other.at(corner) == row.at(corner) for other in rows[first + 1 :])
    begins_like_a_record = is_number(row.at(corner)) or label_recurs
    could_be_names = shape.words(row) > 0 or _is_in_order(row)
    if begins_like_a_record or not could_be_names:
        return Header(None, None, first)
    return _headed_at(first, rows, shape, known)


def _is_as_wide(row: Row, shape: Shape) -> bool:
    return shape.fits(row) or (len(row.cells) == shape.width and is_number(row.cells[0]))


def _may_head(row: Row, shape: Shape) -> bool:
    is_detail = as_text(row.cells[0]).endswith(":") or as_text(row.cells[0]).startswith((">>>", "##"))
    has_most_names = len(row.filled) > max(1, len(shape.used) / 2) and len(row.cells) == shape.width
    return not is_detail and (shape.fits(row) or has_most_names or shape.holds_units(row))


def _gives_units(row: Row, above: Row, shape: Shape, known: Known) -> bool:
    """Whether a row holds the units of the names above it, and not names itself, as "wl, s, m, l" does."""
    holds_only_dashes = all(row.cells[place] in _NO_UNIT for place in row.filled)
    if holds_only_dashes:
        return True
    holds_only_words = shape.words(row) > 0 and shape.numbers(row) == 0
    if not holds_only_words:
        return False

    could_name = shape.fits(row) and _is_distinct(row)
    above_could_name = shape.fits(above) and _is_distinct(above)
    is_below_a_title = could_name and not above_could_name and not _count(known, above)
    if is_below_a_title:
        return False

    are_units = [is_unit(as_text(cell)) for cell in row.cells if is_word(cell)]
    only_above_could_name = above_could_name and not could_name
    if all(are_units) or (any(are_units) and only_above_could_name):
        return True
    names_more_known_columns = _count(known, row) > _count(known, above)
    if names_more_known_columns:
        return False

    # A unit that we do not know still shows itself by leaving the column of labels empty.
    labels = [place for place in shape.used if place not in shape.numeric]
    skips_labels = bool(labels) and all(row.at(place) == "" and above.at(place) != "" for place in labels)
    return shape.holds_units(row) or (skips_labels and above_could_name)


def _is_distinct(row: Row) -> bool:
    return len({row.cells[place] for place in row.filled}) == len(row.filled)


def _is_in_order(row: Row) -> bool:
    digits = [digits_of(as_text(cell)).replace(",", ".") for cell in row.cells if is_number(cell)]
    steps = np.diff([float(number) for number in digits if number.count(".") < 2])  # grouped thousands are no names
    return bool((steps > 0).all() or (steps < 0).all())


def _count(known: Known, row: Row) -> int:
    return known([as_text(cell) for cell in row.cells])
