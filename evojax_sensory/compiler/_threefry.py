"""JAX's default random numbers, bit for bit, written so that each draw can be one kernel.

On a CPU, JAX draws in a loop of a dozen kernels. Those are half of what a small task compiles, and of what it runs.

A key is two 32-bit words. Hashing a counter with a key gives two new words, and all else is made from those.
"""

import math

import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, UInt32

_WORD_BITS = 32
_BLOCKS = 5  # of four rounds each
_ROTATIONS_IN_ODD_BLOCKS = (13, 15, 26, 6)
_ROTATIONS_IN_EVEN_BLOCKS = (17, 29, 16, 24)
_KEY_PARITY = 0x1BD11BDA

Words = UInt32[Array, "*shape"]


def bits(keys: UInt32[Array, "*keys 2"], shape: tuple[int, ...]) -> UInt32[Array, "*keys draws"]:
    """The result of `jax.random.bits` for each key, flattened."""
    counters = lax.iota(jnp.uint32, math.prod(shape))
    first, second = _hashed(keys, counters)
    return first ^ second


def split(keys: UInt32[Array, "*keys 2"], shape: tuple[int, ...]) -> UInt32[Array, "*keys words"]:
    """The words of the keys that `jax.random.split` makes from each key, flattened.

    Each counter is hashed twice, once for each word of its new key, so that no concatenation is needed.
    """
    positions = lax.iota(jnp.uint32, 2 * math.prod(shape))
    is_first_word = (positions & 1) == 0
    counters = positions >> 1
    first, second = _hashed(keys, counters)
    return jnp.where(is_first_word, first, second)


def fold_in(keys: UInt32[Array, "*#keys 2"], messages: UInt32[Array, "*#keys"]) -> UInt32[Array, "*keys 2"]:
    """The words of the key that `jax.random.fold_in` makes from each key and its message."""
    is_first_word = lax.iota(jnp.uint32, 2) == 0
    first, second = _hashed(keys, messages[..., None])
    return jnp.where(is_first_word, first, second)


def _hashed(
    keys: UInt32[Array, "*#keys 2"], counters: UInt32[Array, "*#keys n"]
) -> tuple[UInt32[Array, "*keys n"], UInt32[Array, "*keys n"]]:
    key0, key1, counters = jnp.broadcast_arrays(keys[..., :1], keys[..., 1:], counters)
    return hashed_words(key0, key1, counters)


def hashed_words(key0: Words, key1: Words, counters: Words) -> tuple[Words, Words]:
    """Threefry-2x32 with 20 rounds (Salmon and others, 2011).

    Args:
        key0: the first word of the key.
        key1: the second word of the key.
        counters: the second word of the counter, whose first word is zero.
    """
    key_schedule = (key0, key1, key0 ^ key1 ^ _KEY_PARITY)
    first = key0
    second = key1 + counters

    # The rounds are written in `lax`, which is traced several times as fast as the operators are.
    for block in range(1, _BLOCKS + 1):
        rotations = _ROTATIONS_IN_ODD_BLOCKS if block % 2 == 1 else _ROTATIONS_IN_EVEN_BLOCKS
        for places in rotations:
            first = lax.add(first, second)
            second = lax.bitwise_xor(first, _rotate_left(second, places))
        first = lax.add(first, key_schedule[block % 3])
        second = lax.add(second, key_schedule[(block + 1) % 3])
        second = lax.add(second, np.uint32(block))
    return first, second


def _rotate_left(words: Words, places: int) -> Words:
    shifted = lax.shift_left(words, np.uint32(places))
    wrapped_around = lax.shift_right_logical(words, np.uint32(_WORD_BITS - places))
    return lax.bitwise_or(shifted, wrapped_around)
