"""Columns of numbers, whose decimal mark is settled by the table as a whole."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from jaxtyping import Bool, Float

from ...errors import InputError
from ._cells import Cell, digits_of, has_percent_sign, is_missing, possible_points
from ._table import Table

HIGHEST_PROPORTION = 1.2  # with room for noise
_FRACTION_OR_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_HUNDREDS = re.compile(r"[-+]?[1-9]\d\d")
_UNDEFINED = re.compile(r"[-+]?(inf(inity)?|∞|nan|1[.,]#\w+)", re.I)  # where a reference equals the dark


def read_numbers(
    table: Table, places: Sequence[int], *, from_instrument: bool = False
) -> dict[int, Float[np.ndarray, " rows"]]:
    """The numbers as they are shown, so 25 for 25 %. Missing ones are NaN, as are an instrument's undefined ones."""
    texts = {place: [cell for cell in table.columns[place] if isinstance(cell, str)] for place in places}
    points = {point for point in ".," if any(_shows_point(column, point) for column in texts.values())}
    numbers = {}
    for place in places:
        implied = points if points else _usual_points(texts[place], table.sheet.separator, from_instrument)
        numbers[place] = _column(table, place, implied, from_instrument)
        if table.headings[place].says_percent:
            check_percent_is_shown(table, place, numbers[place])
    return numbers


def percent_signs(cells: Sequence[Cell]) -> Bool[np.ndarray, " rows"]:
    return np.fromiter(map(has_percent_sign, cells), bool, len(cells))


def with_signs_applied(table: Table, place: int, numbers: Float[np.ndarray, " rows"]) -> Float[np.ndarray, " rows"]:
    """25 % is 0.25. So is a plain 25 among such cells, if the heading says percent too."""
    signed = percent_signs(table.columns[place])
    if signed.any() and table.headings[place].says_percent:
        return np.asarray(numbers / 100)
    return np.asarray(np.where(signed, numbers / 100, numbers))


def unit_with_signs_applied(table: Table, place: int) -> str:
    """The unit of what `with_signs_applied` gives, or "" if the table names none."""
    heading = table.headings[place]
    if percent_signs(table.columns[place]).any():
        return "proportion"
    return "%" if heading.says_percent else heading.written_unit


def check_percent_is_shown(table: Table, place: int, percentages: Float[np.ndarray, " rows"]) -> None:
    """Refuse percentages that a workbook may be showing a hundred times larger than it stores them."""
    if table.sheet.hides_percent and pd.Series(percentages).median() <= HIGHEST_PROPORTION:
        raise InputError(
            f"In {table.path}, the percentages of {table.headings[place].name or f'column {place + 1}'} may be shown "
            "as 25 % and stored as 0.25, and this kind of file does not tell. Save it as .xlsx or CSV."
        )


def _shows_point(texts: list[str], point: str) -> bool:
    """Whether some cell can only be using this as its decimal mark."""
    group = "," if point == "." else "."
    telling = (text for text in texts if point in text or text.count(group) > 1)
    return any(possible_points(digits_of(text)) == [point] for text in telling)


def _usual_points(texts: list[str], separator: str, from_instrument: bool) -> set[str]:
    """What a column of numbers like 1.250 or 1,250 can be taken to use, if no cell of the table tells."""
    if not separator:
        return set()  # a workbook kept them as text because it could not tell either
    if separator != "," and any(map(_HUNDREDS.fullmatch, texts)):
        return set()  # 950 beside 1.250
    if from_instrument:  # which writes a fixed number of decimals, and no thousands
        with_commas = [text for text in texts if "," in text]
        return {","} if len(with_commas) > len(texts) / 2 else {"."}
    if separator == ";":
        return set()  # such files come from countries where a point may group thousands
    if any("," in text for text in texts):
        return set()
    return {"."}


def _column(table: Table, place: int, points: set[str], from_instrument: bool) -> Float[np.ndarray, " rows"]:
    cells = table.columns[place]
    if points == {"."}:  # most columns need nothing more, and this is far quicker
        plain = np.asarray(pd.to_numeric(np.array(cells, object), errors="coerce"), float)
        if np.isfinite(plain).all():
            return np.array(cells, float)
    numbers = np.full(len(cells), np.nan)
    for row, cell in enumerate(cells):
        if is_missing(cell) or (from_instrument and _UNDEFINED.fullmatch(str(cell))):
            continue
        try:
            numbers[row] = cell if isinstance(cell, float) else _number(cell, points)
        except ValueError as error:
            raise table.refusal(place, row, str(error)) from None
    return numbers


def _number(text: str, points: set[str]) -> float:
    """Raises ValueError, with the cause."""
    digits = digits_of(text)
    possible = possible_points(digits)
    if not possible:
        raise ValueError("is not a number")
    if _FRACTION_OR_THOUSANDS.fullmatch(digits):
        possible = list(points)
        if len(possible) != 1:
            raise ValueError("may be a fraction or some thousands: write it with four decimals, or with none")
    group = "," if possible[0] == "." else "."
    number = float(digits.replace(group, "").replace(",", "."))
    if not np.isfinite(number):
        raise ValueError("is too large")
    return number
