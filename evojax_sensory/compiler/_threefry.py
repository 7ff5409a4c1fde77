"""JAX's default random numbers, bit for bit, with each draw in one kernel.

On a CPU, JAX draws in a loop of a dozen kernels. Those are half of what a small task compiles, and of what it runs.
"""

import math

import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, UInt32

_ROTATIONS = (13, 15, 26, 6), (17, 29, 16, 24)
_PARITY = 0x1BD11BDA

Words = UInt32[Array, "*shape"]


def bits(keys: UInt32[Array, "*keys 2"], shape: tuple[int, ...]) -> UInt32[Array, "*keys draws"]:
    first, second = _hashed(keys, lax.iota(jnp.uint32, math.prod(shape)))
    return first ^ second


def split(keys: UInt32[Array, "*keys 2"], shape: tuple[int, ...]) -> UInt32[Array, "*keys words"]:
    words = lax.iota(jnp.uint32, 2 * math.prod(shape))
    return jnp.where(words & 1 == 0, *_hashed(keys, words >> 1))


def fold_in(keys: UInt32[Array, "*keys 2"], messages: UInt32[Array, "*keys"]) -> UInt32[Array, "*keys 2"]:
    return jnp.where(lax.iota(jnp.uint32, 2) == 0, *_hashed(keys, messages[..., None]))


def _hashed(keys: UInt32[Array, "*keys 2"], counters: UInt32[Array, "*keys n"]) -> tuple[Array, Array]:
    return hashed_words(*jnp.broadcast_arrays(keys[..., :1], keys[..., 1:], counters))


def hashed_words(one: Words, other: Words, counters: Words) -> tuple[Words, Words]:
    """Threefry-2x32 with 20 rounds (Salmon and others, 2011), for a key's two words and a counter's second."""
    schedule = one, other, one ^ other ^ _PARITY
    first, second = one, other + counters
    for block in range(1, 6):  # in `lax`, which is traced several times as fast as the operators are
        for places in _ROTATIONS[1 - block % 2]:
            first = lax.add(first, second)
            left = lax.shift_left(second, np.uint32(places))
            right = lax.shift_right_logical(second, np.uint32(32 - places))
            second = lax.bitwise_xor(first, lax.bitwise_or(left, right))
        first = lax.add(first, schedule[block % 3])
        second = lax.add(lax.add(second, schedule[(block + 1) % 3]), np.uint32(block))
    return first, second
