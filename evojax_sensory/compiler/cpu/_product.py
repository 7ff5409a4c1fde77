"""Small matrix products, one in each lane, written out as sums that compile to fused multiply-adds.

For two matrices, the sum is `left[:, 0, None] * right[0] + left[:, 1, None] * right[1] + ...`, with the lanes behind.

As in `lax.dot_general`, an operand has three kinds of axes. *Contracting* axes are summed over, *batch* axes are paired
with the other operand's, and all others are *free*. The result is stored with the batch axes first, then the free axes
of the *outer* operand, then those of the *inner* one. Either operand may be the outer one.
"""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import jax
from jax import lax
from jax.typing import DTypeLike
from jaxtyping import Array, Float, Shaped

from ._fusion import as_one_kernel
from ._values import Order, Value, as_seen, as_stored

_LONG_SUM = 12  # terms

Operand = Shaped[Array, "... #lanes"]  # one that is shared has a single lane


class _Axes(NamedTuple):
    """The axes of one operand, as seen, without its lanes."""

    contracting: tuple[int, ...]
    batch: tuple[int, ...]
    free: tuple[int, ...]


def product_in_lanes(
    left: Value, right: Value, dimension_numbers: lax.DotDimensionNumbers, dtype: DTypeLike
) -> Float[Array, "... lanes"]:
    """Compute `lax.dot_general` in each lane, as one kernel. The result is as seen."""
    stored_left = as_stored(left.in_lanes(1), left.order).astype(dtype)
    stored_right = as_stored(right.in_lanes(1), right.order).astype(dtype)
    left_axes, right_axes = _axes_of_operands(stored_left, stored_right, dimension_numbers)

    def kernel(left_array: Array, right_array: Array) -> Array:
        # An operand that came in without its single lane gets it back.
        left_array = left_array.reshape(stored_left.shape)
        right_array = right_array.reshape(stored_right.shape)
        left_array = as_seen(left_array, left.order)
        right_array = as_seen(right_array, right.order)
        result: Array
        if _left_is_outer(left_array, right_array):
            result = _sum_of_terms(left_array, right_array, left_axes, right_axes)
        else:
            result = _sum_of_terms(right_array, left_array, right_axes, left_axes)
        return result

    stored_result = as_one_kernel(kernel, _without_single_lane(stored_left), _without_single_lane(stored_right))
    result_order = order_of_product(stored_left, stored_right, dimension_numbers)
    return as_seen(stored_result, result_order)


def order_of_product(left: Operand, right: Operand, dimension_numbers: lax.DotDimensionNumbers) -> Order:
    """The order in which `product_in_lanes` stores its result."""
    if _left_is_outer(left, right):  # as it is in the result of `lax.dot_general`
        return None
    left_axes, right_axes = _axes_of_operands(left, right, dimension_numbers)
    batch_end = len(left_axes.batch)
    left_end = batch_end + len(left_axes.free)
    right_end = left_end + len(right_axes.free)

    batch = range(batch_end)
    from_left = range(batch_end, left_end)
    from_right = range(left_end, right_end)
    return (*batch, *from_right, *from_left)


def _left_is_outer(left: Operand, right: Operand) -> bool:
    """The mapped operand, or else the larger, is usually the weights. In the outer loop, its rows stay in cache."""
    left_lanes = left.shape[-1]
    right_lanes = right.shape[-1]
    if left_lanes != right_lanes:
        return left_lanes > right_lanes
    return left.size >= right.size


def _without_single_lane(operand: Operand) -> Array:
    """Outside the kernel, XLA would copy a shared operand only to give it its one lane."""
    return operand[..., 0] if operand.shape[-1] == 1 else operand


def _axes_of_operands(left: Operand, right: Operand, dimension_numbers: lax.DotDimensionNumbers) -> tuple[_Axes, _Axes]:
    (left_contracting, right_contracting), (left_batch, right_batch) = dimension_numbers
    return _axes_of(left, left_contracting, left_batch), _axes_of(right, right_contracting, right_batch)


def _axes_of(operand: Operand, contracting: Sequence[int], batch: Sequence[int]) -> _Axes:
    own_axes = range(operand.ndim - 1)
    return _Axes(
        contracting=tuple(int(axis) for axis in contracting),
        batch=tuple(int(axis) for axis in batch),
        free=tuple(axis for axis in own_axes if axis not in contracting and axis not in batch),
    )


# The `jit` is inlined. It is there only so that all products of one shape are traced once.
@functools.partial(jax.jit, static_argnames=("outer_axes", "inner_axes"), inline=True)
def _sum_of_terms(outer: Operand, inner: Operand, outer_axes: _Axes, inner_axes: _Axes) -> Float[Array, "... lanes"]:
    """The product, as stored: the batch axes, the outer operand's free axes, the inner one's, and the lanes."""
    batch_shape = [outer.shape[axis] for axis in outer_axes.batch]
    outer_shape = [outer.shape[axis] for axis in outer_axes.free]
    inner_shape = [inner.shape[axis] for axis in inner_axes.free]
    width = max(outer.shape[-1], inner.shape[-1])
    result_shape = (*batch_shape, *outer_shape, *inner_shape, width)

    outer_start = len(batch_shape)
    inner_start = outer_start + len(outer_shape)
    outer_factors = _factors(outer, outer_axes, result_shape, free_start=outer_start)
    inner_factors = _factors(inner, inner_axes, result_shape, free_start=inner_start)
    pairs = zip(outer_factors, inner_factors, strict=True)
    terms = [lax.mul(outer_factor, inner_factor) for outer_factor, inner_factor in pairs]
    return _added_up(terms)


def _added_up(terms: list[Float[Array, "*shape"]]) -> Float[Array, "*shape"]:
    if len(terms) < _LONG_SUM:
        return functools.reduce(lax.add, terms)
    # Each addition waits for the one before it, so a long sum is quicker as two.
    even_terms = functools.reduce(lax.add, terms[::2])
    odd_terms = functools.reduce(lax.add, terms[1::2])
    return lax.add(even_terms, odd_terms)


def _factors(operand: Operand, axes: _Axes, result_shape: tuple[int, ...], free_start: int) -> Iterator[Array]:
    """Yield what an operand gives to each term: its slice at one index of the contracting axes, shaped like the result.

    In the result, the free axes of this operand begin at the axis `free_start`.
    """
    # A slice keeps these axes of the operand, and is transposed so that they come in this order.
    lane_axis = operand.ndim - 1
    kept_axes = [*axes.batch, *axes.free, lane_axis]
    axes_of_slice = sorted(kept_axes)
    permutation = [axes_of_slice.index(axis) for axis in kept_axes]

    # They become these axes of the result. Along the other operand's free axes, the slice is repeated.
    batch_in_result = range(len(axes.batch))
    free_in_result = range(free_start, free_start + len(axes.free))
    lanes_in_result = len(result_shape) - 1
    result_axes = [*batch_in_result, *free_in_result, lanes_in_result]

    ranges = [range(operand.shape[axis]) for axis in axes.contracting]
    for indices in itertools.product(*ranges):
        factor = _slice_at(operand, axes.contracting, indices)
        factor = lax.transpose(factor, permutation)
        yield lax.broadcast_in_dim(factor, result_shape, result_axes)


def _slice_at(array: Array, axes: tuple[int, ...], indices: tuple[int, ...]) -> Array:
    """Take one index along each of `axes`, and drop those axes."""
    starts = [0] * array.ndim
    limits = list(array.shape)
    for axis, index in zip(axes, indices, strict=True):
        starts[axis] = index
        limits[axis] = index + 1
    return lax.squeeze(lax.slice(array, starts, limits), axes)
