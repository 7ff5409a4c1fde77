"""Tables as CSV in which users' text stays text, also in a spreadsheet."""

from pathlib import Path
from typing import Any

import pandas as pd

from ._writing import write_atomically

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_ESCAPE = "'"


def as_csv(table: pd.DataFrame) -> str:
    """Text that a spreadsheet would take for a formula gets a leading apostrophe.

    Example:
        >>> print(as_csv(pd.DataFrame({"note": ["=1+1"], "level": [-3]})), end="")
        note,level
        '=1+1,-3
    """
    text_columns = [name for name in table if not pd.api.types.is_numeric_dtype(table[name])]
    escaped_columns = {str(name): table[name].map(_escaped) for name in text_columns}
    escaped = table.assign(**escaped_columns).rename(columns=_escaped)
    return escaped.to_csv(index=False, lineterminator="\n")


def write_csv(table: pd.DataFrame, path: Path) -> None:
    with write_atomically(path) as partial:
        partial.write_text(as_csv(table), encoding="utf-8")


def read_csv(path: Path) -> pd.DataFrame:
    """Read one of our own tables, with the names of its columns as they were before `as_csv`."""
    return pd.read_csv(path).rename(columns=_unescaped)


def _escaped(value: object) -> Any:
    if isinstance(value, str) and value.startswith(_FORMULA_STARTS):
        return _ESCAPE + value
    return value


def _unescaped(name: str) -> str:
    bare = name.removeprefix(_ESCAPE)
    return bare if bare.startswith(_FORMULA_STARTS) else name
