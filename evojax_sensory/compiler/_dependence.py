"""Finds which values of one individual's jaxpr differ between individuals.

As under `jax.vmap`, such a value is called *mapped*. Any other value is *shared*, and is computed once for everyone.
An argument named `mapped` has one flag for each input of a jaxpr, or for each operand of an equation.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from jax.extend import core

from . import _jaxprs
from ._jaxprs import Equation, Jaxpr, Variable

_ASSUMED_WHILE_STEPS = 32  # the true number is not known until the loop runs


class MappedEquation(NamedTuple):
    """An equation with at least one mapped operand."""

    equation: Equation
    mapped: list[bool]  # for each operand
    times: int  # how often it runs, given the loops around it


def mapped_equations(jaxpr: Jaxpr) -> Iterator[MappedEquation]:
    """Every equation that depends on an input of `jaxpr`. A call, a loop or a cond is followed by those inside it."""
    return _mapped_equations(jaxpr, [True] * len(jaxpr.in_avals), times=1)


def largest_mapped_array(jaxpr: Jaxpr) -> int:
    """The size of the largest array that is computed from the inputs of `jaxpr`, and at least 1."""
    sizes = [_jaxprs.largest_result(equation) for equation, _, _ in mapped_equations(jaxpr)]
    return max([1, *sizes])


def mapped_results(equation: Equation, mapped: Sequence[bool]) -> list[bool]:
    """Which results are mapped, of an equation that has at least one mapped operand."""
    body = _jaxprs.called(equation)
    if body is not None:
        return _mapped_outputs(body, mapped)

    name = equation.primitive.name
    params = equation.params
    if name == "scan":
        return _mapped_scan_results(params, mapped)
    if name == "while":
        return _mapped_while_carry(params, mapped)
    if name == "cond":
        return _mapped_cond_results(equation, mapped)
    return [True] * len(equation.outvars)


def _mapped_equations(jaxpr: Jaxpr, mapped: Sequence[bool], times: int) -> Iterator[MappedEquation]:
    jaxpr = _jaxprs.open_jaxpr(jaxpr)
    mapped_variables = _mapped_variables(jaxpr, mapped)
    for equation in jaxpr.eqns:
        mapped_operands = _are_among(equation.invars, mapped_variables)
        if any(mapped_operands):
            yield MappedEquation(equation, mapped_operands, times)
            yield from _mapped_equations_inside(equation, mapped_operands, times)


def _mapped_equations_inside(equation: Equation, mapped: list[bool], times: int) -> Iterator[MappedEquation]:
    name = equation.primitive.name
    params = equation.params
    body = _jaxprs.called(equation)
    if body is not None:
        yield from _mapped_equations(body, mapped, times)
    elif name == "scan":
        mapped_inputs = _mapped_scan_inputs(params, mapped)
        yield from _mapped_equations(params["jaxpr"], mapped_inputs, times * params["length"])
    elif name == "while":
        parts = _jaxprs.while_parts(params)
        mapped_inputs = mapped[parts.body_constants] + _mapped_while_carry(params, mapped)
        yield from _mapped_equations(params["body_jaxpr"], mapped_inputs, times * _ASSUMED_WHILE_STEPS)
    elif name == "cond":
        _index_is_mapped, *mapped_inputs = mapped
        for branch in params["branches"]:
            yield from _mapped_equations(branch, mapped_inputs, times)


def _mapped_variables(jaxpr: Jaxpr, mapped: Sequence[bool]) -> set[Variable]:
    """All the variables of an open jaxpr that depend on its mapped inputs."""
    found = _flagged(jaxpr.invars, mapped)
    for equation in jaxpr.eqns:
        mapped_operands = _are_among(equation.invars, found)
        if any(mapped_operands):
            found |= _flagged(equation.outvars, mapped_results(equation, mapped_operands))
    return found


def _mapped_outputs(jaxpr: Jaxpr, mapped: Sequence[bool]) -> list[bool]:
    jaxpr = _jaxprs.open_jaxpr(jaxpr)
    return _are_among(jaxpr.outvars, _mapped_variables(jaxpr, mapped))


def _mapped_cond_results(equation: Equation, mapped: Sequence[bool]) -> list[bool]:
    index_is_mapped, *mapped_inputs = mapped
    if index_is_mapped:  # individuals take different branches
        return [True] * len(equation.outvars)
    by_branch = [_mapped_outputs(branch, mapped_inputs) for branch in equation.params["branches"]]
    return [any(flags) for flags in zip(*by_branch, strict=True)]


def _mapped_scan_results(params: dict[str, Any], mapped: Sequence[bool]) -> list[bool]:
    mapped_inputs = _mapped_scan_inputs(params, mapped)
    mapped_carry = mapped_inputs[_jaxprs.scan_parts(params).carry]
    mapped_ys = _mapped_outputs(params["jaxpr"], mapped_inputs)[len(mapped_carry) :]
    return mapped_carry + mapped_ys


def _mapped_scan_inputs(params: dict[str, Any], mapped: Sequence[bool]) -> list[bool]:
    """Which inputs of a scan's body are mapped at any step."""
    parts = _jaxprs.scan_parts(params)
    constants = mapped[parts.constants]
    xs = mapped[parts.xs]
    carry = _carry_fixed_point(params["jaxpr"], constants, mapped[parts.carry], xs)
    return [*constants, *carry, *xs]


def _mapped_while_carry(params: dict[str, Any], mapped: Sequence[bool]) -> list[bool]:
    """Which parts of a while loop's carry are mapped at any step."""
    parts = _jaxprs.while_parts(params)
    carry = _carry_fixed_point(params["body_jaxpr"], mapped[parts.body_constants], mapped[parts.carry])
    (condition_is_mapped,) = _mapped_outputs(params["cond_jaxpr"], [*mapped[parts.cond_constants], *carry])
    if condition_is_mapped:  # individuals stop at different times
        return [True] * len(carry)
    return carry


def _carry_fixed_point(
    body: Jaxpr, constants: Sequence[bool], initial_carry: Sequence[bool], xs: Sequence[bool] = ()
) -> list[bool]:
    """A carry that starts out shared may become mapped at any step, so take steps until no more of it does."""
    carry = list(initial_carry)
    while True:
        next_carry = _mapped_outputs(body, [*constants, *carry, *xs])[: len(carry)]
        merged = [before or after for before, after in zip(carry, next_carry, strict=True)]
        if merged == carry:
            return carry
        carry = merged


def _flagged(variables: Sequence[Variable], flags: Sequence[bool]) -> set[Variable]:
    return {variable for variable, flag in zip(variables, flags, strict=True) if flag}


def _are_among(variables: Sequence[Variable], found: set[Variable]) -> list[bool]:
    # A literal cannot be hashed, and is never mapped.
    return [not isinstance(variable, core.Literal) and variable in found for variable in variables]
