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


def read_tracks(path: Path) -> list[pd.DataFrame]:
    """The x and y of each route, indexed by line, in the order in which they were walked."""
    table = read_table(path, (*_PLACES, *_NAMES, *_ORDERS))
    _check_places(path, table)
    orders = [column.name for column in _ORDERS if column.name in table and table[column.name].notna().any()]
    unused_times = [heading for heading in table.attrs["unused"] if _SOUNDS_LIKE_TIME.search(heading)]
    if unused_times and orders in ([], ["date"]):
        raise InputError(
            f"{path} has a column {unused_times[0]!r}. If it orders the rows, call it time or frame; if not, delete it."
        )
    clocks = [name for name in orders if table.attrs["units"][name] == "clock"]
    table.attrs = {}  # which pandas would copy for every route

    names = [column.name for column in _NAMES if column.name in table and (table[column.name] != "").any()]
    of_fixes = [name for name in ("id", "name") if name in names and table[name].is_unique]  # not of animals
    names = [name for name in names if name not in of_fixes]
    located = table[["x", "y"]].notna().all(axis=1)
    if not located.any():
        raise InputError(f"{path} has no row with both x and y.")
    if not located.all():
        notify(f"In {path}, {(~located).sum()} rows lack x or y and are left out. The ant is led straight across gaps.")
    for name in names:
        table[name] = _names_of_all_rows(path, table[name], located)
    table = table[located]
    routes = [rows for _, rows in table.groupby(names, sort=False)] if names else [table]
    return [_in_order(path, rows, orders, clocks)[["x", "y"]] for rows in routes]


def _check_places(path: Path, table: pd.DataFrame) -> None:
    if lacking := [axis for axis in "xy" if axis not in table]:
        raise InputError(
            f"{path} has no column {lacking[0]}. A route needs x and y on a flat map, such as x_cm and y_cm."
        )
    x_unit, y_unit = (table.attrs["units"][axis] for axis in "xy")
    if (x_unit in _NOT_METRIC) != (y_unit in _NOT_METRIC):
        raise InputError(f"In {path}, only one of x and y has a unit of length. Give both one, or neither.")


def _names_of_all_rows(path: Path, names: "pd.Series[str]", located: "pd.Series[bool]") -> "pd.Series[str]":
    """A spreadsheet may name each route once, on its first row. Elsewhere, a row without a name is no one's."""
    names = one_spelling(names, path)
    unnamed = names == ""
    is_repeated = ~unnamed & (names == names.shift())
    if not unnamed.iloc[0] and not is_repeated.any():
        return names.mask(unnamed).ffill()
    if strays := [str(line) for line in names.index[unnamed & located]]:
        raise InputError(f"In {path}, lines {listed(strays, 5)} have no {names.name}. Name them, or delete them.")
    return names


def _in_order(path: Path, rows: pd.DataFrame, orders: list[str], clocks: list[str]) -> pd.DataFrame:
    given = [name for name in orders if rows[name].notna().any()]
    keys = [name for name in given if rows[name].notna().all()]
    if keys != given and keys in ([], ["date"]):
        name = next(name for name in given if name not in keys)
        raise InputError(f"{path}, line {rows[name].isna().idxmax()}, has no {name}. Fill it in, or delete the row.")
    if not keys:
        return rows
    if keys == ["date"]:  # which may be only a day, whose rows keep their order
        return rows.sort_values("date", kind="stable")
    rows = rows.sort_values(keys, kind="stable").drop_duplicates([*keys, "x", "y"])
    is_time_of_day = len(keys) == 1 and keys[0] in clocks and rows[keys[0]].max() < _DAY_S
    if is_time_of_day and rows[keys[0]].diff().max() > _DAY_S / 2:
        raise InputError(f"In {path}, the route from line {rows.index.min()} may pass midnight. Add a column date.")
    _check_one_order(path, rows, keys)
    return rows


def _check_one_order(path: Path, rows: pd.DataFrame, keys: list[str]) -> None:
    """Times and frames may start again only on a new date, and may be equal only in one place."""
    same_date = rows["date"].diff() == 0 if "date" in keys else True
    for name in keys:
        backwards = (rows[name].diff() < 0) & same_date
        if backwards.any():
            raise InputError(
                f"{path}, line {backwards.idxmax()}: {listed(keys)} put the rows in different orders. Keep the one "
                "that is right, or add a column called route."
            )
    twice = rows.duplicated(keys)
    if twice.any():
        line = rows.index[twice][0]
        raise InputError(
            f"{path}, line {line}, is a second place for {keys[-1]} {rows[keys[-1]][line]:.15g}. Add a column called "
            "route to tell routes apart, or one called frame to order such rows."
        )
