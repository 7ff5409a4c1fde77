"""Reading tracks: which rows make a route, and in which order they were walked."""

import re
from pathlib import Path

import pandas as pd

from evojax_sensory import InputError, notify
from evojax_sensory.errors import listed
from evojax_sensory.senses.tables import Column, one_spelling, read_table

_UNNAMED = ("NA",)
_PLACES = (
    Column("x", "length", ("easting", "utm easting", "pos x", "x pos", "position x", "x position", "x center")),
    Column("y", "length", ("northing", "utm northing", "pos y", "y pos", "position y", "y position", "y center")),
)
_ANIMALS = "individual", "animal", "subject", "ant id", "animal id", "individual id"
_NAMES = (
    Column("ant", "text", (*_ANIMALS, "individual local identifier"), blanks=_UNNAMED),
    Column("id", "text", blanks=_UNNAMED),
    Column("name", "text", blanks=_UNNAMED),
    Column("route", "text", ("track", "trip", "path", "route id", "track id", "trip id"), blanks=_UNNAMED),
    Column("trial", "text", ("trial id",), blanks=_UNNAMED),
)
_ORDERS = (  # from the coarsest to the finest
    Column("date", "order"),
    Column("timestamp", "order", ("date time", "utc", "recording time")),
    Column("time", "order", ("t", "times", "elapsed", "elapsed time", "seconds", "trial time", "position t")),
    Column("frame", "order", ("frames", "frame number", "frame no", "frame index", "frame idx", "frame id")),
    Column("step", "order", ("steps",)),
)
_SOUNDS_LIKE_TIME = re.compile(
    r"time|date|frame|clock|zeit|temps|tiempo|(?<![a-z])(secs?|ms|hours?|day)(?![a-z])", re.I
)
_NOT_METRIC = "", "px", "pixel", "pixels"
_DAY_S = 86_400


def read_tracks(path: Path) -> list[tuple[str, pd.DataFrame]]:
    """Each route's name, and its x and y, indexed by line, in the order in which they were walked."""
    table = read_table(path, (*_PLACES, *_NAMES, *_ORDERS))
    _check_places(path, table)
    orders = _ordering_columns(path, table)
    clocks = [name for name in orders if table.attrs["units"][name] == "clock"]
    table.attrs = {}  # which pandas would copy for every route
    return [(name, _in_order(path, rows, orders, clocks)[["x", "y"]]) for name, rows in _rows_by_route(path, table)]


def _check_places(path: Path, table: pd.DataFrame) -> None:
    for axis in ("x", "y"):
        if axis not in table:
            raise InputError(
                f"{path} has no column {axis}. A route needs x and y on a flat map, such as x_cm and y_cm."
            )
    units = table.attrs["units"]
    if (units["x"] in _NOT_METRIC) != (units["y"] in _NOT_METRIC):
        raise InputError(f"In {path}, only one of x and y has a unit of length. Give both one, or neither.")


def _ordering_columns(path: Path, table: pd.DataFrame) -> list[str]:
    """The columns that say when each row was walked, from the coarsest to the finest."""
    orders = [column.name for column in _ORDERS if column.name in table and table[column.name].notna().any()]
    unused_times = [heading for heading in table.attrs["unused"] if _SOUNDS_LIKE_TIME.search(heading)]
    if unused_times and not _can_order_a_day(orders):
        raise InputError(
            f"{path} has a column {unused_times[0]!r}. If it orders the rows, call it time or frame; if not, delete it."
        )
    return orders


def _can_order_a_day(columns: list[str]) -> bool:
    """A date may be only a day, and so is not enough."""
    return any(name != "date" for name in columns)


def _rows_by_route(path: Path, table: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    """Each route's name and its rows that have a place, in the order in which the routes first appear."""
    is_located = table[["x", "y"]].notna().all(axis=1)
    if not is_located.any():
        raise InputError(f"{path} has no row with both x and y.")
    if not is_located.all():
        gaps = (~is_located).sum()
        notify(f"In {path}, {gaps} rows lack x or y and are left out. The ant is led straight across gaps.")

    naming = [column.name for column in _NAMES if _names_routes(table, column.name)]
    if not naming:
        return [("", table[is_located])]
    names = {column: _names_of_all_rows(path, table[column], is_located) for column in naming}
    located = table.assign(**names)[is_located]
    return [(" / ".join(rows[naming].iloc[0]), rows) for _, rows in located.groupby(naming, sort=False)]


def _names_routes(table: pd.DataFrame, column: str) -> bool:
    if column not in table or (table[column] == "").all():
        return False
    names_each_fix = column in ("id", "name") and table[column].is_unique  # as GPS receivers and trackers do
    return not names_each_fix


def _names_of_all_rows(path: Path, names: pd.Series, is_located: pd.Series) -> pd.Series:
    """A spreadsheet may name each route once, on its first row. Elsewhere, a row without a name is no one's."""
    names = one_spelling(names, path)
    is_unnamed = names == ""
    is_repeated = ~is_unnamed & (names == names.shift())
    if not is_unnamed.iloc[0] and not is_repeated.any():
        return names.mask(is_unnamed).ffill()
    strays = [str(line) for line in names.index[is_unnamed & is_located]]
    if strays:
        raise InputError(f"In {path}, lines {listed(strays, 5)} have no {names.name}. Name them, or delete them.")
    return names


def _in_order(path: Path, rows: pd.DataFrame, orders: list[str], clocks: list[str]) -> pd.DataFrame:
    """One route's rows, sorted by those of the `orders` that they all have."""
    given = [name for name in orders if rows[name].notna().any()]
    complete = [name for name in given if rows[name].notna().all()]
    with_gaps = [name for name in given if name not in complete]
    if with_gaps and not _can_order_a_day(complete):
        name = with_gaps[0]
        raise InputError(f"{path}, line {rows[name].isna().idxmax()}, has no {name}. Fill it in, or delete the row.")
    if not complete:
        return rows
    rows = rows.sort_values(complete, kind="stable")
    if not _can_order_a_day(complete):  # so the rows of one day keep the order that they have in the file
        return rows

    rows = rows.drop_duplicates([*complete, "x", "y"])
    if len(complete) == 1 and complete[0] in clocks:
        _check_no_midnight(path, rows[complete[0]])
    _check_one_order(path, rows, complete)
    return rows


def _check_no_midnight(path: Path, seconds: pd.Series) -> None:
    """Sorted times of day that leap by over half a day may have started on the day before."""
    is_time_of_day = seconds.max() < _DAY_S
    if is_time_of_day and seconds.diff().max() > _DAY_S / 2:
        raise InputError(f"In {path}, the route from line {seconds.index.min()} may pass midnight. Add a column date.")


def _check_one_order(path: Path, rows: pd.DataFrame, orders: list[str]) -> None:
    """Times and frames may start again only on a new date, and may be equal only in one place."""
    for name in orders:
        goes_back = rows[name].diff() < 0
        if "date" in orders:
            goes_back &= rows["date"].diff() == 0
        if goes_back.any():
            raise InputError(
                f"{path}, line {goes_back.idxmax()}: {listed(orders)} put the rows in different orders. Keep the one "
                "that is right, or add a column called route."
            )
    is_repeat = rows.duplicated(orders)
    if is_repeat.any():
        line = rows.index[is_repeat][0]
        finest = orders[-1]
        raise InputError(
            f"{path}, line {line}, is a second place for {finest} {rows[finest][line]:.15g}. Add a column called "
            "route to tell routes apart, or one called frame to order such rows."
        )
