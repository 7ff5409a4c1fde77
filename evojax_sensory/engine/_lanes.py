"""Evaluates one individual's jaxpr for a whole tile of individuals, held on the last axis."""

import functools
from collections.abc import Sequence
from typing import Any

import jax.numpy as jnp
from jax import Array, lax
from jax.extend import core

from . import _jaxprs
from ._jaxprs import Equation, Jaxpr
from ._lane_rules import Value, apply_rule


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
        return [Value(array, True) for array in apply_rule(equation, operands, width)]
    flags = _jaxprs.mapped_results(equation, mapped)
    return _values(control(equation.params, operands, flags, width), flags)


def _values(arrays: Sequence[Any], mapped: Sequence[bool]) -> list[Value]:
    return [Value(*pair) for pair in zip(arrays, mapped, strict=True)]


def _arrays(values: Sequence[Value], mapped: Sequence[bool], width: int) -> list[Array]:
    """The arrays of `values`, with lanes added where they are wanted and not yet there."""
    return [value.in_lanes(width) if flag else value.array for value, flag in zip(values, mapped, strict=True)]


def _scan(params: dict[str, Any], operands: list[Value], mapped: list[bool], width: int) -> list[Array]:
    loop = _jaxprs.scan_parts(params)
    constants, start, series = (operands[: loop.constants_end], operands[slice(*loop)], operands[loop.carry_end :])
    carried = mapped[: len(start)]

    def step(carry: list[Array], now: list[Array]) -> tuple[list[Array], list[Array]]:
        inputs = constants + _values(carry, carried) + _values(now, [each.mapped for each in series])
        results = _arrays(evaluate_in_lanes(params["jaxpr"], inputs, width), mapped, width)
        return results[: len(start)], results[len(start) :]

    carry, stacked = lax.scan(
        step,
        _arrays(start, carried, width),
        [each.array for each in series],
        length=params["length"],
        reverse=params["reverse"],
    )
    return carry + stacked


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
