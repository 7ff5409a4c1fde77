"""A sine that vectorises. XLA's own, on a CPU, takes much of the time of an animal that steers."""

import math

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float32

_MANY_TURNS = 4096  # quarter turns
# π/2 in pieces of 11 bits, whose products with the number of quarter turns are exact, and the remainder.
_PIECES = [math.floor(math.pi / 2 * 2**10) / 2**10, math.floor(math.pi / 2 % 2**-10 * 2**21) / 2**21]
_PIECES.append(math.pi / 2 - sum(_PIECES))


def sine(angle: Float32[Array, "*shape"], quarter_turns: int) -> Float32[Array, "*shape"]:
    """sin(angle + quarter_turns·π/2), to rounding. Past 3,000 radians, that is the rounding of the angle itself."""
    for unit in (_MANY_TURNS, 1):
        turns = unit * jnp.floor(angle * (2 / np.pi / unit) + 0.5)
        angle = angle - turns * _PIECES[0] - turns * _PIECES[1] - turns * _PIECES[2]
    rest, quadrant = jnp.clip(angle, -1, 1), turns.astype(jnp.int32) + quarter_turns
    value = jnp.where(quadrant & 1 == 0, rest * _taylor(rest * rest, 1), _taylor(rest * rest, 0))
    return jnp.where(quadrant & 2 == 0, value, -value)


def _taylor(square: Array, first_power: int) -> Array:
    total = jnp.zeros_like(square)
    for term in reversed(range(6 - first_power)):
        total = total * square + (-1) ** term / math.factorial(2 * term + first_power)
    return total
