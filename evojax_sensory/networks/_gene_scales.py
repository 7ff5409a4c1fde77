"""Between a wired network's real genes, which lie within ±1, and the weights and times that they stand for.

Both are on logarithmic scales, whose `ends` a `Plan` gives.
"""

import math

import jax.numpy as jnp
from jaxtyping import Array, Float

from ..errors import InputError

_DEAD_ZONE = 0.2  # a weight's gene means exactly zero within ± this
_ROUNDING_MARGIN = 1e-7  # so that the smallest weight is not rounded into the dead zone


def weights_of(genes: Float[Array, " genes"], ends: tuple[float, float]) -> Float[Array, " genes"]:
    shares = (jnp.abs(genes) - _DEAD_ZONE) / (1 - _DEAD_ZONE)
    return jnp.where(shares >= 0, jnp.sign(genes) * _along_scale(shares, ends), 0)


def gene_for_weight(weight: float, ends: tuple[float, float]) -> float:
    if weight == 0:
        return 0.0
    size = _DEAD_ZONE + (1 - _DEAD_ZONE) * _share_of_scale(abs(weight), ends)
    return math.copysign(size, weight)


def times_of(genes: Float[Array, " genes"], ends: tuple[float, float]) -> Float[Array, " genes"]:
    return _along_scale((genes + 1) / 2, ends)


def gene_for_time(time: float, ends: tuple[float, float]) -> float:
    """A time that is too short for the scale becomes the shortest on it."""
    shortest, _ = ends
    return 2 * _share_of_scale(max(time, shortest), ends) - 1


def _along_scale(shares: Float[Array, " genes"], ends: tuple[float, float]) -> Float[Array, " genes"]:
    low, high = ends
    return low * jnp.exp(shares * math.log(high / low))


def _share_of_scale(value: float, ends: tuple[float, float]) -> float:
    low, high = ends
    if not low <= value <= high:
        raise InputError(f"{value:g} lies outside the plan's range, {low:g} to {high:g}. Widen that.")
    return math.log(value / low) / math.log(high / low) + _ROUNDING_MARGIN
