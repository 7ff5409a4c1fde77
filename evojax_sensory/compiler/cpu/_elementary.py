"""The functions that networks and bodies spend their time in, for float32 on a CPU.

They need about half the instructions of XLA's own, and stay within four roundings of the true value. Each reduces its
argument to a small remainder, approximates the function there, and undoes the reduction on the bits of the result.
"""

import math
from typing import NamedTuple

import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, Float32, Int32

from ..._clipping import clipped

Floats = Float32[Array, "*shape"]
Bits = Int32[Array, "*shape"]

# From its highest bit down, a float32 is a sign, an exponent of 8 bits and a mantissa of 23.
_SIGN_POSITION = 31
_SIGN_MASK = -(2**_SIGN_POSITION)
_EXPONENT_BIAS = 127
_MANTISSA_BITS = 23
# Adding one of these to a whole number leaves that number in the lowest bits of the float.
_TO_LOW_BITS = 2.0**_MANTISSA_BITS
_TO_LOW_BITS_SIGNED = 1.5 * _TO_LOW_BITS  # also for a negative number

_LOGISTIC_LIMIT = 88  # beyond this, the exponential would overflow
_TANH_LIMIT = 10  # beyond this, tanh rounds to 1

# π is a sum of three pieces. The first two have 11 bits, so their products with a count of half turns are exact.
_PI_HIGH = math.floor(math.pi * 2**9) / 2**9
_PI_MIDDLE = math.floor((math.pi - _PI_HIGH) * 2**20) / 2**20
_PI_LOW = math.pi - (_PI_HIGH + _PI_MIDDLE)
_MANY_HALF_TURNS = 2048

# The coefficients of x³, x⁵, …, x¹³ in the Taylor series of sin x.
_SINE_SERIES = [(-1) ** term / math.factorial(2 * term + 1) for term in range(1, 7)]
_SINE_SERIES[-1] *= 3  # so that a crest comes out a rounding above 1, never below, and is clipped to exactly 1


def logistic(x: Floats) -> Floats:
    """1 / (1 + exp(−x)), with both sides of the fraction multiplied by the exponential's denominator."""
    x = clipped(x, -_LOGISTIC_LIMIT, _LOGISTIC_LIMIT)
    power, even, odd = _exponential(x, rate=-1)
    numerator = even - odd
    denominator = (even - odd) + power * (even + odd)
    return numerator / denominator


def tanh(x: Floats) -> Floats:
    """(exp(2x) − 1) / (exp(2x) + 1), with both sides of the fraction multiplied by half the exponential's denominator.

    The numerator is arranged so that nothing cancels near zero, where `half_power` is exactly a half.
    """
    magnitude = jnp.where(abs(x) > _TANH_LIMIT, _TANH_LIMIT, abs(x))
    half_power, even, odd = _exponential(magnitude, rate=2, halvings=1)
    numerator = (half_power - 0.5) * (even + odd) + odd
    signed_numerator = _with_sign_of(x, numerator)
    denominator = numerator + (even - odd)
    return signed_numerator / denominator


def sine(angle: Floats) -> Floats:
    """Past 3,000 radians, this is right only to the rounding of the angle itself. So is `cosine`."""
    return _shifted_sine(angle, shift=0.0)


def cosine(angle: Floats) -> Floats:
    return _shifted_sine(angle, shift=0.5)


class _Exponential(NamedTuple):
    """The number power·(even + odd) / (even − odd). It is left undivided, since its users have to divide anyway."""

    power: Floats  # of two
    even: Floats
    odd: Floats


def _exponential(x: Floats, rate: int, halvings: int = 0) -> _Exponential:
    """exp(rate·x) / 2**halvings, as a power of two times the [3/3] Padé approximant of what remains."""
    doublings = _round(x * (rate / math.log(2)))
    remainder = x - doublings * (math.log(2) / rate)

    exponent = _to_bits(doublings + (_TO_LOW_BITS + _EXPONENT_BIAS - halvings))
    power = _from_bits(exponent << _MANTISSA_BITS)

    even = remainder * remainder * (rate**2 / 10) + 1
    odd = remainder * (remainder * remainder * (rate**3 / 120) + rate / 2)
    return _Exponential(power, even, odd)


def _shifted_sine(angle: Floats, shift: float) -> Floats:
    """sin(angle + shift·π). Taking a half turn away from the angle only changes the sign of the result."""
    # A huge angle is reduced in two stages, so that each count of half turns has few significant bits.
    bulk = _MANY_HALF_TURNS * _round(angle * (1 / math.pi / _MANY_HALF_TURNS))
    angle = _minus_half_turns(angle, bulk)
    half_turns = _round(angle * (1 / math.pi) + shift)
    remainder = _minus_half_turns(angle, half_turns - shift)
    remainder = clipped(remainder, -2, 2)  # it is within ±π/2, unless the angle was too large to reduce

    series = jnp.zeros_like(angle)
    for coefficient in reversed(_SINE_SERIES):  # by Horner's rule
        series = (series + coefficient) * (remainder * remainder)
    sine_of_remainder = clipped(remainder + remainder * series, -1, 1)
    return _negated_where_odd(sine_of_remainder, half_turns)


def _minus_half_turns(angle: Floats, half_turns: Floats) -> Floats:
    for piece in (_PI_HIGH, _PI_MIDDLE, _PI_LOW):
        angle = angle - half_turns * piece
    return angle


def _with_sign_of(signed: Floats, magnitude: Floats) -> Floats:
    magnitude_bits = _to_bits(magnitude)
    sign_bit = _to_bits(signed) & _SIGN_MASK
    return _from_bits(magnitude_bits | sign_bit)


def _negated_where_odd(x: Floats, whole_numbers: Floats) -> Floats:
    """The lowest bit of a whole number says whether it is odd, so that bit is moved up to flip the sign."""
    bits = _to_bits(x)
    sign_flip = _to_bits(whole_numbers + _TO_LOW_BITS_SIGNED) << _SIGN_POSITION
    return _from_bits(bits ^ sign_flip)


def _round(x: Floats) -> Floats:
    return lax.round(x, lax.RoundingMethod.TO_NEAREST_EVEN)


def _to_bits(x: Floats) -> Bits:
    return lax.bitcast_convert_type(x, jnp.int32)


def _from_bits(bits: Bits) -> Floats:
    return lax.bitcast_convert_type(bits, jnp.float32)
