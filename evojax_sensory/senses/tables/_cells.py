"""What a single cell holds: a number as any country writes it, a word, or nothing."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

Cell = str | float


class Percent(float):
    """A workbook's cell that is shown with a percent sign. Its value is the number shown: 25 for 25 %."""


class Row(NamedTuple):
    line: int
    cells: list[Cell]

    def at(self, place: int) -> Cell:
        return self.cells[place] if place < len(self.cells) else ""

    @property
    def filled(self) -> list[int]:
        """The places that are not empty."""
        return [place for place, cell in enumerate(self.cells) if cell != ""]

    @property
    def text(self) -> str:
        """The cells, with spaces between them."""
        return " ".join(as_text(cell) for cell in self.cells)


def _number_form(point: str, group: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:\{group}\d{{3}})+|\d+"
    return re.compile(rf"[-+]?(?:(?:{whole})(?:\{point}\d*)?|\{point}\d+)(?:[eE][-+]?\d+)?")


_FORMS = {".": _number_form(".", ","), ",": _number_form(",", ".")}
_SPACED_THOUSANDS = re.compile(r"(?<=\d)[\s'’](?=\d{3}(?!\d))")
_PLAIN_SIGNS = str.maketrans("−－．０１２３４５６７８９", "--.0123456789")
_NO_NUMBER = {"", "na", "n/a", "nan", "#n/a", "null", "none", "-", "–", "—", "?", "."}


def digits_of(text: str) -> str:
    """A number without its percent sign, or spaces between its thousands."""
    return _SPACED_THOUSANDS.sub("", text.removesuffix("%").strip().translate(_PLAIN_SIGNS))


def possible_points(digits: str) -> list[str]:
    """The decimal marks under which this is a number."""
    return [point for point, form in _FORMS.items() if form.fullmatch(digits)]


def is_number(cell: Cell) -> bool:
    return isinstance(cell, float) or bool(possible_points(digits_of(cell)))


def is_missing(cell: Cell) -> bool:
    """Whether a cell in a column of numbers says that it has none."""
    return isinstance(cell, str) and cell.lower() in _NO_NUMBER


def is_word(cell: Cell) -> bool:
    return not is_missing(cell) and not is_number(cell)


def has_percent_sign(cell: Cell) -> bool:
    return isinstance(cell, Percent) or (isinstance(cell, str) and cell.endswith("%"))


def as_text(cell: Cell) -> str:
    if isinstance(cell, Percent):
        return f"{cell:.15g}%"
    if isinstance(cell, float):
        return f"{cell:.15g}"
    return unicodedata.normalize("NFC", " ".join(cell.split()))


def counts_rows(cells: Sequence[Cell]) -> bool:
    """Whether a column goes up in ones, from 0 or 1."""
    texts = [as_text(cell) for cell in cells]
    numbers = [str(number) for number in range(len(texts) + 1)]
    return texts in (numbers[:-1], numbers[1:])


def quoted(cell: Cell, most: int = 40) -> str:
    """A cell in quotes, cut short if it is long, for a message."""
    text = as_text(cell)
    return repr(text if len(text) <= most else text[:most] + "…")
