"""From quantum catches to colour: adaptation, noise and distances. Receptors are on the last axis."""

import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd
from jaxtyping import Array, ArrayLike, Float, Real

from ...errors import InputError
from ._spectra import Numbers, as_array

_Noise = Real[ArrayLike, "..."]
"""Weber fractions, which broadcast against the catches."""

_LEAST_CATCH = 1e-18


def von_kries(catches: Numbers, background: Numbers) -> Float[Array, "*samples"]:
    """Catches as shares of those from the background that the eye is adapted to."""
    return jnp.asarray(catches) / _positive(background)


def receptor_noise(densities: Numbers, weber: _Noise = 0.1) -> Float[Array, "*eyes receptors"]:
    """Each class's Weber fraction, from their relative densities. `weber` is the last class's, as in pavo.

    Example:
        >>> receptor_noise([1, 4], weber=0.25).tolist()
        [0.5, 0.25]
    """
    relative = as_array(densities)
    return jnp.sqrt(relative[-1] / relative) * weber


def with_photon_noise(noise: _Noise, photons: Numbers) -> Float[Array, "*samples"]:
    """The standard deviation of a log catch, √(noise² + 1/photons), in a channel that counts so many photons."""
    return jnp.sqrt(jnp.square(noise) + 1 / _positive(photons))


def colour_distance(catches: Numbers, others: Numbers, noise: _Noise) -> Float[Array, "*samples"]:
    """Vorobyev and Osorio's receptor-noise distance, in just noticeable differences, for any number of classes.

    Its square is Σ ((fᵢ − f̄) / noiseᵢ)², where fᵢ is the log ratio of the two catches of class i, and f̄ is the
    mean of these, weighted by 1 / noiseᵢ².

    Example:
        >>> round(float(colour_distance(jnp.array([1.0, jnp.e]), jnp.ones(2), jnp.array([0.3, 0.4]))), 4)
        2.0
    """
    contrast, weight = jnp.broadcast_arrays(_log_ratio(catches, others), 1 / jnp.square(noise))
    brightness = (weight * contrast).sum(-1, keepdims=True) / weight.sum(-1, keepdims=True)
    squared_distance = (weight * jnp.square(contrast - brightness)).sum(-1)
    return _safe_sqrt(squared_distance)


def brightness_distance(catch: Numbers, other: Numbers, weber: _Noise = 0.1) -> Float[Array, "*samples"]:
    """The distance in one achromatic channel, |log(catch / other)| / weber, in just noticeable differences."""
    return jnp.abs(_log_ratio(catch, other)) / weber


def _log_ratio(catches: Numbers, others: Numbers) -> Float[Array, "..."]:
    return jnp.log(_positive(catches) / _positive(others))


def _safe_sqrt(squares: Float[Array, "*shape"]) -> Float[Array, "*shape"]:
    """A square root whose gradient at 0 is 0, and not NaN."""
    is_zero = squares == 0
    roots = jnp.sqrt(jnp.where(is_zero, 1, squares))
    return jnp.where(is_zero, 0, roots)


def _positive(catches: Numbers) -> Float[Array, "..."]:
    """No light has no logarithm. That is refused where it can be seen, and in compiled code taken as very little."""
    if not isinstance(catches, jax.core.Tracer):
        _check_above_zero(catches)
    array = catches if isinstance(catches, jax.Array) else jnp.asarray(np.asarray(catches, float))
    return jnp.maximum(array, _LEAST_CATCH)


def _check_above_zero(catches: Numbers) -> None:
    is_lit = np.atleast_1d(np.asarray(catches)) > 0
    if is_lit.all():
        return
    index = np.argwhere(~is_lit)[0].tolist()
    name = catches.index[index[0]] if isinstance(catches, pd.DataFrame | pd.Series) else index
    raise InputError(f"The catch at {name} is not above zero, so it has no contrast. Leave that sample out.")
