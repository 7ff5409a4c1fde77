"""Evaluates one individual's jaxpr for a whole tile of individuals, held on the last axis."""

import functools
from collections.abc import Sequence
from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.extend import core

from .. import _jaxprs
from .._jaxprs import Equation, Jaxpr
from ._lane_rules import apply_rule
from ._lane_values import Order, Value, as_seen, as_stored

_SHORT_STEP = 64  # equations


class _Orders(eqx.Module):
    of_carry: tuple[Order, ...] = eqx.field(static=True)


def evaluate_in_lanes(
    jaxpr: Jaxpr, inputs: Sequence[Value], width: int, constants: Sequence[Any] | None = None
) -> list[Value]:
    """The outputs of `jaxpr`. Whatever depends on no mapped input is computed once, without lanes."""
    jaxpr, own_constants = _jaxprs.opened(jaxpr)
    constants = own_constants if constants is None else constants
    known = {name: Value(array, False) for name, array in zip(jaxpr.constvars, constants, strict=True)}
    known.update(zip(jaxpr.invars, inputs, strict=True))

    def read(variable: Any) -> Value:
        return Value(variable.val, False) if isinstance(variable, core.Literal) else known[variable]

    for equation in jaxpr.eqns:
        with equation.ctx.manager:
            results = _evaluate(equation, [read(variable) for variable in equation.invars], width)
        known.update(zip(equation.outvars, results, strict=True))
    return [read(variable) for variable in jaxpr.outvars]


def _evaluate(equation: Equation, operands: list[Value], width: int) -> list[Value]:
    mapped = [operand.mapped for operand in operands]
    if not any(mapped):
        return [Value(array, False) for array in _jaxprs.bind(equation, *(each.array for each in operands))]
    if (body := _jaxprs.called(equation)) is not None:
        return evaluate_in_lanes(body, operands, width)
    control = _CONTROL_FLOW.get(equation.primitive.name)
    # A cond that picks a branch by platform must stay a cond: only one of its branches can be lowered.
    if control is None or "branches_platforms" in equation.params:
        return apply_rule(equation, operands, width)
    flags = _jaxprs.mapped_results(equation, mapped)
    return _values(control(equation.params, operands, flags, width), flags)


def _values(arrays: Sequence[Any], mapped: Sequence[bool]) -> list[Value]:
    return [Value(*pair) for pair in zip(arrays, mapped, strict=True)]


def _arrays(values: Sequence[Value], mapped: Sequence[bool], width: int) -> list[Array]:
    """The arrays of `values`, with lanes added where they are wanted and not yet there."""
    return [value.in_lanes(width) if flag else value.array for value, flag in zip(values, mapped, strict=True)]


def _scan(params: dict[str, Any], operands: list[Value], mapped: list[bool], width: int) -> list[Array]:
    loop = _jaxprs.scan_parts(params)
    constants = operands[: loop.constants_end]
    start = operands[slice(*loop)]
    series = operands[loop.carry_end :]
    carried = mapped[: len(start)]

    def advance(stored: list[Array], now: Sequence[Array], orders: Sequence[Order]) -> list[Value]:
        carry = map(Value, map(as_seen, stored, orders), carried, orders)
        inputs = [*constants, *carry, *_values(now, [each.mapped for each in series])]
        return evaluate_in_lanes(params["jaxpr"], inputs, width)

    def orders_after(stored: list[Array], now: Sequence[Array]) -> _Orders:
        return _Orders(tuple(each.order for each in advance(stored, now, unordered)[: len(start)]))

    # The carry is kept in the order that a step leaves it in. Only a step without loops of its own is tried for that.
    first, steps = _arrays(start, carried, width), [each.array for each in series]
    orders = unordered = (None,) * len(start)
    if any(jnp.ndim(array) > 2 for array in first) and not _jaxprs.has_loop(params["jaxpr"]):
        shapes = [jax.ShapeDtypeStruct(each.shape[1:], each.dtype) for each in steps]
        orders = jax.eval_shape(orders_after, first, shapes).of_carry

    def step(stored: list[Array], now: list[Array]) -> tuple[list[Array], list[Array]]:
        arrays = _arrays(advance(stored, now, orders), mapped, width)
        return list(map(as_stored, arrays, orders)), arrays[len(start) :]

    unroll = _steps_at_once(params, leaves_a_trace=any(mapped[len(start) :]))
    stored, stacked = lax.scan(
        step, list(map(as_stored, first, orders)), steps, params["length"], params["reverse"], unroll
    )
    return [*map(as_seen, stored, orders), *stacked]


def _steps_at_once(params: dict[str, Any], leaves_a_trace: bool) -> int:
    """Short steps are written out a few at a time, so that running sums and copies of the carry fuse across them."""
    if _jaxprs.has_loop(params["jaxpr"]) or leaves_a_trace or _jaxprs.length(params["jaxpr"]) > _SHORT_STEP:
        return 1
    return next((count for count in (5, 4, 3, 2) if params["length"] % count == 0), 1)


def _while(params: dict[str, Any], operands: list[Value], mapped: list[bool], width: int) -> list[Array]:
    split, end = params["cond_nconsts"], params["cond_nconsts"] + params["body_nconsts"]

    def going(carry: list[Array]) -> Value:
        return evaluate_in_lanes(params["cond_jaxpr"], operands[:split] + _values(carry, mapped), width)[0]

    def step(carry: list[Array]) -> list[Array]:
        results = evaluate_in_lanes(params["body_jaxpr"], operands[split:end] + _values(carry, mapped), width)
        after, active = _arrays(results, mapped, width), going(carry)
        if not active.mapped:
            return after
        return [_pick(active.array, old, new) for old, new in zip(carry, after, strict=True)]

    return lax.while_loop(lambda carry: jnp.any(going(carry).array), step, _arrays(operands[end:], mapped, width))


def _cond(params: dict[str, Any], operands: list[Value], mapped: list[bool], width: int) -> list[Array]:
    index, *inputs = operands

    def take(branch: Jaxpr) -> list[Array]:
        return _arrays(evaluate_in_lanes(branch, inputs, width), mapped, width)

    if index.mapped:
        return [_pick(index.array, *cases) for cases in zip(*map(take, params["branches"]), strict=True)]
    return lax.switch(index.array, [functools.partial(take, branch) for branch in params["branches"]])  # type: ignore[no-any-return]


def _pick(which: Array, *cases: Array) -> Array:
    return lax.select_n(jnp.broadcast_to(which, cases[0].shape), *cases)


_CONTROL_FLOW = {"scan": _scan, "while": _while, "cond": _cond}
