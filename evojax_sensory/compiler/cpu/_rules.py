"""How each primitive acts on values that have the population on their last axis.

These are like JAX's batching rules, except that the batch axis never moves. A rule is given an equation, its operands,
of which at least one is mapped, and the number of lanes. All of its results are mapped.

A primitive without a rule is left to `jax.vmap`. That is always right, but it may move the axis and move it back.
"""

import functools
import math
from collections.abc import Callable, Sequence

import jax
import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, ArrayLike

from .._jaxprs import Equation, bind, summed_terms
from ._fusion import as_one_kernel, joined
from ._product import order_of_product, product_in_lanes
from ._values import Order, Value, as_seen, as_stored, transpose_in_lanes

UNROLL_LIMIT = 64
"""Sums of up to this many terms are written out, because XLA vectorises short reductions badly."""

Rule = Callable[[Equation, Sequence[Value], int], list[Value]]
Combine = Callable[[Array, Array], Array]


def apply_rule(equation: Equation, operands: Sequence[Value], width: int) -> list[Value]:
    """The results of an equation that is no call, loop or cond."""
    rule = _RULES.get(equation.primitive.name, _by_vmap)
    return rule(equation, operands, width)


def has_rule(equation: Equation) -> bool:
    return equation.primitive.name in _RULES


def _mapped(arrays: Sequence[Array], order: Order = None) -> list[Value]:
    return [Value(array, mapped=True, order=order) for array in arrays]


def _by_vmap(equation: Equation, operands: Sequence[Value], width: int) -> list[Value]:
    in_axes = [jnp.ndim(operand.array) - 1 if operand.mapped else None for operand in operands]
    arrays = [operand.array for operand in operands]
    batched = jax.vmap(functools.partial(bind, equation), in_axes, out_axes=-1)
    return _mapped(batched(*arrays))


def _same_axes(equation: Equation, operands: Sequence[Value], width: int) -> list[Value]:
    """This is for primitives that count their axes from the front, and so never notice one more at the back."""
    arrays = [operand.in_lanes(width) for operand in operands]
    return _mapped(bind(equation, *arrays))


# Elementwise operations


def _elementwise(equation: Equation, operands: Sequence[Value], width: int) -> list[Value]:
    """Any order would do, so the work is done in one that an operand already has."""
    shape = equation.outvars[0].aval.shape
    order = _first_order(operands, shape)
    stored_operands = []
    for operand in operands:
        array = jnp.broadcast_to(operand.in_lanes(width), (*shape, width))
        stored_operands.append(as_stored(array, order))
    stored_results = bind(equation, *stored_operands)
    return _mapped([as_seen(result, order) for result in stored_results], order)


def _first_order(operands: Sequence[Value], shape: tuple[int, ...]) -> Order:
    """The order of the first operand that has one, and that need not be broadcast to `shape`."""
    for operand in operands:
        if operand.order and jnp.shape(operand.array)[:-1] == shape:
            return operand.order
    return None


# Changes of shape


def _broadcast_in_dim(equation: Equation, operands: Sequence[Value], width: int) -> list[Value]:
    shape = equation.params["shape"]
    axes = equation.params["broadcast_dimensions"]
    lane_axis = len(shape)
    return _mapped([lax.broadcast_in_dim(operands[0].array, (*shape, width), (*axes, lane_axis))])


def _reshape(equation: Equation, operands: Sequence[Value], width: int) -> list[Value]:
    shape = equation.params["new_sizes"]
    permutation = equation.params["dimensions"]  # a reshape may transpose its operand first
    if permutation is not None:
        lane_axis = len(permutation)
        permutation = (*permutation, lane_axis)
    return _mapped([lax.reshape(operands[0].array, (*shape, width), permutation)])


def _transpose(equation: Equation, operands: Sequence[Value], width: int) -> list[Value]:
    """Nothing needs to move. The axes lie in memory as before, and the order follows them to their new numbers."""
    (operand,) = operands
    permutation = tuple(int(axis) for axis in equation.params["permutation"])
    old_order = range(len(permutation)) if operand.order is None else operand.order
    new_order = tuple(permutation.index(axis) for axis in old_order)
    return _mapped([transpose_in_lanes(operand.in_lanes(width), permutation)], new_order)


def _tile(equation: Equation, operands: Sequence[Value], width: int) -> list[Value]:
    repetitions = (*equation.params["reps"], 1)
    return _mapped(bind(equation, operands[0].array, reps=repetitions))


def _pad(equation: Equation, operands: Sequence[Value], width: int) -> list[Value]:
    operand, padding_value = operands
    padding = equation.params["padding_config"]
    no_padding = (0, 0, 0)  # before, after and between the elements of an axis
    if operand.mapped and all(tuple(amounts) == no_padding for amounts in padding):
        return [operand]
    if padding_value.mapped:
        return _by_vmap(equation, operands, width)
    return _mapped([lax.pad(operand.array, padding_value.array, (*padding, no_padding))])


def _join(equation: Equation, operands: Sequence[Value], width: int) -> list[Value]:
    pieces = [operand.in_lanes(width) for operand in operands]
    return _mapped([joined(equation, *pieces)])


# Slices


def _slice(equation: Equation, operands: Sequence[Value], width: int) -> list[Value]:
    starts = (*equation.params["start_indices"], 0)
    limits = (*equation.params["limit_indices"], width)
    strides = equation.params["strides"]
    if strides:
        strides = (*strides, 1)
    return _mapped([lax.slice(operands[0].array, starts, limits, strides)])


def _dynamic_slice(equation: Equation, operands: Sequence[Value], width: int) -> list[Value]:
    operand, *starts = operands
    if not _is_one_place_for_everyone(starts):
        return _by_vmap(equation, operands, width)
    indices = _from_the_first_lane(starts)
    sizes = (*equation.params["slice_sizes"], width)
    return _mapped(bind(equation, operand.array, *indices, slice_sizes=sizes))


def _dynamic_update_slice(equation: Equation, operands: Sequence[Value], width: int) -> list[Value]:
    operand, update, *starts = operands
    if not _is_one_place_for_everyone(starts):
        return _by_vmap(equation, operands, width)
    indices = _from_the_first_lane(starts)
    return _mapped(bind(equation, operand.in_lanes(width), update.in_lanes(width), *indices))


def _is_one_place_for_everyone(starts: Sequence[Value]) -> bool:
    return len(starts) > 0 and not any(start.mapped for start in starts)


def _from_the_first_lane(starts: Sequence[Value]) -> list[ArrayLike]:
    """The start indices of a slice, with a zero of the same type for the lanes."""
    indices = [start.array for start in starts]
    return [*indices, jnp.zeros_like(indices[0])]


# Reductions and products


def _reduce(combine: Combine, equation: Equation, operands: Sequence[Value], width: int) -> list[Value]:
    """Short axes are reduced first, by combining their rows one by one. Any long axes are then left to XLA."""
    array = operands[0].in_lanes(width)
    axes = sorted(int(axis) for axis in equation.params["axes"])
    short_axes = [axis for axis in axes if array.shape[axis] <= UNROLL_LIMIT]
    long_axes = [axis for axis in axes if array.shape[axis] > UNROLL_LIMIT]
    terms = math.prod(array.shape[axis] for axis in axes)
    if not short_axes or terms == 0 or _is_low_precision(array):
        return _same_axes(equation, operands, width)

    for axis in reversed(short_axes):  # from the back, so that the short axes still to come keep their numbers
        reduce_axis = functools.partial(_combine_rows, combine, axis)
        # If they were fused, the reductions would make one huge expression.
        array = as_one_kernel(reduce_axis, array) if terms > UNROLL_LIMIT else reduce_axis(array)

    if not long_axes:
        return _mapped([array])
    remaining_axes = tuple(_renumbered(axis, removed=short_axes) for axis in long_axes)
    return _mapped(bind(equation, array, axes=remaining_axes))


def _combine_rows(combine: Combine, axis: int, array: Array) -> Array:
    result = lax.index_in_dim(array, 0, axis, keepdims=False)
    for index in range(1, array.shape[axis]):
        row = lax.index_in_dim(array, index, axis, keepdims=False)
        result = combine(result, row)
    return result


def _renumbered(axis: int, removed: Sequence[int]) -> int:
    removed_before = [other for other in removed if other < axis]
    return axis - len(removed_before)


def _is_low_precision(array: Array) -> bool:
    """A written-out sum of such floats would be rounded coarsely after every term."""
    return jnp.issubdtype(array.dtype, jnp.floating) and array.dtype.itemsize < jnp.dtype(jnp.float32).itemsize


def _dot_general(equation: Equation, operands: Sequence[Value], width: int) -> list[Value]:
    """Short sums of floats are written out by `_product`. All others are left to XLA and its library."""
    left, right = operands
    dimension_numbers = equation.params["dimension_numbers"]
    dtype = equation.outvars[0].aval.dtype
    order = order_of_product(left.in_lanes(1), right.in_lanes(1), dimension_numbers)

    terms = summed_terms(equation)
    # With a shared operand, the whole tile makes one large matrix product, which the library does well.
    suits_the_library = terms > UNROLL_LIMIT and not (left.mapped and right.mapped)
    can_be_written_out = terms > 0 and dtype in (jnp.float32, jnp.float64)
    if suits_the_library or not can_be_written_out:
        (result,) = _by_vmap(equation, operands, width)
        return [result._replace(order=order)]
    return _mapped([product_in_lanes(left, right, dimension_numbers, dtype)], order)


_ELEMENTWISE_PRIMITIVES = """
    abs acos acosh add add_any and asin asinh atan atan2 atanh cbrt ceil clamp clz convert_element_type copy
    cos cosh div eq erf erf_inv erfc exp exp2 expm1 floor ge gt integer_pow is_finite le log log1p logistic
    lt max min mul ne neg not or population_count pow rem round rsqrt select_n shift_left
    shift_right_arithmetic shift_right_logical sign sin sinh sqrt square stop_gradient sub tan tanh xor
"""
_SAME_AXES_PRIMITIVES = "argmax argmin cummax cummin cumprod cumsum rev split squeeze unstack"
_RULES: dict[str, Rule] = {
    **dict.fromkeys(_ELEMENTWISE_PRIMITIVES.split(), _elementwise),
    **dict.fromkeys(_SAME_AXES_PRIMITIVES.split(), _same_axes),
    "broadcast_in_dim": _broadcast_in_dim,
    "concatenate": _join,
    "dot_general": _dot_general,
    "dynamic_slice": _dynamic_slice,
    "dynamic_update_slice": _dynamic_update_slice,
    "pad": _pad,
    "reduce_and": functools.partial(_reduce, lax.bitwise_and),
    "reduce_max": functools.partial(_reduce, lax.max),
    "reduce_min": functools.partial(_reduce, lax.min),
    "reduce_or": functools.partial(_reduce, lax.bitwise_or),
    "reduce_prod": functools.partial(_reduce, lax.mul),
    "reduce_sum": functools.partial(_reduce, lax.add),
    "reshape": _reshape,
    "slice": _slice,
    "stack": _join,
    "tile": _tile,
    "transpose": _transpose,
}
