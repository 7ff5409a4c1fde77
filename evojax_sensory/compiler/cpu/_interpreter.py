"""Evaluates one individual's jaxpr for a whole tile of individuals, who are held on the last axis.

This file follows calls, loops and conds, and leaves every other primitive to `_rules`. Throughout, `width` is the
number of lanes: one for each individual of the tile.
"""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, ArrayLike, Shaped

from .. import _dependence, _jaxprs
from .._jaxprs import Equation, Jaxpr
from ._rules import apply_rule
from ._values import Order, Value, as_seen, as_stored

_MAX_UNROLLED_EQUATIONS = 64  # in one step of a scan
_UNROLL_FACTORS = (5, 4, 3, 2)  # in order of preference


def evaluate_in_lanes(
    jaxpr: Jaxpr, inputs: Sequence[Value], width: int, constants: Sequence[ArrayLike] | None = None
) -> list[Value]:
    """Compute the outputs of `jaxpr`. Whatever depends on no mapped input is computed once, without lanes."""
    return _jaxprs.interpret(
        jaxpr,
        inputs,
        apply=functools.partial(_evaluate_equation, width=width),
        of_constant=lambda constant, _: Value(constant, mapped=False),
        constants=constants,
    )


def _evaluate_equation(equation: Equation, operands: list[Value], width: int) -> list[Value]:
    mapped_operands = [operand.mapped for operand in operands]
    if not any(mapped_operands):
        arrays = [operand.array for operand in operands]
        results = _jaxprs.bind(equation, *arrays)
        return [Value(result, mapped=False) for result in results]

    body = _jaxprs.called(equation)
    if body is not None:
        return evaluate_in_lanes(body, operands, width)

    # A cond that picks its branch by platform must stay as it is, because only one of its branches can be lowered.
    picks_by_platform = "branches_platforms" in equation.params
    if equation.primitive.name in _CONTROL_FLOW and not picks_by_platform:
        control_flow = _CONTROL_FLOW[equation.primitive.name]
        mapped_results = _dependence.mapped_results(equation, mapped_operands)
        results = control_flow(equation.params, operands, mapped_results, width)
        return _to_values(results, mapped_results)

    return apply_rule(equation, operands, width)


class _ScanBody(NamedTuple):
    """The body of a scan, with all that stays the same from step to step."""

    jaxpr: Jaxpr
    constants: list[Value]
    mapped_carry: list[bool]
    mapped_xs: list[bool]
    width: int

    def evaluate(
        self, stored_carry: Sequence[Array], orders: Sequence[Order], x: Sequence[Array]
    ) -> tuple[list[Value], list[Value]]:
        """Take one step from a carry that is stored in these orders. Returns the next carry, as seen, and the `y`."""
        carry = [
            Value(as_seen(array, order), mapped, order)
            for array, mapped, order in zip(stored_carry, self.mapped_carry, orders, strict=True)
        ]
        inputs = [*self.constants, *carry, *_to_values(x, self.mapped_xs)]
        outputs = evaluate_in_lanes(self.jaxpr, inputs, self.width)
        return outputs[: len(carry)], outputs[len(carry) :]


def _scan(params: dict[str, Any], operands: list[Value], mapped_results: list[bool], width: int) -> list[Array]:
    """The carry goes from step to step as stored, so that no step has to move it."""
    parts = _jaxprs.scan_parts(params)
    num_carry = len(operands[parts.carry])
    mapped_carry = mapped_results[:num_carry]
    mapped_ys = mapped_results[num_carry:]
    mapped_xs = [operand.mapped for operand in operands[parts.xs]]
    body = _ScanBody(params["jaxpr"], operands[parts.constants], mapped_carry, mapped_xs, width)

    initial_carry = _to_arrays(operands[parts.carry], mapped_carry, width)
    xs = [jnp.asarray(operand.array) for operand in operands[parts.xs]]
    orders = _best_orders_for_carry(body, initial_carry, xs)

    def step(stored_carry: list[Array], x: list[Array]) -> tuple[list[Array], list[Array]]:
        next_carry, y = body.evaluate(stored_carry, orders, x)
        carry_arrays = _to_arrays(next_carry, mapped_carry, width)
        y_arrays = _to_arrays(y, mapped_ys, width)
        return _all_as_stored(carry_arrays, orders), y_arrays

    final_carry, ys = lax.scan(
        step,
        _all_as_stored(initial_carry, orders),
        xs,
        length=params["length"],
        reverse=params["reverse"],
        unroll=_unroll_factor(body.jaxpr, params["length"], has_mapped_ys=any(mapped_ys)),
    )
    return [*_all_as_seen(final_carry, orders), *ys]


def _best_orders_for_carry(body: _ScanBody, initial_carry: Sequence[Array], xs: Sequence[Array]) -> tuple[Order, ...]:
    """The orders that a step leaves the carry in. They are found by tracing one step, which is then thrown away."""
    no_orders = (None,) * len(initial_carry)
    has_axes_to_reorder = any(jnp.ndim(array) > 2 for array in initial_carry)  # two of its own, and the lanes
    # A body with loops of its own is not traced twice, since each level of nesting would double the tracing.
    if not has_axes_to_reorder or _jaxprs.has_loop(body.jaxpr):
        return no_orders

    def orders_after_a_step(carry: list[Array], x: list[Array]) -> _StaticOrders:
        next_carry, _ = body.evaluate(carry, no_orders, x)
        return _StaticOrders(tuple(value.order for value in next_carry))

    x_shapes = [jax.ShapeDtypeStruct(array.shape[1:], array.dtype) for array in xs]
    traced: _StaticOrders = jax.eval_shape(orders_after_a_step, initial_carry, x_shapes)
    return traced.orders


class _StaticOrders(eqx.Module):
    """Lets orders, which are not arrays, out of `jax.eval_shape`."""

    orders: tuple[Order, ...] = eqx.field(static=True)


def _unroll_factor(body: Jaxpr, length: int, has_mapped_ys: bool) -> int:
    """Short steps are written out a few at a time, so that running sums and copies of the carry fuse across them."""
    if has_mapped_ys or _jaxprs.has_loop(body) or _jaxprs.count_equations(body) > _MAX_UNROLLED_EQUATIONS:
        return 1
    for factor in _UNROLL_FACTORS:
        if length % factor == 0:
            return factor
    return 1


def _while(params: dict[str, Any], operands: list[Value], mapped_carry: list[bool], width: int) -> list[Array]:
    """The loop runs until every individual has finished. Those who finish early keep their carry from then on."""
    parts = _jaxprs.while_parts(params)

    def condition(carry: list[Array]) -> Value:
        inputs = operands[parts.cond_constants] + _to_values(carry, mapped_carry)
        (running,) = evaluate_in_lanes(params["cond_jaxpr"], inputs, width)
        return running

    def anyone_is_running(carry: list[Array]) -> Array:
        return jnp.any(condition(carry).array)

    def step(carry: list[Array]) -> list[Array]:
        inputs = operands[parts.body_constants] + _to_values(carry, mapped_carry)
        outputs = evaluate_in_lanes(params["body_jaxpr"], inputs, width)
        next_carry = _to_arrays(outputs, mapped_carry, width)
        running = condition(carry)
        pairs = zip(carry, next_carry, strict=True)
        if running.mapped:
            return [_select_by_lane(running.in_lanes(width), old, new) for old, new in pairs]
        if jnp.ndim(running.array) > 0:  # individuals finish together, but their trials do not
            return [_select_by_trial(jnp.asarray(running.array), old, new) for old, new in pairs]
        return next_carry

    initial_carry = _to_arrays(operands[parts.carry], mapped_carry, width)
    return lax.while_loop(anyone_is_running, step, initial_carry)


def _cond(params: dict[str, Any], operands: list[Value], mapped_results: list[bool], width: int) -> list[Array]:
    """If individuals may choose different branches, all branches are computed, and each lane selects its own."""
    index, *inputs = operands

    def evaluate_branch(branch: Jaxpr) -> list[Array]:
        outputs = evaluate_in_lanes(branch, inputs, width)
        return _to_arrays(outputs, mapped_results, width)

    if index.mapped:
        by_branch = [evaluate_branch(branch) for branch in params["branches"]]
        return [_select_by_lane(index.in_lanes(width), *cases) for cases in zip(*by_branch, strict=True)]

    branches = [functools.partial(evaluate_branch, branch) for branch in params["branches"]]
    results: list[Array] = lax.switch(index.array, branches)
    return results


_CONTROL_FLOW = {"scan": _scan, "while": _while, "cond": _cond}


def _select_by_lane(
    which: Shaped[Array, "*trials lanes"], *cases: Shaped[Array, "*shape lanes"]
) -> Shaped[Array, "*shape lanes"]:
    """A loop that was vmapped over trials has a condition for each, and those are the first axes of its carry."""
    shape = cases[0].shape
    trial_axes = range(which.ndim - 1)
    lane_axis = len(shape) - 1
    return lax.select_n(lax.broadcast_in_dim(which, shape, (*trial_axes, lane_axis)), *cases)


def _select_by_trial(which: Shaped[Array, "*trials"], *cases: Shaped[Array, "*shape"]) -> Shaped[Array, "*shape"]:
    trial_axes = tuple(range(which.ndim))
    return lax.select_n(lax.broadcast_in_dim(which, cases[0].shape, trial_axes), *cases)


def _to_values(arrays: Sequence[Array], mapped: Sequence[bool]) -> list[Value]:
    return [Value(array, is_mapped) for array, is_mapped in zip(arrays, mapped, strict=True)]


def _to_arrays(values: Sequence[Value], mapped: Sequence[bool], width: int) -> list[Array]:
    """Give lanes to each value that is to be mapped, because all steps or branches must agree on their shapes."""
    pairs = zip(values, mapped, strict=True)
    return [value.in_lanes(width) if is_mapped else jnp.asarray(value.array) for value, is_mapped in pairs]


def _all_as_stored(arrays: Sequence[Array], orders: Sequence[Order]) -> list[Array]:
    return [as_stored(array, order) for array, order in zip(arrays, orders, strict=True)]


def _all_as_seen(arrays: Sequence[Array], orders: Sequence[Order]) -> list[Array]:
    return [as_seen(array, order) for array, order in zip(arrays, orders, strict=True)]
