"""A value with the population on its last axis, and the order in which its other axes lie in memory.

`vmap` inside a task leaves transposes around every product. Noting them instead of carrying them out lets a whole
loop run without moving anything.
"""

from typing import Any, NamedTuple

import jax.numpy as jnp
from jax import Array, lax

Order = tuple[int, ...] | None
"""The axes from the outermost in memory, without the lanes; None if they lie in their own order."""


class Value(NamedTuple):
    array: Any
    mapped: bool  # has the extra last axis
    order: Order = None

    def in_lanes(self, width: int) -> Array:
        if self.mapped:
            return self.array  # type: ignore[no-any-return]
        shape = jnp.shape(self.array)
        return lax.broadcast_in_dim(self.array, (*shape, width), tuple(range(len(shape))))


def as_stored(array: Array, order: Order) -> Array:
    """XLA cancels this against `as_seen`, so that a chain of operations in one order moves nothing."""
    return array if order is None else lax.transpose(array, (*order, len(order)))


def as_seen(array: Array, order: Order) -> Array:
    return array if order is None else as_stored(array, tuple(map(order.index, range(len(order)))))
