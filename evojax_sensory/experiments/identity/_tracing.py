"""Tracing a cell with its floats and arrays as arguments, so that one trace serves all cells of the same shapes."""

from collections.abc import Callable
from typing import Any, TypeVar

import jax

from ...engine import Evolution, Group
from ...errors import InputError

T = TypeVar("T")

Places = frozenset[int]
"""Leaves of an `Evolution`, by their places when it is flattened."""

Arguments = dict[int, Any]
"""The floats and arrays that a program is given, by their places."""


def arguments_of(evolution: Evolution, group: Group) -> Arguments:
    """What a program that was traced for `group` is given, to compute this cell."""
    leaves = jax.tree.leaves(evolution)
    return {place: leaves[place] for place in group.arguments}


def trace_or_settle(
    trace: Callable[[Group], T], group: Group, computation: Callable[[Evolution], Any], likely: Places = frozenset()
) -> tuple[Group, T]:
    """Trace a group of one cell, and give the group as it was traced with the result.

    A task may need the value of a float, as in `int(duration / step)`. Then it is traced again with that compiled in.

    Args:
        computation: what `trace` traces, with which those floats are sought.
        likely: the floats that a similar cell needed.
    """
    try:
        return group, trace(group)
    except InputError:
        raise
    except Exception:
        (settled,) = group.settled(computation, likely)
        return settled, trace(settled)
