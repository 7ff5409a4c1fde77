"""How many bytes a run takes."""

import math
from typing import Any, NamedTuple, Self

import jax

from ...engine import Batch, Group

_GUESSED_COLUMNS = 32  # a generous guess at the history's width, before the task has been traced
_BYTES_PER_RECORD = 4
_UNITS = ("bytes", "kB", "MB", "GB", "TB", "PB")


class Footprint(NamedTuple):
    """The bytes that one run keeps for as long as it lasts."""

    state: int
    history: int

    @classmethod
    def guessed(cls, group: Group, generations: int) -> Self:
        """A guess from the genes alone, which needs no tracing."""
        state = individual_bytes(group) * group.first.population
        return cls(state, history=_BYTES_PER_RECORD * _GUESSED_COLUMNS * generations)

    @classmethod
    def traced(cls, batch: Batch, generations: int) -> Self:
        """This knows what the algorithm remembers too, such as a covariance matrix."""
        of_all_runs = sum(array_bytes(array) for array in jax.tree.leaves(batch.state_shapes))
        return cls(state=of_all_runs // batch.size, history=_BYTES_PER_RECORD * len(batch.columns) * generations)

    @property
    def total(self) -> int:
        return self.state + self.history


def individual_bytes(group: Group) -> int:
    """The size of one individual of each role, together."""
    total = 0
    for anatomy in group.anatomies.values():
        total += sum(array_bytes(array) for array in anatomy.arrays.values())
    return total


def array_bytes(array: Any) -> int:
    """For anything with a shape and a dtype. Python's integers are used, since NumPy's would overflow."""
    return math.prod(int(size) for size in array.shape) * int(array.dtype.itemsize)


def in_units(byte_count: float) -> str:
    """A size for a message.

    Example:
        >>> in_units(2**30)
        '1.07 GB'
    """
    thousands = int(math.log(max(byte_count, 1), 1000))
    power = min(thousands, len(_UNITS) - 1)
    return f"{byte_count / 1000**power:.3g} {_UNITS[power]}"
