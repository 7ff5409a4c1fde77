"""Columns of clock times and dates, as seconds."""

import datetime
import re

import numpy as np
import pandas as pd
from jaxtyping import Float

from ._cells import as_text, is_missing
from ._table import Table

_CLOCK = re.compile(r"(?:(\d+):)?(\d+):(\d\d(?:[.,]\d+)?)")
_HALF_DAY_CLOCK = re.compile(r"(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?([ap])\.?m\.?", re.I)
_DATE = re.compile(r"(\d{1,4})[-/.](\d\d?)[-/.](\d{1,4})(?:[ T,]+(.*))?")
_MONTHS = "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_DATES_IN_WORDS = (
    re.compile(rf"(?P<day>\d\d?)[- ]{_MONTH}[- ](?P<year>\d{{4}}|\d\d)(?P<rest>.*)", re.I),
    re.compile(rf"{_MONTH} (?P<day>\d\d?),? (?P<year>\d{{4}})(?P<rest>.*)", re.I),
)
_ZONE = re.compile(r"(.*?) ?(Z|UTC|GMT|[-+]\d\d:?\d\d|[-+]\d\d)")


def is_time(text: str) -> bool:
    return any(form.fullmatch(text) for form in (_CLOCK, _HALF_DAY_CLOCK, _DATE, *_DATES_IN_WORDS))


def read_times(table: Table, place: int) -> Float[np.ndarray, " rows"]:
    """Seconds since midnight, or since 1970 where there is a date. A clock of two parts is minutes and seconds.

    01/02/2024 is refused if it matters to the order of the rows which of its parts is the day.
    """
    texts = ["" if is_missing(cell) else _in_figures(as_text(cell)) for cell in table.columns[place]]
    has_dates = any(map(_DATE.fullmatch, texts))
    given = np.array([text != "" for text in texts])
    day_first = np.array([_seconds(text, has_dates, day_first=True) for text in texts])
    month_first = np.array([_seconds(text, has_dates, day_first=False) for text in texts])
    best, other = sorted([day_first, month_first], key=lambda seconds: np.isnan(seconds).sum())
    unread = np.flatnonzero(given & np.isnan(best))
    if len(unread):
        raise table.refusal(place, int(unread[0]), "is not a time like the others, such as 2024-05-31 14:02:07")
    if not np.isnan(other[given]).any():
        moved = np.flatnonzero(given & (pd.Series(best).rank() != pd.Series(other).rank()))
        if len(moved):
            raise table.refusal(place, int(moved[0]), "may begin with the day or the month. Write dates as 2024-05-31")
    return best


def _in_figures(text: str) -> str:
    """3 May 2024 becomes 2024-5-3."""
    for form in _DATES_IN_WORDS:
        if (parts := form.fullmatch(text)) is not None:
            month = _MONTHS.index(parts["month"].lower()) + 1
            return f"{_full_year(parts['year'])}-{month}-{parts['day']}{parts['rest']}"
    return text


def _full_year(year: str) -> str:
    return f"20{year}" if len(year) == 2 else year


def _seconds(text: str, has_dates: bool, day_first: bool) -> float:
    if not has_dates:
        return _clock_seconds(text, has_hours=False)
    parts = _DATE.fullmatch(text)
    if not parts:
        return np.nan
    if len(parts[1]) == 4:
        year, month, day = parts.group(1, 2, 3)
    elif day_first or text[len(parts[1])] == ".":  # no country puts the month first between points
        day, month, year = parts.group(1, 2, 3)
    else:
        month, day, year = parts.group(1, 2, 3)
    clock, offset = _clock_and_offset(parts[4] or "0:00")
    try:
        midnight = datetime.datetime.fromisoformat(f"{_full_year(year)}-{month:0>2}-{day:0>2}T00:00{offset}")
    except ValueError:
        return np.nan
    return midnight.timestamp() + _clock_seconds(clock, has_hours=True)


def _clock_and_offset(text: str) -> tuple[str, str]:
    """The offset is from UTC, as ISO 8601 writes it. A time without a zone is taken to be in UTC."""
    zoned = _ZONE.fullmatch(text)
    if zoned is None:
        return text, "Z"
    clock, zone = zoned.groups()
    return clock, "Z" if zone.isalpha() else zone


def _clock_seconds(text: str, has_hours: bool) -> float:
    if (parts := _HALF_DAY_CLOCK.fullmatch(text)) is not None:
        hours, minutes, seconds, half = parts.group(1, 2, 3, 4)
        since_noon_or_midnight = _in_seconds(int(hours) % 12, int(minutes), seconds or "0")
        is_afternoon = half.lower() == "p"
        return since_noon_or_midnight + 12 * 3600 if is_afternoon else since_noon_or_midnight
    if (parts := _CLOCK.fullmatch(text)) is not None:
        hours, minutes, seconds = parts.group(1, 2, 3)
        total = _in_seconds(int(hours or 0), int(minutes), seconds)
        is_hours_and_minutes = has_hours and hours is None
        return 60 * total if is_hours_and_minutes else total
    return np.nan


def _in_seconds(hours: int, minutes: int, seconds: str) -> float:
    return 3600 * hours + 60 * minutes + float(seconds.replace(",", "."))
