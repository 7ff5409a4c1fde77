"""Gives a finished program quicker kernels for the operations that XLA's CPU back end does slowly.

A function that replaces an equation is called its *stand-in*.
"""

import functools
from collections.abc import Callable

import jax
import jax.numpy as jnp
from jax import lax
from jax.extend import core
from jaxtyping import Array, Float, PyTree

from .. import _jaxprs
from .._jaxprs import Equation, Jaxpr
from . import _arctangent, _elementary, _random
from ._fusion import as_one_kernel, is_one_kernel, joined

StandIn = Callable[..., Array]

# On arrays with fewer elements than these, a stand-in would not repay its longer compilation.
_MIN_ELEMENTWISE_SIZE = 64
_MIN_JOINED_SIZE = 1024

_ELEMENTARY: dict[str, StandIn] = {
    "logistic": _elementary.logistic,
    "tanh": _elementary.tanh,
    "sin": functools.partial(as_one_kernel, _elementary.sine),
    "cos": functools.partial(as_one_kernel, _elementary.cosine),
}


def with_quick_kernels(function: Callable[..., PyTree]) -> Callable[..., PyTree]:
    """Return the same function, to rounding, and with the same random numbers.

    Take any derivatives inside `function`. The stand-ins work on the bits of floats, and so cannot be differentiated.
    """

    def quick(*arguments: PyTree) -> PyTree:
        jaxpr, result_shapes = jax.make_jaxpr(function, return_shape=True)(*arguments)
        evaluate = core.jaxpr_as_fun(_with_stand_ins(jaxpr))
        results = evaluate(*jax.tree.leaves(arguments))
        return jax.tree.unflatten(jax.tree.structure(result_shapes), results)

    return quick


def _stand_in_for(equation: Equation) -> StandIn | None:
    """The function that replaces an equation, or None if XLA's own kernel is to be kept."""
    name = equation.primitive.name
    if name in _ELEMENTARY:
        result = equation.outvars[0].aval
        has_default_accuracy = equation.params.get("accuracy") is None
        if result.dtype == jnp.float32 and has_default_accuracy and result.size >= _MIN_ELEMENTWISE_SIZE:
            return _ELEMENTARY[name]
    elif name in _arctangent.PRIMITIVES:
        if _arctangent.is_faulty() and jnp.issubdtype(equation.outvars[0].aval.dtype, jnp.floating):
            return _arctangent.sound_arctangent
    elif name == "erf_inv":
        if _jaxprs.largest_result(equation) >= _MIN_ELEMENTWISE_SIZE:
            return _flat_erf_inv
    elif name in ("concatenate", "stack"):
        if _jaxprs.largest_result(equation) >= _MIN_JOINED_SIZE:
            return functools.partial(joined, equation)
    elif name in _random.PRIMITIVES:
        return _random.stand_in_for(equation)
    return None


def _flat_erf_inv(values: Float[Array, "*shape"]) -> Float[Array, "*shape"]:
    """Normal draws spend their time here. XLA vectorises only the last axis, and theirs is often short."""
    flat = as_one_kernel(lax.erf_inv, values.ravel())
    return flat.reshape(values.shape)


def _with_stand_ins(program: Jaxpr) -> Jaxpr:
    """Make each equation that has a stand-in call that instead, also inside calls, loops and conds."""

    @functools.cache  # so that a function with several callers is still lowered once
    def rewrite_jaxpr(jaxpr: Jaxpr) -> Jaxpr:
        if isinstance(jaxpr, tuple):  # the branches of a cond
            return tuple(rewrite_jaxpr(branch) for branch in jaxpr)
        open_jaxpr = _jaxprs.open_jaxpr(jaxpr)
        if open_jaxpr is not jaxpr:
            return jaxpr.replace(jaxpr=rewrite_jaxpr(open_jaxpr))
        return jaxpr.replace(eqns=[rewrite_equation(equation) for equation in jaxpr.eqns])

    def rewrite_equation(equation: Equation) -> Equation:
        if is_one_kernel(equation):  # it is already in its final form
            return equation
        stand_in = _stand_in_for(equation)
        if stand_in is not None:
            return _as_call_to(stand_in, equation)
        bodies = {name: rewrite_jaxpr(equation.params[name]) for name in _jaxprs.body_parameters(equation)}
        if bodies:
            return equation.replace(params=equation.params | bodies)
        return equation

    return rewrite_jaxpr(program)


def _as_call_to(stand_in: StandIn, equation: Equation) -> Equation:
    """Make an equation with the same operands and results, which calls `stand_in`."""
    operand_types = [variable.aval for variable in equation.invars]
    with equation.ctx.manager:
        (call,) = jax.make_jaxpr(jax.jit(stand_in))(*operand_types).eqns
    return equation.replace(primitive=call.primitive, params=call.params)
