"""Which columns of a table of examples give the label, the value, the group and the features."""

import re
from pathlib import Path
from typing import Literal

import pandas as pd

from ...errors import InputError, listed, unknown_name
from ..tables import counts_rows, squeezed, words_in

Role = Literal["label", "value", "group"]
"""What a column is for, if it is no feature. Each is also the argument of `read_examples` that names the column."""

_NO_COLUMN = "absent"
_USUAL_NAMES: dict[Role, tuple[str, ...]] = {
    "label": ("label", "class", "category", "vowel", "species", "stimulus"),
    "value": ("value", "reward", "worth"),
    "group": ("group", "speaker", "talker", "individual", "subject", "participant", "animal"),
}
_COUNTERS = "", "unnamed0", "index", "row", "rowid", "no", "number", "repetition", "rep", "replicate", "take", "trial"
_NEUTRAL_NAME = re.compile(r"1|x|n|nr|num|obs|observation|record|case|sample|selection|call|item|token")


def text_columns(label: str | None, group: str | None) -> list[str]:
    """The names of the columns that are to be read as text even if they hold numbers, as speakers 1 to 20 do."""
    usual = [*_USUAL_NAMES["label"], *_USUAL_NAMES["group"]]
    with_id = [f"{name}id" for name in usual]
    given = [name for name in (label, group) if name]
    return usual + with_id + given


def column_called(path: Path, table: pd.DataFrame, name: str) -> str:
    """The column of exactly this name, or else the one that differs from it only in case and punctuation."""
    if name in table:
        return name
    alike = [column for column in table.columns if squeezed(column) == squeezed(name)]
    if len(alike) != 1:
        raise unknown_name(f"column in {path} called", name, table.columns)
    return alike[0]


def columns_by_role(path: Path, table: pd.DataFrame, asked: dict[Role, str | None]) -> dict[Role, str]:
    """The column of each role that has one: that which was asked for, or else the only one that it could be."""
    roles = {}
    for role, name in asked.items():
        if name == _NO_COLUMN:
            continue
        column = _evident_column(path, table, role) if name is None else column_called(path, table, name)
        if column:
            roles[role] = column
    return roles


def measurement_columns(table: pd.DataFrame, roles: dict[Role, str]) -> list[str]:
    """The columns of numbers that vary, have no other role, and do not just count the rows."""
    numeric = [name for name in table.columns if table[name].dtype == float and name not in roles.values()]
    names = [name for name in numeric if not _is_counter(name) and table[name].nunique() > 1]
    if len(names) > 1 and _holds_row_numbers(table, names[0]):
        return names[1:]
    return names


def _evident_column(path: Path, table: pd.DataFrame, role: Role) -> str | None:
    candidates = [name for name in table.columns if _is_usual_for(role, name)]
    if role == "label" and not candidates:
        candidates = [name for name in table.columns if _could_be_labels(table, name)]
    if len(candidates) > 1:
        options = " or ".join(candidates) if len(candidates) == 2 else f"any of {listed(candidates)}"
        raise InputError(f"In {path}, the {role} could be {options}. Set {role} to one, or to {_NO_COLUMN}.")
    return candidates[0] if candidates else None


def _is_usual_for(role: Role, name: str) -> bool:
    return squeezed(name).removesuffix("id") in _USUAL_NAMES[role]


def _could_be_labels(table: pd.DataFrame, name: str) -> bool:
    if table[name].dtype == float or _is_counter(name) or _is_usual_for("group", name):
        return False
    return 1 < table[name].nunique() < len(table)


def _is_counter(name: str) -> bool:
    return squeezed(name) in _COUNTERS or "id" in words_in(name)


def _holds_row_numbers(table: pd.DataFrame, name: str) -> bool:
    """As X and ...1 do, once R has read its own row names and saved them again. Beside y, x is a coordinate."""
    named_columns = [column for column in table.columns if column]
    is_first = name == named_columns[0]
    has_y = any(squeezed(column) == "y" for column in named_columns)
    is_coordinate = squeezed(name) == "x" and has_y
    is_neutral = _NEUTRAL_NAME.fullmatch(squeezed(name)) is not None
    return is_first and is_neutral and not is_coordinate and counts_rows(table[name].tolist())
