"""How single operations act on values that carry the population on their last axis.

Each individual of a tile sits in one *lane* of that axis, so one vector instruction serves many of them.
An operation without a rule is left to `jax.vmap`: always right, but it may move the axis and move it back.
"""

import functools
import math
from collections.abc import Callable, Sequence

import jax
import jax.numpy as jnp
from jax import Array, lax

from .._jaxprs import Equation, bind, summed_terms
from ._kernels import as_one_kernel, joined
from ._lane_product import order_of_product, product_in_lanes
from ._lane_values import Order, Value, as_seen, as_stored

UNROLL_LIMIT = 64
"""Sums of up to this many terms are written out, because XLA vectorises short reductions badly."""


Rule = Callable[[Equation, Sequence[Value], int], list[Array]]


def apply_rule(equation: Equation, operands: Sequence[Value], width: int) -> list[Value]:
    """The results of an equation with at least one mapped operand, all of them mapped."""
    rule = _RULES.get(equation.primitive.name, _by_vmap)
    if rule is _pad and operands[0].mapped and not any(map(any, equation.params["padding_config"])):
        return [operands[0]]
    order = _order_of_result(rule, equation, operands)
    return [Value(array, True, order) for array in rule(equation, operands, width)]


def _order_of_result(rule: Rule, equation: Equation, operands: Sequence[Value]) -> Order:
    if rule is _product:
        left, right = (operand.in_lanes(1) for operand in operands)
        return order_of_product(left, right, equation.params["dimension_numbers"])
    if rule is _transpose:
        permutation = equation.params["permutation"]
        return tuple(map(permutation.index, operands[0].order or range(len(permutation))))
    if rule is _elementwise:
        return next(
            (each.order for each in operands if each.order and each.array.shape[:-1] == equation.outvars[0].aval.shape),
            None,
        )
    return None


def is_vectorised(equation: Equation) -> bool:
    return equation.primitive.name in _RULES


def _by_vmap(equation: Equation, operands: Sequence[Value], width: int) -> list[Array]:
    axes = [jnp.ndim(operand.array) - 1 if operand.mapped else None for operand in operands]
    batched = jax.vmap(functools.partial(bind, equation), axes, out_axes=-1)
    return batched(*(operand.array for operand in operands))


def _elementwise(equation: Equation, operands: Sequence[Value], width: int) -> list[Array]:
    shape = (*equation.outvars[0].aval.shape, width)
    order = _order_of_result(_elementwise, equation, operands)
    stored = (as_stored(jnp.broadcast_to(operand.in_lanes(width), shape), order) for operand in operands)
    return [as_seen(array, order) for array in bind(equation, *stored)]


def _same_axes(equation: Equation, operands: Sequence[Value], width: int) -> list[Array]:
    """For operations that name their axes from the front, and so never notice one more at the back."""
    return bind(equation, *(operand.in_lanes(width) for operand in operands))


def _broadcast(equation: Equation, operands: Sequence[Value], width: int) -> list[Array]:
    shape, axes = equation.params["shape"], equation.params["broadcast_dimensions"]
    return [lax.broadcast_in_dim(operands[0].array, (*shape, width), (*axes, len(shape)))]


def _reshape(equation: Equation, operands: Sequence[Value], width: int) -> list[Array]:
    order = equation.params["dimensions"]
    order = None if order is None else (*order, len(order))
    return [lax.reshape(operands[0].array, (*equation.params["new_sizes"], width), order)]


def _transpose(equation: Equation, operands: Sequence[Value], width: int) -> list[Array]:
    order = equation.params["permutation"]
    return [lax.transpose(operands[0].array, (*order, len(order)))]


def _slice(equation: Equation, operands: Sequence[Value], width: int) -> list[Array]:
    start, limit, strides = (equation.params[name] for name in ("start_indices", "limit_indices", "strides"))
    return [lax.slice(operands[0].array, (*start, 0), (*limit, width), strides and (*strides, 1))]


def _tile(equation: Equation, operands: Sequence[Value], width: int) -> list[Array]:
    return bind(equation, operands[0].array, reps=(*equation.params["reps"], 1))


def _pad(equation: Equation, operands: Sequence[Value], width: int) -> list[Array]:
    array, filler = operands
    if filler.mapped:
        return _by_vmap(equation, operands, width)
    return [lax.pad(array.array, filler.array, (*equation.params["padding_config"], (0, 0, 0)))]


def _dynamic(equation: Equation, operands: Sequence[Value], width: int) -> list[Array]:
    """Reading or writing a slice at a place that is the same for everyone."""
    reading = equation.primitive.name == "dynamic_slice"
    arrays, starts = operands[: 1 if reading else 2], operands[1 if reading else 2 :]
    if not starts or any(start.mapped for start in starts):
        return _by_vmap(equation, operands, width)
    sizes = {"slice_sizes": (*equation.params["slice_sizes"], width)} if reading else {}
    place = [*(start.array for start in starts), jnp.zeros_like(starts[0].array)]
    return bind(equation, *(array.in_lanes(width) for array in arrays), *place, **sizes)


def _reduction(combine: Callable[[Array, Array], Array]) -> Rule:
    def rule(equation: Equation, operands: Sequence[Value], width: int) -> list[Array]:
        array, axes = operands[0].array, sorted(equation.params["axes"])
        lengths = [array.shape[axis] for axis in axes]
        short = [axis for axis in axes if array.shape[axis] <= UNROLL_LIMIT]
        if not short or 0 in lengths or _is_half_precision(array):
            return _same_axes(equation, operands, width)

        def along(array: Array, axis: int) -> Array:
            rows = (lax.index_in_dim(array, row, axis, keepdims=False) for row in range(array.shape[axis]))
            return functools.reduce(combine, rows)

        for axis in reversed(short):
            is_long = math.prod(lengths) > UNROLL_LIMIT
            array = as_one_kernel(functools.partial(along, axis=axis), array) if is_long else along(array, axis)
        long = tuple(axis - sum(each < axis for each in short) for axis in axes if axis not in short)
        return bind(equation, array, axes=long) if long else [array]

    return rule


def _joining(equation: Equation, operands: Sequence[Value], width: int) -> list[Array]:
    return [joined(equation, *(operand.in_lanes(width) for operand in operands))]


def _is_half_precision(array: Array) -> bool:
    return jnp.issubdtype(array.dtype, jnp.floating) and array.dtype.itemsize < 4


def _product(equation: Equation, operands: Sequence[Value], width: int) -> list[Array]:
    dtype, terms = equation.outvars[0].aval.dtype, summed_terms(equation)
    long_and_shared = terms > UNROLL_LIMIT and not all(operand.mapped for operand in operands)
    if terms == 0 or long_and_shared or dtype not in (jnp.float32, jnp.float64):
        return _by_vmap(equation, operands, width)
    left, right = (as_stored(operand.in_lanes(1), operand.order).astype(dtype) for operand in operands)
    return [product_in_lanes(left, right, (operands[0].order, operands[1].order), equation.params["dimension_numbers"])]


_ELEMENTWISE = """
    abs acos acosh add add_any and asin asinh atan atan2 atanh cbrt ceil clamp clz convert_element_type copy
    cos cosh div eq erf erf_inv erfc exp exp2 expm1 floor ge gt integer_pow is_finite le log log1p logistic
    lt max min mul ne neg not or population_count pow rem round rsqrt select_n shift_left
    shift_right_arithmetic shift_right_logical sign sin sinh sqrt square stop_gradient sub tan tanh xor
"""
_SAME_AXES = "argmax argmin cummax cummin cumprod cumsum rev split squeeze unstack"
_RULES: dict[str, Rule] = {
    **dict.fromkeys(_ELEMENTWISE.split(), _elementwise),
    **dict.fromkeys(_SAME_AXES.split(), _same_axes),
    "broadcast_in_dim": _broadcast,
    "concatenate": _joining,
    "dot_general": _product,
    "dynamic_slice": _dynamic,
    "dynamic_update_slice": _dynamic,
    "pad": _pad,
    "reduce_and": _reduction(lax.bitwise_and),
    "reduce_max": _reduction(lax.max),
    "reduce_min": _reduction(lax.min),
    "reduce_or": _reduction(lax.bitwise_or),
    "reduce_prod": _reduction(lax.mul),
    "reduce_sum": _reduction(lax.add),
    "reshape": _reshape,
    "slice": _slice,
    "stack": _joining,
    "tile": _tile,
    "transpose": _transpose,
}
