"""From quantum catches to colour: adaptation, noise and distances. Receptors are on the last axis."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd
from jaxtyping import Array, ArrayLike, Float

from ...errors import InputError
from .._resampling import NM, common_range, non_negative, resample
from ._catches import quantum_catch

_Catches = Float[ArrayLike, "*samples receptors"]


def von_kries(catches: _Catches, background: _Catches) -> Float[Array, "*samples receptors"]:
    """Catches as shares of those from the background that the eye is adapted to."""
    return jnp.asarray(catches) / _positive(background)


def receptor_noise(densities: Float[ArrayLike, " receptors"], weber: ArrayLike = 0.1) -> Float[Array, " receptors"]:
    """Each class's Weber fraction, from their relative densities. `weber` is the last class's, as in pavo."""
    shares = jnp.asarray(densities, float)
    return jnp.sqrt(shares[-1] / shares) * weber


def with_photon_noise(noise: _Catches, photons: _Catches) -> Float[Array, "*samples receptors"]:
    """The standard deviation of a log catch, when a channel with this noise counts so many photons."""
    return jnp.sqrt(jnp.square(noise) + 1 / _positive(photons))


def colour_distance(catches: _Catches, others: _Catches, noise: _Catches) -> Float[Array, "*samples"]:
    """Vorobyev and Osorio's receptor-noise distance, in just noticeable differences, for any number of classes.

    Example:
        >>> round(float(colour_distance(jnp.array([1.0, jnp.e]), jnp.ones(2), jnp.array([0.3, 0.4]))), 4)
        2.0
    """
    contrast, weight = jnp.broadcast_arrays(jnp.log(_positive(catches) / _positive(others)), 1 / jnp.square(noise))
    brightness = (weight * contrast).sum(-1, keepdims=True) / weight.sum(-1, keepdims=True)
    squared = (weight * jnp.square(contrast - brightness)).sum(-1)
    return jnp.where(squared == 0, 0, jnp.sqrt(jnp.where(squared == 0, 1, squared)))  # with a gradient at 0


def brightness_distance(catch: ArrayLike, other: ArrayLike, weber: ArrayLike = 0.1) -> Float[Array, "*samples"]:
    """The same for one achromatic channel."""
    return jnp.abs(jnp.log(_positive(catch) / _positive(other))) / weber


def catch_table(
    reflectances: pd.DataFrame,
    sensitivities: pd.DataFrame,
    illuminant: "pd.Series[float] | None" = None,
    transmittance: "pd.Series[float] | None" = None,
) -> pd.DataFrame:
    """The catch of each sample (a row) by each receptor (a column), from spectra that are indexed by nm.

    It spans the wavelengths that all of them cover, in steps of 1 nm, with a notice if that leaves some out.
    """
    given = {
        "reflectances": reflectances,
        "sensitivities": sensitivities,
        "illuminant": illuminant,
        "transmittance": transmittance,
    }
    present: dict[str, Any] = {name: spectra.rename_axis(NM) for name, spectra in given.items() if spectra is not None}
    low, high = common_range(present, *sensitivities.index[[0, -1]].sort_values())
    nm = np.arange(np.ceil(low), np.floor(high) + 1)
    samples = non_negative(resample(present.pop("reflectances"), nm), "the reflectances").T.to_numpy()[:, None]
    catches = quantum_catch(samples, present.pop("sensitivities"), nm, **present)
    return pd.DataFrame(np.asarray(catches, float), reflectances.columns, sensitivities.columns)


def _positive(catches: ArrayLike) -> Array:
    """No light has no logarithm. That is refused where it can be seen, and in compiled code taken as very little."""
    if not isinstance(catches, jax.core.Tracer) and not (np.asarray(catches) > 0).all():
        place = np.argwhere(~(np.atleast_1d(catches) > 0))[0].tolist()
        name = catches.index[place[0]] if isinstance(catches, pd.DataFrame | pd.Series) else place
        raise InputError(f"The catch at {name} is not above zero, so it has no contrast. Leave that sample out.")
    return jnp.maximum(jnp.asarray(catches if isinstance(catches, jax.Array) else np.asarray(catches, float)), 1e-18)
