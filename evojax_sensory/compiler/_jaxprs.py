"""Reading jaxprs: their parts, and which of their values differ between individuals."""

import functools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import jax
from jax.extend import core

Equation = Any  # JAX does not type the parameters of its equations
Jaxpr = Any  # open or closed
Value = TypeVar("Value")

_WHILE_STEPS = 32  # assumed, for loops whose length is unknown
_CALL_BODIES = {
    "jit": "jaxpr",
    "closed_call": "call_jaxpr",
    "custom_jvp_call": "call_jaxpr",
    "custom_vjp_call": "call_jaxpr",
    "remat2": "jaxpr",
}
_BODIES = {name: [body] for name, body in _CALL_BODIES.items()} | {
    "scan": ["jaxpr"],
    "while": ["cond_jaxpr", "body_jaxpr"],
    "cond": ["branches"],
}


class Loop(NamedTuple):
    """Where the constants end, and where the carry ends, among the operands of a loop's body."""

    constants_end: int
    carry_end: int


def opened(jaxpr: Jaxpr) -> tuple[Jaxpr, Sequence[Any]]:
    """The equations of a jaxpr and its constants."""
    return getattr(jaxpr, "jaxpr", jaxpr), getattr(jaxpr, "consts", ())


def called(equation: Equation) -> Jaxpr | None:
    """The body of an equation that only calls another function."""
    name = _CALL_BODIES.get(equation.primitive.name)
    return None if name is None else equation.params[name]


def has_loop(jaxpr: Jaxpr) -> bool:
    jaxpr, _ = opened(jaxpr)
    return any(each.primitive.name in ("scan", "while") for each in jaxpr.eqns) or any(
        map(has_loop, core.subjaxprs(jaxpr))
    )


def length(jaxpr: Jaxpr) -> int:
    jaxpr, _ = opened(jaxpr)
    return len(jaxpr.eqns) + sum(map(length, core.subjaxprs(jaxpr)))


def scan_parts(params: dict[str, Any]) -> Loop:
    if "num_consts" in params:  # JAX 0.10
        constants, carried = params["num_consts"], params["num_carry"]
    else:
        constants, carried = (len(list(part)) for part in params["ft_in"].unpack()[:2])
    return Loop(constants, constants + carried)


def summed_terms(product: Equation) -> int:
    """How many terms a matrix product adds up for each element of its result."""
    (axes, _), _ = product.params["dimension_numbers"]
    return math.prod(int(product.invars[0].aval.shape[axis]) for axis in axes)


def bind(equation: Equation, *operands: Any, **changed: Any) -> list[Any]:
    """Apply an equation's primitive to new operands."""
    params = equation.primitive.get_bind_params(equation.params | changed)
    result = equation.primitive.bind(*operands, **params)
    return list(result) if equation.primitive.multiple_results else [result]


def interpret(
    jaxpr: Jaxpr,
    inputs: Sequence[Value],
    apply: Callable[[Equation, list[Value]], Sequence[Value]],
    of_constant: Callable[[Any, Any], Value],
    constants: Sequence[Any] | None = None,
) -> list[Value]:
    """Go through a jaxpr with values of any kind, and give those of its outputs.

    Args:
        apply: gives the results of one equation from its operands.
        of_constant: makes a value from a constant and its abstract type.
        constants: in place of the jaxpr's own.
    """
    jaxpr, own_constants = opened(jaxpr)
    known = dict(zip(jaxpr.invars, inputs, strict=True))
    for variable, constant in zip(jaxpr.constvars, own_constants if constants is None else constants, strict=True):
        known[variable] = of_constant(constant, variable.aval)

    def read(variable: Any) -> Value:
        if isinstance(variable, core.Literal):
            return of_constant(variable.val, variable.aval)
        return known[variable]

    for equation in jaxpr.eqns:
        operands = [read(variable) for variable in equation.invars]
        with equation.ctx.manager:
            results = apply(equation, operands)
        known.update(zip(equation.outvars, results, strict=True))
    return [read(variable) for variable in jaxpr.outvars]


def mapped_variables(jaxpr: Jaxpr, mapped: Sequence[bool]) -> set[Any]:
    """The variables that depend on the inputs marked in `mapped`."""
    jaxpr, _ = opened(jaxpr)
    found = {variable for variable, flag in zip(jaxpr.invars, mapped, strict=True) if flag}
    for equation in jaxpr.eqns:
        flags = among(equation.invars, found)
        if any(flags):
            results = zip(equation.outvars, mapped_results(equation, flags), strict=True)
            found.update(variable for variable, flag in results if flag)
    return found


def among(variables: Sequence[Any], found: set[Any]) -> list[bool]:
    return [not isinstance(variable, core.Literal) and variable in found for variable in variables]


def mapped_outputs(jaxpr: Jaxpr, mapped: Sequence[bool]) -> list[bool]:
    return among(opened(jaxpr)[0].outvars, mapped_variables(jaxpr, mapped))


def mapped_results(equation: Equation, mapped: Sequence[bool]) -> list[bool]:
    """Which results of one equation differ between individuals."""
    name, params = equation.primitive.name, equation.params
    if (body := called(equation)) is not None:
        return mapped_outputs(body, mapped)
    if name == "scan":
        loop, inputs = scan_parts(params), scan_inputs(params, mapped)
        carry = inputs[loop.constants_end : loop.carry_end]
        return carry + mapped_outputs(params["jaxpr"], inputs)[len(carry) :]
    if name == "while":
        return while_inputs(params, mapped)[params["cond_nconsts"] + params["body_nconsts"] :]
    if name == "cond" and not mapped[0]:
        branches = [mapped_outputs(branch, mapped[1:]) for branch in params["branches"]]
        return [any(flags) for flags in zip(*branches, strict=True)]
    return [True] * len(equation.outvars)


def scan_inputs(params: dict[str, Any], mapped: Sequence[bool]) -> list[bool]:
    """The flags of a scan's operands, with each carry marked that becomes mapped at any step."""
    return _settled(params["jaxpr"], scan_parts(params), list(mapped))


def while_inputs(params: dict[str, Any], mapped: Sequence[bool]) -> list[bool]:
    """Likewise for a while loop. If individuals stop at different times, the whole carry is mapped."""
    of_test, of_body = list(mapped[: params["cond_nconsts"]]), list(mapped[params["cond_nconsts"] :])
    loop = Loop(params["body_nconsts"], len(of_body))
    of_body = _settled(params["body_jaxpr"], loop, of_body)
    if mapped_outputs(params["cond_jaxpr"], of_test + of_body[loop.constants_end :])[0]:
        of_body[loop.constants_end :] = [True] * (loop.carry_end - loop.constants_end)
    return of_test + of_body


def _settled(body: Jaxpr, loop: Loop, mapped: list[bool]) -> list[bool]:
    carry = slice(*loop)
    while True:
        after = mapped_outputs(body, mapped)
        merged = [old or new for old, new in zip(mapped[carry], after, strict=False)]
        if merged == mapped[carry]:
            return mapped
        mapped[carry] = merged


def mapped_equations(jaxpr: Jaxpr, mapped: Sequence[bool], times: int) -> Iterator[tuple[Equation, list[bool], int]]:
    """Each equation that differs between individuals, its mapped operands, and how often it runs."""
    variables = mapped_variables(jaxpr, mapped)
    equation: core.JaxprEqn
    for equation in opened(jaxpr)[0].eqns:
        flags = among(equation.invars, variables)
        name = equation.primitive.name
        params = equation.params
        if not any(flags):
            continue
        yield equation, flags, times
        if (body := called(equation)) is not None:
            yield from mapped_equations(body, flags, times)
        elif name == "scan":
            yield from mapped_equations(params["jaxpr"], scan_inputs(params, flags), times * params["length"])
        elif name == "while":
            inputs = while_inputs(params, flags)[params["cond_nconsts"] :]
            yield from mapped_equations(params["body_jaxpr"], inputs, times * _WHILE_STEPS)
        elif name == "cond":
            for branch in params["branches"]:
                yield from mapped_equations(branch, flags[1:], times)


def size(variable: Any) -> int:
    return math.prod(int(length) for length in getattr(variable.aval, "shape", ()))


def largest_mapped_array(jaxpr: Jaxpr) -> int:
    """The size of the largest array that differs between individuals."""
    equations = mapped_equations(jaxpr, [True] * len(jaxpr.in_avals), 1)
    return max([1, *(size(variable) for equation, _, _ in equations for variable in equation.outvars)])


def substituted(jaxpr: Jaxpr, stand_in: Callable[[Equation], Callable[..., Any] | None], sparing: str) -> Jaxpr:
    """A jaxpr in which each equation that has a stand-in calls that instead.

    It looks inside loops, and inside calls of any function but the one named by `sparing`.
    """

    @functools.cache  # so that a function with several callers is still lowered once
    def whole(jaxpr: Jaxpr) -> Jaxpr:
        if isinstance(jaxpr, tuple):
            return tuple(map(whole, jaxpr))
        if (inner := opened(jaxpr)[0]) is not jaxpr:
            return jaxpr.replace(jaxpr=whole(inner))
        return jaxpr.replace(eqns=list(map(one, jaxpr.eqns)))

    def one(equation: Equation) -> Equation:
        if equation.params.get("name") == sparing:
            return equation
        if (function := stand_in(equation)) is not None:
            with equation.ctx.manager:
                (call,) = jax.make_jaxpr(jax.jit(function))(*(each.aval for each in equation.invars)).eqns
            return equation.replace(primitive=call.primitive, params=call.params)
        bodies = {name: whole(equation.params[name]) for name in _BODIES.get(equation.primitive.name, ())}
        return equation.replace(params=equation.params | bodies) if bodies else equation

    return whole(jaxpr)
