"""Small matrix products, one for each lane, as sums that compile to fused multiply-adds."""

import functools
import itertools
from collections.abc import Iterator, Sequence

import jax
from jax import Array, lax

from ._kernels import as_one_kernel
from ._lane_values import Order, as_seen

_LONG_SUM = 12

Axes = tuple[int, ...]
Dimensions = Sequence[Sequence[Sequence[int]]]  # as in `lax.dot_general`: summed axes, then batch axes


def product_in_lanes(left: Array, right: Array, stored: tuple[Order, Order], dimensions: Dimensions) -> Array:
    """`lax.dot_general` in each lane, of operands as they are stored. One that everyone shares has one lane."""
    summed, batch = (tuple(tuple(map(int, axes)) for axes in pair) for pair in dimensions)
    order = order_of_product(left, right, dimensions)
    way = 1 if order is None else -1

    def product(*flat: Array) -> Array:
        arrays = flat[0].reshape(left.shape), flat[1].reshape(right.shape)
        return _sum_of_terms(summed[::way], batch[::way], *[*map(as_seen, arrays, stored)][::way])  # type: ignore[no-any-return]

    # XLA would copy a shared operand only to give it its one lane.
    operands = (each[..., 0] if each.shape[-1] == 1 else each for each in (left, right))
    return as_seen(as_one_kernel(product, *operands), order)


def order_of_product(left: Array, right: Array, dimensions: Dimensions) -> Order:
    """The larger operand, usually the weights, goes in the outer loop, where its rows stay in cache."""
    if (left.shape[-1], left.size) >= (right.shape[-1], right.size):
        return None
    (summed, _), (batch, _) = dimensions
    middle = left.ndim - 1 - len(summed)
    return (
        *range(len(batch)),
        *range(middle, middle + right.ndim - 1 - len(summed) - len(batch)),
        *range(len(batch), middle),
    )


@functools.partial(jax.jit, static_argnums=(0, 1), inline=True)  # traced once for all products of a shape
def _sum_of_terms(summed: tuple[Axes, ...], batch: tuple[Axes, ...], outer: Array, inner: Array) -> Array:
    arrays = outer, inner
    free = [[a for a in range(x.ndim - 1) if a not in summed[i] + batch[i]] for i, x in enumerate(arrays)]
    shape = (
        *(outer.shape[a] for a in (*batch[0], *free[0])),
        *(inner.shape[a] for a in free[1]),
        max(outer.shape[-1], inner.shape[-1]),
    )

    def factors(side: int) -> Iterator[Array]:
        array, first = arrays[side], len(batch[side]) + side * len(free[0])
        place = {axis: i for i, axis in enumerate(batch[side])}
        place |= {axis: first + i for i, axis in enumerate(free[side])} | {array.ndim - 1: len(shape) - 1}
        kept = sorted(place, key=place.__getitem__)
        for index in itertools.product(*(range(array.shape[axis]) for axis in summed[side])):
            at = dict(zip(summed[side], index, strict=True))
            start = [at.get(axis, 0) for axis in range(array.ndim)]
            limit = [at[axis] + 1 if axis in at else size for axis, size in enumerate(array.shape)]
            factor = lax.squeeze(lax.slice(array, start, limit), summed[side])
            factor = lax.transpose(factor, [sorted(kept).index(axis) for axis in kept])
            yield lax.broadcast_in_dim(factor, shape, [place[axis] for axis in kept])

    terms = list(map(lax.mul, factors(0), factors(1)))
    # Each addition waits for the one before it, so a long sum is quicker as two.
    halves = [terms] if len(terms) < _LONG_SUM else [terms[::2], terms[1::2]]
    return functools.reduce(lax.add, [functools.reduce(lax.add, half) for half in halves])
