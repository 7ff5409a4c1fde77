"""What the interpreter computes with: arrays that may have lanes, and a note of how they lie in memory.

`vmap` inside a task leaves transposes around every product, and moving the data for them is slow. So each value notes
the *order* in which its axes would lie if nothing had been moved. An array then has two forms:

- *as seen*, its axes are those that the jaxpr expects;
- *as stored*, its axes are in that order.

Values are always passed on as seen. An operation turns its operands to their stored form, computes, and turns its
result back. XLA cancels one operation's last transpose against the next one's first, so a whole loop can run without
moving anything. An order is only a hint: a poor one costs time, but the values mean the same.
"""

from typing import NamedTuple, cast

import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, ArrayLike, Shaped

Order = tuple[int, ...] | None
"""The axes from outermost to innermost in memory, without the lanes. None means that they are stored as seen."""


class Value(NamedTuple):
    """One variable of an individual's jaxpr, for a whole tile of individuals.

    Attributes:
        array: the variable, as seen. A constant of the jaxpr may be a NumPy array or a Python number.
        mapped: whether it differs between individuals. If so, `array` has one more axis, the last, with a lane for
            each of them. If not, it is *shared*, and `array` has the variable's own shape.
        order: how a mapped array lies in memory.
    """

    array: ArrayLike
    mapped: bool
    order: Order = None

    def in_lanes(self, width: int) -> Shaped[Array, "*shape lanes"]:
        """A mapped array as it is, or a shared one repeated in `width` lanes."""
        if self.mapped:
            return cast(Array, self.array)
        shape = jnp.shape(self.array)
        own_axes = tuple(range(len(shape)))
        return lax.broadcast_in_dim(self.array, (*shape, width), own_axes)


def as_stored(array: Shaped[Array, "*seen"], order: Order) -> Shaped[Array, "*stored"]:
    """The array with its axes in this order. Only a mapped array has one."""
    if order is None:
        return array
    return transpose_in_lanes(array, order)


def as_seen(array: Shaped[Array, "*stored"], order: Order) -> Shaped[Array, "*seen"]:
    """The inverse of `as_stored`."""
    if order is None:
        return array
    inverse = tuple(order.index(axis) for axis in range(len(order)))
    return transpose_in_lanes(array, inverse)


def transpose_in_lanes(
    array: Shaped[Array, "*shape lanes"], permutation: tuple[int, ...]
) -> Shaped[Array, "*permuted lanes"]:
    """Permute each individual's axes, and leave the lanes last."""
    lane_axis = len(permutation)
    return lax.transpose(array, (*permutation, lane_axis))
