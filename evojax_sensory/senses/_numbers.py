"""Numbers as spreadsheets in any country write them."""

import re
from collections.abc import Iterable

from ._sheets import Cell

_MISSING = {"", "na", "n/a", "nan", "#n/a", "null", "none", "-", "–", "—", "?", "."}
_SPACING = re.compile(r"(?<=\d)[\s'’](?=\d{3}(?!\d))")
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")  # a fraction, or some thousands
_FORMS = {
    point: re.compile(
        rf"[-+]?(?:(?:[1-9]\d{{0,2}}(?:\{group}\d{{3}})+|\d+)(?:\{point}\d*)?|\{point}\d+)(?:[eE][-+]?\d+)?"
    )
    for point, group in (".,", ",.")
}


def is_missing(cell: Cell) -> bool:
    return isinstance(cell, str) and cell.lower() in _MISSING


def is_number(cell: Cell) -> bool:
    return isinstance(cell, float) or any(form.fullmatch(_bare(cell)) for form in _FORMS.values())


def decimal_marks(cells: Iterable[Cell]) -> set[str]:
    """The marks that some cell can only be using as its decimal point."""
    marks = set()
    for text in {_bare(cell) for cell in cells if isinstance(cell, str)}:
        fitting = [point for point, form in _FORMS.items() if form.fullmatch(text)]
        marks |= set(fitting) if len(fitting) == 1 else set()
    return marks


def as_number(cell: Cell, marks: set[str]) -> float:
    """Raises ValueError, with the cause. 1.234 and 1,234 are read by the `decimal_marks` of the rest of the table."""
    if isinstance(cell, float):
        return cell
    text = _bare(cell)
    fitting = [point for point, form in _FORMS.items() if form.fullmatch(text)]
    if not fitting:
        raise ValueError("is not a number")
    if _EITHER.fullmatch(text):
        fitting = list(marks or {"."} & set(text))
        if len(fitting) != 1:
            raise ValueError("may be a fraction or some thousands: write it with four decimals, or with none")
    number = float(text.replace("," if fitting[0] == "." else ".", "").replace(",", "."))
    return number / 100 if cell.endswith("%") else number


def _bare(text: str) -> str:
    return _SPACING.sub("", text.removesuffix("%").strip().replace("−", "-"))
