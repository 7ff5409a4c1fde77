"""Keeps clear of a fault in XLA: before JAX 0.12.2, arctangents are wrong in vectors of 512 bits.

It is met only by an `atan2` whose second operand XLA finds to be 1, as it is in every `atan` and in some complex logs.
"""

import jax
import jax.numpy as jnp
from jax import lax
from jax.extend import core
from jaxtyping import Array, Float

from .. import _jaxprs
from .._jaxprs import Jaxpr

_MENDED_IN = (0, 12, 2)


def is_faulty() -> bool:
    return bool(jax.__version_info__ < _MENDED_IN)


def sound_arctangent(y: Float[Array, "*shape"], x: Float[Array, "*#shape"] | None = None) -> Float[Array, "*shape"]:
    """The same values, since a NaN gives NaN either way. But the second operand is never a constant."""
    return lax.atan2(y, jnp.where(jnp.isnan(y), y, 1 if x is None else x))


def may_meet_the_fault(program: Jaxpr) -> bool:
    """Whether a program has complex numbers, or an arctangent that `sound_arctangent` has not replaced."""
    if not is_faulty():
        return False
    for equation in _jaxprs.opened(program)[0].eqns:
        if equation.params.get("name") == sound_arctangent.__name__:
            continue
        dtypes = [getattr(result.aval, "dtype", None) for result in equation.outvars]
        if equation.primitive.name in ("atan", "atan2") or jnp.complex64 in dtypes or jnp.complex128 in dtypes:
            return True
        if any(may_meet_the_fault(inner) for inner in core.jaxprs_in_params(equation.params)):
            return True
    return False
