"""From grids, ranges and listed cells to the cells of a sweep."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ...errors import InputError
from ...settings import Configurable, describe_settings

_MOST_CELLS = 100_000
_RANGE_PREFIXES = ("lin", "log")
_RANGE_DIGITS = 12  # so that a range holds 0.3, not 0.30000000000000004


def expand(sweep: Mapping[str, Any], cells: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Every listed cell with every combination of the swept values. The last setting changes fastest.

    Example:
        >>> expand({"noise": [0, 1]}, cells=[{"size": 2}, {"size": 4}])
        [{'size': 2, 'noise': 0}, {'size': 2, 'noise': 1}, {'size': 4, 'noise': 0}, {'size': 4, 'noise': 1}]
    """
    axes = {name: values_of(name, values) for name, values in sweep.items()}
    for name in names_in(cells):
        if name in axes:
            raise InputError(f"{name} is both swept and given in the listed cells. Keep one of the two.")
    if not cells:
        cells = [{}]
    count = len(cells) * math.prod(len(values) for values in axes.values())
    if count > _MOST_CELLS:
        raise InputError(f"The sweep has {count:,} cells, and the limit is {_MOST_CELLS:,}. Sweep fewer values.")
    grid = [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]
    return [_by_dotted_name({**cell, **point}) for cell, point in itertools.product(cells, grid)]


def names_in(cells: Iterable[Mapping[str, Any]]) -> list[str]:
    """The settings that any of the cells gives, in the order in which they first appear."""
    return list(dict.fromkeys(itertools.chain.from_iterable(cells)))


def values_of(name: str, given: object) -> list[Any]:
    """The values that a list, an array, a range or text with commas gives for a setting.

    Example:
        >>> values_of("noise", "log:0.01:1:3")
        [0.01, 0.1, 1.0]
    """
    if isinstance(given, str):
        prefix, _, _ = given.partition(":")
        if prefix in _RANGE_PREFIXES:
            return _range(name, given)
        return [value.strip() for value in given.split(",")]
    if hasattr(given, "tolist"):
        given = given.tolist()
    values = list(given) if isinstance(given, Iterable) else []
    if not values:
        raise InputError(f"The sweep of {name} needs a list of values, got {given!r}.")
    return values


def _range(name: str, text: str) -> list[float]:
    try:
        spacing, first_text, last_text, count_text = text.split(":")
        first = float(first_text)
        last = float(last_text)
        count = int(count_text)
    except ValueError:
        raise _not_a_range(name, text) from None
    is_logarithmic = spacing == "log"
    reaches_zero = first * last <= 0
    if not 2 <= count <= _MOST_CELLS or (is_logarithmic and reaches_zero):
        raise _not_a_range(name, text)
    values = np.geomspace(first, last, count) if is_logarithmic else np.linspace(first, last, count)
    return [float(f"{value:.{_RANGE_DIGITS}g}") for value in values]


def _not_a_range(name: str, text: str) -> InputError:
    return InputError(
        f"The sweep {name}={text} is not a range. Write lin:FIRST:LAST:COUNT or log:FIRST:LAST:COUNT, with a "
        f"count from 2 to {_MOST_CELLS:,}. A log range cannot reach zero."
    )


def _by_dotted_name(cell: Mapping[str, Any]) -> dict[str, Any]:
    """A part given as an object becomes its kind and its settings, which tables can show."""
    flat = {}
    for name, value in cell.items():
        if not isinstance(value, Configurable):
            flat[name] = value
            continue
        if hasattr(value, "kind"):
            flat[name] = value.kind
        for inner_name, setting in describe_settings(value).items():
            flat[f"{name}.{inner_name}"] = setting.value
    return flat
