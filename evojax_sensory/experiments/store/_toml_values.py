"""Settings as TOML holds them. It has no tuples, paths or None."""

from pathlib import Path
from typing import Any

from ...settings import NONE


def is_plain(value: object) -> bool:
    """Whether TOML can hold a value."""
    if isinstance(value, tuple):
        return all(is_plain(item) for item in value)
    return isinstance(value, int | float | str | Path | None)


def as_toml_value(value: object) -> Any:
    if isinstance(value, tuple):
        return [as_toml_value(item) for item in value]
    if isinstance(value, Path):
        return str(value)
    return NONE if value is None else value


def from_toml_value(value: object) -> Any:
    """Undo `as_toml_value`, except that a path stays text."""
    if isinstance(value, list):
        return tuple(from_toml_value(item) for item in value)
    return None if value == NONE else value
