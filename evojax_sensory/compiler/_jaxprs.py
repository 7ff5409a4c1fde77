"""Reading and interpreting jaxprs, in the same way on every version of JAX that we support."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from jax.extend import core

# JAX's own classes for these change between its versions, and the plain path must import this file on any of them.
Equation = Any
Jaxpr = Any  # open or closed
Variable = Any  # or a literal
Aval = Any  # an abstract value: the shape and the dtype of a variable
Value = TypeVar("Value")

LOOPS = ("scan", "while")

# For each primitive that holds jaxprs of its own, the names of the parameters that hold them.
_CALL_BODIES = {
    "jit": "jaxpr",
    "closed_call": "call_jaxpr",
    "custom_jvp_call": "call_jaxpr",
    "custom_vjp_call": "call_jaxpr",
    "remat2": "jaxpr",
}
_CONTROL_FLOW_BODIES = {
    "scan": ("jaxpr",),
    "while": ("cond_jaxpr", "body_jaxpr"),
    "cond": ("branches",),
}


def open_jaxpr(jaxpr: Jaxpr) -> Jaxpr:
    """The open jaxpr within a closed one. One that is already open is returned as it is."""
    return getattr(jaxpr, "jaxpr", jaxpr)


def constants_of(jaxpr: Jaxpr) -> Sequence[Any]:
    """The constants of a closed jaxpr. An open jaxpr has none."""
    return getattr(jaxpr, "consts", ())


def called(equation: Equation) -> Jaxpr | None:
    """The body of an equation that only calls another function, or None for any other equation."""
    name = equation.primitive.name
    if name not in _CALL_BODIES:
        return None
    return equation.params[_CALL_BODIES[name]]


def body_parameters(equation: Equation) -> tuple[str, ...]:
    """The names of the parameters that hold the jaxprs of a call, a loop or a cond. Other equations have none."""
    name = equation.primitive.name
    if name in _CALL_BODIES:
        return (_CALL_BODIES[name],)
    return _CONTROL_FLOW_BODIES.get(name, ())


def calls_python(jaxpr: Jaxpr) -> bool:
    """Whether a jaxpr gets values from a callback, at any depth. `equinox.error_if` does."""
    return _uses_any(jaxpr, ("pure_callback", "io_callback"))


def has_loop(jaxpr: Jaxpr) -> bool:
    """Whether a jaxpr has a scan or a while loop, at any depth."""
    return _uses_any(jaxpr, LOOPS)


def _uses_any(jaxpr: Jaxpr, primitives: tuple[str, ...]) -> bool:
    jaxpr = open_jaxpr(jaxpr)
    if any(equation.primitive.name in primitives for equation in jaxpr.eqns):
        return True
    return any(_uses_any(inner, primitives) for inner in core.subjaxprs(jaxpr))


def count_equations(jaxpr: Jaxpr) -> int:
    """How many equations a jaxpr has, at any depth."""
    jaxpr = open_jaxpr(jaxpr)
    return len(jaxpr.eqns) + sum(count_equations(inner) for inner in core.subjaxprs(jaxpr))


def largest_result(equation: Equation) -> int:
    """The number of elements in the largest result of an equation."""
    shapes = [getattr(variable.aval, "shape", ()) for variable in equation.outvars]  # a token has no shape
    return max((int(math.prod(shape)) for shape in shapes), default=0)


def summed_terms(product: Equation) -> int:
    """How many terms a `dot_general` adds up for each element of its result."""
    (left_contracting, _), _ = product.params["dimension_numbers"]
    left_shape = product.invars[0].aval.shape
    return math.prod(int(left_shape[axis]) for axis in left_contracting)


class ScanParts(NamedTuple):
    """Where the parts of a scan's operands lie: first its constants, then its carry, then the `xs` it scans over."""

    constants_end: int
    carry_end: int

    @property
    def constants(self) -> slice:
        return slice(0, self.constants_end)

    @property
    def carry(self) -> slice:
        return slice(self.constants_end, self.carry_end)

    @property
    def xs(self) -> slice:
        return slice(self.carry_end, None)


def scan_parts(params: dict[str, Any]) -> ScanParts:
    if "num_consts" in params:  # JAX 0.10
        num_constants = params["num_consts"]
        num_carry = params["num_carry"]
    else:
        constants, carry, *_ = params["ft_in"].unpack()
        num_constants = len(list(constants))
        num_carry = len(list(carry))
    return ScanParts(constants_end=num_constants, carry_end=num_constants + num_carry)


class WhileParts(NamedTuple):
    """Where the parts of a while loop's operands lie."""

    cond_constants: slice
    body_constants: slice
    carry: slice


def while_parts(params: dict[str, Any]) -> WhileParts:
    cond_end = params["cond_nconsts"]
    body_end = cond_end + params["body_nconsts"]
    return WhileParts(
        cond_constants=slice(0, cond_end),
        body_constants=slice(cond_end, body_end),
        carry=slice(body_end, None),
    )


def bind(equation: Equation, *operands: Any, **changed: Any) -> list[Any]:
    """Apply an equation's primitive to new operands, with any `changed` parameters in place of its own."""
    primitive = equation.primitive
    params = primitive.get_bind_params(equation.params | changed)
    result = primitive.bind(*operands, **params)
    return list(result) if primitive.multiple_results else [result]


def evaluated(jaxpr: Jaxpr, inputs: Sequence[Any], constants: Sequence[Any]) -> list[Any]:
    """The results of a closed jaxpr, with these constants in place of its own."""

    def apply(equation: Equation, operands: list[Any]) -> list[Any]:
        return bind(equation, *operands)

    return interpret(jaxpr, inputs, apply, of_constant=lambda constant, _: constant, constants=constants)


def interpret(
    jaxpr: Jaxpr,
    inputs: Sequence[Value],
    apply: Callable[[Equation, list[Value]], Sequence[Value]],
    of_constant: Callable[[Any, Aval], Value],
    constants: Sequence[Any] | None = None,
) -> list[Value]:
    """Evaluate a jaxpr on values of any kind, and return the values of its outputs.

    Args:
        jaxpr: an open or a closed jaxpr.
        inputs: a value for each of its inputs.
        apply: gives the results of one equation from its operands.
        of_constant: makes a value from a constant or a literal, and its abstract type.
        constants: are used in place of the jaxpr's own, if given.
    """
    if constants is None:
        constants = constants_of(jaxpr)
    jaxpr = open_jaxpr(jaxpr)

    environment = dict(zip(jaxpr.invars, inputs, strict=True))
    for variable, constant in zip(jaxpr.constvars, constants, strict=True):
        environment[variable] = of_constant(constant, variable.aval)

    def read(variable: Variable) -> Value:
        if isinstance(variable, core.Literal):
            return of_constant(variable.val, variable.aval)
        return environment[variable]

    for equation in jaxpr.eqns:
        operands = [read(variable) for variable in equation.invars]
        with equation.ctx.manager:
            results = apply(equation, operands)
        environment.update(zip(equation.outvars, results, strict=True))
    return [read(variable) for variable in jaxpr.outvars]
