"""From grids, ranges and listed cells to the cells of a sweep."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ...errors import InputError
from ...settings import Configurable, describe_settings

MOST_CELLS = 100_000
_RANGES = {"lin": np.linspace, "log": np.geomspace}


def expand(sweep: Mapping[str, Any], cells: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Every listed cell with every combination of the swept values. The last setting changes fastest."""
    axes = {name: values_of(name, values) for name, values in sweep.items()}
    for name in {name for cell in cells for name in cell} & set(axes):
        raise InputError(f"{name} is both swept and given in the listed cells. Keep one of the two.")
    if (count := max(1, len(cells)) * math.prod(map(len, axes.values()))) > MOST_CELLS:
        raise InputError(f"The sweep has {count:,} cells, and the limit is {MOST_CELLS:,}. Sweep fewer values.")
    grid = [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]
    return [_by_dotted_name({**cell, **point}) for cell in cells or [{}] for point in grid]


def values_of(name: str, values: Any) -> list[Any]:
    if isinstance(values, str):
        is_range = values.partition(":")[0] in _RANGES
        return _range(name, values) if is_range else [value.strip() for value in values.split(",")]
    if hasattr(values, "tolist"):
        values = values.tolist()
    if not isinstance(values, Iterable) or not (listed := list(values)):
        raise InputError(f"The sweep of {name} needs a list of values, got {values!r}.")
    return listed


def _range(name: str, text: str) -> list[float]:
    try:
        kind, *numbers, points = text.split(":")
        (first, last), count = map(float, numbers), int(points)
        if not 2 <= count <= MOST_CELLS or (kind == "log" and first * last <= 0):
            raise ValueError
    except ValueError:
        raise InputError(
            f"The sweep {name}={text} is not a range. Write lin:FIRST:LAST:COUNT or log:FIRST:LAST:COUNT, with a "
            f"count from 2 to {MOST_CELLS:,}. A log range cannot reach zero."
        ) from None
    return [float(f"{value:.12g}") for value in _RANGES[kind](first, last, count)]  # type: ignore[operator]


def _by_dotted_name(cell: dict[str, Any]) -> dict[str, Any]:
    """A part given as an object becomes its kind and its settings, which tables can show."""
    flat = {}
    for name, value in cell.items():
        if not isinstance(value, Configurable):
            flat[name] = value
            continue
        if hasattr(value, "kind"):
            flat[name] = value.kind
        flat |= {f"{name}.{inner}": each.value for inner, each in describe_settings(value).items()}
    return flat
