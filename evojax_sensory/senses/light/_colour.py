"""From quantum catches to colour: adaptation, noise and distances. Receptors are on the last axis."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd
from jaxtyping import Array, ArrayLike, Float

from ...errors import InputError
from ._catches import quantum_catch
from ._resampling import NM, Negatives, common_range, non_negative, resample

_Catches = Float[ArrayLike, "*samples receptors"]
_SPARE_SENSITIVITY = 0.01  # the share of a receptor's curve that may go unmeasured, at each end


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
    *,
    low_nm: float | None = None,
    high_nm: float | None = None,
    negatives: Negatives = "auto",
) -> pd.DataFrame:
    """The catch of each sample (a row) by each receptor (a column), from spectra that are indexed by nm.

    It spans the receptors' wavelengths, or `low_nm` to `high_nm`, in steps of 1 nm. The other spectra may fall short
    of that only by the faint tails of the receptors' curves. `negatives` is as for `non_negative`.
    """
    given = {
        "reflectances": reflectances,
        "sensitivities": sensitivities,
        "illuminant": illuminant,
        "transmittance": transmittance,
    }
    present: dict[str, Any] = {name: spectra.rename_axis(NM) for name, spectra in given.items() if spectra is not None}
    low = sensitivities.index.min() if low_nm is None else low_nm
    high = sensitivities.index.max() if high_nm is None else high_nm
    if high - low < 2:
        raise InputError(f"{low:g} to {high:g} nm is no range of wavelengths. Change low_nm or high_nm.")
    sensed_low, sensed_high = _sensed_range(sensitivities)
    low, high = common_range(present, low, high, needed=(low_nm or sensed_low, high_nm or sensed_high))
    nm = np.arange(np.ceil(low), np.floor(high) + 1)
    samples = non_negative(resample(present.pop("reflectances"), nm), "the reflectances", negatives)
    catches = quantum_catch(samples.T.to_numpy()[:, None], present.pop("sensitivities"), nm, **present)
    return pd.DataFrame(np.asarray(catches, float), reflectances.columns, sensitivities.columns)


def _sensed_range(sensitivities: pd.DataFrame) -> tuple[float, float]:
    """The wavelengths that hold all but the tails of every receptor's curve."""
    curves = sensitivities.sort_index().fillna(0)
    nm = curves.index.to_numpy(float)
    areas = curves.mul(np.gradient(nm), axis=0)
    shares = areas.cumsum() / areas.sum()
    first = (shares > _SPARE_SENSITIVITY).idxmax().min()
    last = (shares >= 1 - _SPARE_SENSITIVITY).idxmax().max()
    return float(first), float(last)


def _positive(catches: ArrayLike) -> Array:
    """No light has no logarithm. That is refused where it can be seen, and in compiled code taken as very little."""
    if not isinstance(catches, jax.core.Tracer) and not (np.asarray(catches) > 0).all():
        place = np.argwhere(~(np.atleast_1d(catches) > 0))[0].tolist()
        name = catches.index[place[0]] if isinstance(catches, pd.DataFrame | pd.Series) else place
        raise InputError(f"The catch at {name} is not above zero, so it has no contrast. Leave that sample out.")
    return jnp.maximum(jnp.asarray(catches if isinstance(catches, jax.Array) else np.asarray(catches, float)), 1e-18)
