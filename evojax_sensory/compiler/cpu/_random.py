"""Stand-ins for JAX's random primitives, which give the same bits from one kernel each."""

import functools
import math
from collections.abc import Callable

import jax
import jax.random as jr
from jaxtyping import Array, Key, UInt32

from .. import _threefry
from .._jaxprs import Equation
from ._fusion import as_one_kernel

PRIMITIVES = ("random_bits", "random_split", "random_fold_in")

_MAX_DRAWS = 2**31  # from here on, the two words of each new key cannot all be counted in 32 bits


def stand_in_for(equation: Equation) -> Callable[..., Array] | None:
    """The stand-in for one of `PRIMITIVES`, or None if `_threefry` would not give the same bits as JAX."""
    shape = tuple(equation.params.get("shape", ()))
    has_threefry_keys = str(equation.invars[0].aval.dtype) == "key<fry>"
    is_partitionable = jax.config.jax_threefry_partitionable  # type: ignore[attr-defined]
    has_32_bits = equation.params.get("bit_width", 32) == 32
    can_be_counted = math.prod(shape) < _MAX_DRAWS
    if not (has_threefry_keys and is_partitionable and has_32_bits and can_be_counted):
        return None

    if equation.primitive.name == "random_bits":
        return _with_shape(bits, shape)
    if equation.primitive.name == "random_split":
        return _with_shape(split, shape)
    return fold_in


def bits(keys: Key[Array, "*keys"], shape: tuple[int, ...]) -> UInt32[Array, "..."]:
    flat = as_one_kernel(functools.partial(_threefry.bits, shape=shape), jr.key_data(keys))
    return flat.reshape(keys.shape + shape)


def split(keys: Key[Array, "*keys"], shape: tuple[int, ...]) -> Key[Array, "..."]:
    flat = as_one_kernel(functools.partial(_threefry.split, shape=shape), jr.key_data(keys))
    return _as_keys(flat.reshape(*keys.shape, *shape, 2))


def fold_in(keys: Key[Array, "*#keys"], messages: UInt32[Array, "*#keys"]) -> Key[Array, "*keys"]:
    words = as_one_kernel(_threefry.fold_in, jr.key_data(keys), messages)
    return _as_keys(words)


def _as_keys(words: UInt32[Array, "*keys 2"]) -> Key[Array, "*keys"]:
    keys: Array = jr.wrap_key_data(words, impl="threefry2x32")
    return keys


@functools.lru_cache(1024)
def _with_shape(draw: Callable[..., Array], shape: tuple[int, ...]) -> Callable[..., Array]:
    """This is cached because JAX does not trace a function again if it is the very same object."""
    return functools.partial(draw, shape=shape)
