"""Keeps clear of a fault in XLA: before JAX 0.12.2, arctangents are wrong in vectors of 512 bits.

It is met only by an `atan2` whose second operand XLA finds to be 1, as it is in every `atan` and in some complex logs.
"""

import jax
import jax.numpy as jnp
from jax import lax
from jax.extend import core
from jaxtyping import Array, Float

from .. import _jaxprs
from .._jaxprs import Equation, Jaxpr

PRIMITIVES = ("atan", "atan2")

_FIXED_IN = (0, 12, 2)


def is_faulty() -> bool:
    return bool(jax.__version_info__ < _FIXED_IN)


def sound_arctangent(y: Float[Array, "*#shape"], x: Float[Array, "*#shape"] | None = None) -> Float[Array, "*shape"]:
    """`atan2(y, x)`, or `atan(y)`. The second operand is never a constant: it is NaN where the result would be."""
    denominator = 1 if x is None else x
    not_a_constant = jnp.where(jnp.isnan(y), y, denominator)
    return lax.atan2(y, not_a_constant)


def may_meet_the_fault(program: Jaxpr) -> bool:
    """Whether a program has complex numbers, or an arctangent that `sound_arctangent` has not replaced."""
    if not is_faulty():
        return False
    return any(_is_at_risk(equation) for equation in _jaxprs.open_jaxpr(program).eqns)


def _is_at_risk(equation: Equation) -> bool:
    if equation.params.get("name") == sound_arctangent.__name__:
        return False
    if equation.primitive.name in PRIMITIVES:
        return True
    dtypes = [getattr(result.aval, "dtype", None) for result in equation.outvars]  # a token has no dtype
    if jnp.complex64 in dtypes or jnp.complex128 in dtypes:
        return True
    return any(may_meet_the_fault(inner) for inner in core.jaxprs_in_params(equation.params))
