"""The functions that networks and bodies spend their time in, for float32 on a CPU.

They need about half the instructions of XLA's own, and stay within four roundings of the true value.
"""

import math

import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, Float32, Int32

from ..._clipping import clipped

_MANY_TURNS = 2048  # half turns
# π in pieces of 11 bits, whose products with the number of half turns are exact, and the remainder.
_PIECES = [math.floor(math.pi * 2**9) / 2**9, math.floor(math.pi % 2**-9 * 2**20) / 2**20]
_PIECES.append(math.pi - sum(_PIECES))
_SERIES = [(-1) ** term / math.factorial(2 * term + 1) for term in range(1, 7)]
_SERIES[-1] *= 3  # so that a crest comes out a rounding above 1, never below, and is cut to exactly 1
_WHOLE = 2.0**23  # added to a whole number, this leaves it in the lowest bits
_SIGN = -(2**31)

Values = Float32[Array, "*shape"]


def logistic(drive: Values) -> Values:
    power, even, odd = _exponential(clipped(drive, -88, 88), rate=-1)
    return (even - odd) / (even - odd + power * (even + odd))


def tanh(drive: Values) -> Values:
    half_power, even, odd = _exponential(jnp.where(abs(drive) > 10, 10, abs(drive)), rate=2, halvings=1)
    half_excess = (half_power - 0.5) * (even + odd) + odd
    return _from_bits(_bits(half_excess) | (_bits(drive) & _SIGN)) / (half_excess + (even - odd))


def sine(angle: Values) -> Values:
    """Past 3,000 radians, it is right only to the rounding of the angle itself. So is `cosine`."""
    return _wave(angle, 0.0)


def cosine(angle: Values) -> Values:
    return _wave(angle, 0.5)


def _exponential(values: Values, rate: int, halvings: int = 0) -> tuple[Values, Values, Values]:
    """exp(rate·values) = 2**halvings·power·(even + odd)/(even − odd), after Padé. The caller has to divide anyway."""
    doublings = _nearest(values * (rate / math.log(2)))
    rest = values - doublings * (math.log(2) / rate)
    power = _from_bits(_bits(doublings + (_WHOLE + 127 - halvings)) << 23)
    return power, rest * rest * (rate**2 / 10) + 1, rest * (rest * rest * (rate**3 / 120) + rate / 2)


def _wave(angle: Values, lead: float) -> Values:
    """sin(angle + lead·π)."""
    angle = _less_half_turns(angle, _MANY_TURNS * _nearest(angle * (1 / math.pi / _MANY_TURNS)))
    turns = _nearest(angle * (1 / math.pi) + lead)
    rest, total = clipped(_less_half_turns(angle, turns - lead), -2, 2), jnp.zeros_like(angle)
    for coefficient in reversed(_SERIES):
        total = (total + coefficient) * (rest * rest)
    return _from_bits(_bits(clipped(rest + rest * total, -1, 1)) ^ (_bits(turns + 1.5 * _WHOLE) << 31))


def _less_half_turns(angle: Values, turns: Values) -> Values:
    return angle - turns * _PIECES[0] - turns * _PIECES[1] - turns * _PIECES[2]


def _nearest(values: Values) -> Values:
    return lax.round(values, lax.RoundingMethod.TO_NEAREST_EVEN)


def _bits(values: Values) -> Int32[Array, "*shape"]:
    return lax.bitcast_convert_type(values, jnp.int32)


def _from_bits(bits: Int32[Array, "*shape"]) -> Values:
    return lax.bitcast_convert_type(bits, jnp.float32)
