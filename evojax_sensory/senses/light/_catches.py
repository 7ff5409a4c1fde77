"""The light that receptors catch. Wavelengths are in nm, and on the last axis of every spectrum."""

import jax.numpy as jnp
import pandas as pd
from jaxtyping import Array, Float

from ...errors import InputError
from ._resampling import resample
from ._spectra import NM, Numbers, Wavelengths, as_array

_PLANCK = 6.62607015e-34  # J·s
_SPEED_OF_LIGHT = 299_792_458  # m/s
_AVOGADRO = 6.02214076e23  # per mole
_MICROMOLES_PER_JOULE_NM = 1e-3 / (_PLANCK * _SPEED_OF_LIGHT * _AVOGADRO)


def quantum_catch(
    reflectance: Numbers,
    sensitivity: Numbers,
    wavelengths: Wavelengths,
    illuminant: Numbers = 1,
    transmittance: Numbers = 1,
) -> Float[Array, "*spectra"]:
    """The photons that a receptor catches from a surface: Phelps's equation 2.1, Q = ∫ Q₀·R·T·S dλ.

    It is summed as pavo does, with full weight at the ends. The spectra broadcast, so `reflectance[:, None]` gives
    every sample with every receptor. What `read_spectra` gave is matched by wavelength. Reflectance is a
    proportion, and the illuminant counts photons.

    Example:
        >>> quantum_catch(jnp.full((5, 1, 3), 0.5), jnp.ones((4, 3)), jnp.array([400, 410, 420])).shape
        (5, 4)
    """
    reflectance = _at_wavelengths(reflectance, wavelengths)
    sensitivity = _at_wavelengths(sensitivity, wavelengths)
    illuminant = _at_wavelengths(illuminant, wavelengths)
    transmittance = _at_wavelengths(transmittance, wavelengths)
    nm = as_array(wavelengths)
    _check_broadcast([reflectance, sensitivity, illuminant, transmittance], nm)
    steps_nm = jnp.abs(jnp.asarray(jnp.gradient(nm)))
    arriving = reflectance * illuminant * transmittance * steps_nm
    sensitivity_per_step = sensitivity * jnp.ones(len(nm))
    return jnp.einsum("...w,...w->...", arriving, sensitivity_per_step, precision="highest")


def photon_flux(irradiance: Numbers, wavelengths: Wavelengths) -> Float[Array, "*spectra nm"]:
    """Convert energy to photons: W/m²/nm becomes µmol/s/m²/nm."""
    return _at_wavelengths(irradiance, wavelengths) * as_array(wavelengths) * _MICROMOLES_PER_JOULE_NM


def _at_wavelengths(spectra: Numbers, wavelengths: Wavelengths) -> Float[Array, "..."]:
    """A table that is indexed by nm is resampled. Anything else is taken to be at these wavelengths already."""
    if isinstance(spectra, pd.DataFrame) and spectra.index.name == NM:
        return as_array(resample(spectra, wavelengths).T)
    if isinstance(spectra, pd.Series) and spectra.index.name == NM:
        return as_array(resample(spectra, wavelengths))
    return as_array(spectra)


def _check_broadcast(spectra: list[Array], nm: Float[Array, " nm"]) -> None:
    shapes = [spectrum.shape for spectrum in spectra]
    try:
        jnp.broadcast_shapes(*shapes, nm.shape)
    except ValueError:
        raise InputError(
            f"Spectra of shapes {shapes} and {len(nm)} wavelengths do not fit together. Wavelength comes last; "
            "for every sample with every receptor, give reflectance[:, None] or use catch_table."
        ) from None
