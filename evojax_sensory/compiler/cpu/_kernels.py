"""Gives a finished program quicker kernels for the operations that XLA's CPU back end does slowly."""

import functools
import math
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import jax.random as jr
from jax import Array, lax
from jax.experimental.xla_metadata import set_xla_metadata
from jax.extend import core
from jaxtyping import PyTree

from .. import _jaxprs, _threefry
from .._jaxprs import Equation
from . import _elementary

_ELEMENTARY = {
    "logistic": _elementary.logistic,
    "tanh": _elementary.tanh,
    "sin": _elementary.sine,
    "cos": _elementary.cosine,
}
_FEWEST_VALUES, _FEWEST_JOINED = 64, 1024  # fewer would not repay their longer compilation


def as_one_kernel(function: Callable[..., Array], *arrays: Array) -> Array:
    """Apply a function so that XLA fuses nothing into it or out of it.

    Left to fuse freely, XLA recomputes the layer before inside every term of a sum, at up to 100 times the cost.
    It ignores optimization barriers in JAX 0.10, but never fuses across a call that it may not inline.
    """

    def one_kernel(*operands: Array) -> Array:
        return function(*operands)

    result: Array = set_xla_metadata(jax.jit(one_kernel)(*arrays), inlineable="false")
    return result


def joined(concatenation: Equation, *pieces: Array) -> Array:
    """Whatever XLA fuses into a concatenation is computed one number at a time, so nothing may be."""
    return as_one_kernel(lambda *operands: _jaxprs.bind(concatenation, *operands)[0], *pieces)


def with_quick_kernels(function: Callable[..., PyTree]) -> Callable[..., PyTree]:
    """The same function, to rounding, and with the same random numbers. Take any derivatives inside it."""

    def quick(*arguments: PyTree) -> PyTree:
        jaxpr, result = jax.make_jaxpr(function, return_shape=True)(*arguments)
        arrays = core.jaxpr_as_fun(_jaxprs.substituted(jaxpr, _stand_in, sparing="one_kernel"))(
            *jax.tree.leaves(arguments)
        )
        return jax.tree.unflatten(jax.tree.structure(result), arrays)

    return quick


def _stand_in(equation: Equation) -> Callable[..., Array] | None:
    name, params = equation.primitive.name, equation.params
    if name in _ELEMENTARY:
        values = equation.outvars[0].aval
        is_usual = values.dtype == jnp.float32 and params.get("accuracy") is None
        if is_usual and math.prod(values.shape) >= _FEWEST_VALUES:
            return _ELEMENTARY[name] if name in ("logistic", "tanh") else _alone(_ELEMENTARY[name])
    if name == "erf_inv" and equation.outvars[0].aval.size >= _FEWEST_VALUES:
        return _flat_erf_inv
    if name in ("concatenate", "stack") and equation.outvars[0].aval.size >= _FEWEST_JOINED:
        return functools.partial(joined, equation)
    if name in ("random_bits", "random_split", "random_fold_in"):
        is_threefry = str(equation.invars[0].aval.dtype) == "key<fry>" and jax.config.jax_threefry_partitionable  # type: ignore[attr-defined]
        if is_threefry and params.get("bit_width", 32) == 32 and math.prod(params.get("shape", ())) < 2**31:
            return _draw(name, tuple(params.get("shape", ())))
    return None


def _flat_erf_inv(values: Array) -> Array:
    """Only the last axis is vectorised, and that of a normal draw is often short."""
    return as_one_kernel(lax.erf_inv, values.ravel()).reshape(values.shape)


@functools.cache
def _alone(function: Callable[..., Array]) -> Callable[..., Array]:
    return functools.partial(as_one_kernel, function)


@functools.lru_cache(1024)  # the same function again is not traced again
def _draw(name: str, shape: tuple[int, ...]) -> Callable[..., Any]:
    def bits(keys: Array) -> Array:
        return as_one_kernel(lambda words: _threefry.bits(words, shape), jr.key_data(keys)).reshape(keys.shape + shape)

    def split(keys: Array) -> Any:
        words = as_one_kernel(lambda words: _threefry.split(words, shape), jr.key_data(keys))
        return jr.wrap_key_data(words.reshape(*keys.shape, *shape, 2), impl="threefry2x32")

    def fold_in(keys: Array, messages: Array) -> Any:
        return jr.wrap_key_data(as_one_kernel(_threefry.fold_in, jr.key_data(keys), messages), impl="threefry2x32")

    draws: dict[str, Callable[..., Any]] = {"random_bits": bits, "random_split": split, "random_fold_in": fold_in}
    return draws[name]
