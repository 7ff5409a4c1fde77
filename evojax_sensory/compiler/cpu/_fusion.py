"""Stops XLA from fusing operations where that would make them slower."""

from collections.abc import Callable

import jax
from jax import Array
from jax.experimental.xla_metadata import set_xla_metadata

from .. import _jaxprs
from .._jaxprs import Equation


def as_one_kernel(function: Callable[..., Array], *arrays: Array) -> Array:
    """Apply a function so that XLA fuses nothing into it or out of it.

    Left to fuse freely, XLA recomputes the layer before inside every term of a sum, at up to 100 times the cost.
    It ignores optimization barriers in JAX 0.10, but never fuses across a call that it may not inline.
    """

    def one_kernel(*operands: Array) -> Array:  # `is_one_kernel` knows it by this name
        return function(*operands)

    result = jax.jit(one_kernel)(*arrays)
    not_inlined: Array = set_xla_metadata(result, inlineable="false")
    return not_inlined


def is_one_kernel(equation: Equation) -> bool:
    """Whether an equation is a call that `as_one_kernel` made."""
    return bool(equation.params.get("name") == "one_kernel")


def joined(equation: Equation, *pieces: Array) -> Array:
    """Apply a `concatenate` or a `stack` as a kernel of its own.

    Whatever XLA fuses into a concatenation is computed one number at a time.
    """

    def join(*operands: Array) -> Array:
        results: list[Array] = _jaxprs.bind(equation, *operands)
        return results[0]

    return as_one_kernel(join, *pieces)
