"""The shape of the numbers in a sheet's first rows, which tells its data from what stands around them."""

import collections
import itertools
import statistics
from collections.abc import Sequence
from typing import NamedTuple, Self

from ._cells import Row, as_text, is_number, is_word
from ._headings import is_unit

_COLUMNS_JUDGED = 64


class Shape(NamedTuple):
    width: int  # cells in a row of data, with empty ones
    used: list[int]  # the places that most rows of data fill
    numeric: list[int]  # the places that hold numbers

    @classmethod
    def of(cls, rows: Sequence[Row]) -> Self:
        """That of the rows of one width that hold the most numbers between them."""
        by_width = collections.defaultdict(list)
        for row in rows:
            if any(map(is_number, row.cells[:_COLUMNS_JUDGED])):
                by_width[len(row.cells)].append(row)
        if not by_width:
            return cls(0, [], [])
        shapes = {width: cls._of_equal(group) for width, group in by_width.items()}
        numbers = {width: len(by_width[width]) * len(shape.numeric) for width, shape in shapes.items()}
        return shapes[max(shapes, key=lambda width: (numbers[width], width))]

    @classmethod
    def _of_equal(cls, rows: Sequence[Row]) -> Self:
        columns = list(zip(*(row.cells for row in rows), strict=True))
        used = [place for place, cells in enumerate(columns) if 2 * cells.count("") <= len(cells)]
        numeric = [
            place
            for place, cells in enumerate(columns[:_COLUMNS_JUDGED])
            if sum(map(is_number, cells)) >= max(1, sum(map(is_word, cells)))
        ]
        return cls(len(columns), used, numeric)

    def words(self, row: Row) -> int:
        """How many words a row has where numbers belong."""
        return sum(is_word(row.at(place)) for place in self.numeric)

    def numbers(self, row: Row) -> int:
        return sum(is_number(row.at(place)) for place in self.numeric)

    def is_record(self, row: Row) -> bool:
        """Whether a row is data, perhaps with a fault. "Scans, 20" above two columns of numbers is not."""
        first = row.at(self.numeric[0])
        starts_with_numbers = self.numeric[:1] == self.used[:1]
        has_digits = any(character.isdigit() for character in str(first))
        is_caption = starts_with_numbers and is_word(first) and not has_digits
        return not is_caption and self.numbers(row) >= self.words(row)

    def fits(self, row: Row) -> bool:
        """Whether a row has a cell for every column in use. The first may be empty, above the names of rows."""
        needed = self.used[1:] or self.used
        return row.filled[-1] < self.width and all(row.at(place) != "" for place in needed)

    def holds_units(self, row: Row) -> bool:
        words = [as_text(row.at(place)) for place in self.numeric if is_word(row.at(place))]
        return bool(words) and not self.numbers(row) and 2 * sum(map(is_unit, words)) >= len(words)

    def first_run(self, rows: Sequence[Row]) -> int:
        """Where the first unbroken run of records begins that is more than a stray line of details."""
        fullness = {at: len(row.filled) for at, row in enumerate(rows) if self.numbers(row) and not self.words(row)}
        usual = statistics.median_low(fullness.values() or [0])
        typical_rows = {}
        for is_run, group in itertools.groupby(range(len(rows)), lambda at: self.is_record(rows[at])):
            run = list(group)
            if is_run:
                typical_rows[run[0]] = sum(fullness.get(at, 0) >= usual for at in run)
        enough = min(2, max(typical_rows.values(), default=0))
        return next((start for start, count in typical_rows.items() if count >= enough), len(rows))
