"""Light and the receptors that catch it. Wavelengths are in nm, and on the last axis of every spectrum."""

from typing import Any, Literal

import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Float

from ...errors import InputError
from ._resampling import NM, resample

_Spectra = Float[ArrayLike, "*spectra nm"]
_Wavelengths = Float[ArrayLike, " nm"]
_MICROMOLES_PER_JOULE_NM = 1e-3 / (6.62607015e-34 * 299_792_458 * 6.02214076e23)


def pigment(
    peak: Float[ArrayLike, "*pigments"], wavelengths: _Wavelengths, chromophore: Literal["A1", "A2"] = "A1"
) -> Float[Array, "*pigments nm"]:
    """The absorbance of a visual pigment: the alpha and beta bands of Govardovskii and others (2000).

    It is near 1 at `peak`, in which it is smooth. pavo divides the same curves by their sums.

    Example:
        >>> pigment(jnp.array([450.0, 550.0]), jnp.arange(300, 701)).argmax(-1).tolist()
        [150, 250]
    """
    peak, nm = jnp.asarray(peak, float)[..., None], _array(wavelengths)
    rise: tuple[ArrayLike, ArrayLike]
    if chromophore == "A1":
        rise = 69.7, 0.8795 + 0.0459 * jnp.exp(-jnp.square(peak - 300) / 11940)
        others, floor = [(28.0, 0.922), (-14.9, 1.104)], 0.674
        height, centre, width = 0.26, 189 + 0.315 * peak, -40.5 + 0.195 * peak
    elif chromophore == "A2":
        rise = 62.7 + 1.834 * jnp.exp((peak - 625) / 54.2), 0.875 + 0.0268 * jnp.exp((peak - 665) / 40.7)
        others, floor = [(20.85, 0.9101), (-10.37, 1.1123)], 0.5343
        height, centre, width = 0.37, 216.7 + 0.287 * peak, 317 - 1.149 * peak + 0.00124 * peak**2
    else:
        raise InputError(f"The chromophore is 'A1' or 'A2', not {chromophore!r}.")
    terms: list[tuple[ArrayLike, ArrayLike]] = [rise, *others]
    alpha = 1 / (floor + sum(jnp.exp(slope * (edge - peak / nm)) for slope, edge in terms))
    return jnp.asarray(alpha + height * jnp.exp(-jnp.square((nm - centre) / width)))


def quantum_catch(
    reflectance: _Spectra,
    sensitivity: _Spectra,
    wavelengths: _Wavelengths,
    illuminant: _Spectra = 1,
    transmittance: _Spectra = 1,
) -> Float[Array, "*spectra"]:
    """Phelps's equation 2.1, Q = ∫ Q₀·R·T·S dλ, summed as pavo does: with full weight at the ends.

    The spectra broadcast, so `reflectance[:, None]` gives every sample with every receptor. What `read_spectra`
    gave is matched by wavelength. Reflectance is a proportion, and the illuminant counts photons.

    Example:
        >>> quantum_catch(jnp.full((5, 1, 3), 0.5), jnp.ones((4, 3)), jnp.array([400, 410, 420])).shape
        (5, 4)
    """
    reflected, sensed, light, passed = (
        _at(each, wavelengths) for each in (reflectance, sensitivity, illuminant, transmittance)
    )
    nm = _array(wavelengths)
    try:
        shapes = [each.shape for each in (reflected, sensed, light, passed, nm)]
        jnp.broadcast_shapes(*shapes)
    except ValueError:
        raise InputError(
            f"Spectra of shapes {shapes[:4]} and {len(nm)} wavelengths do not fit together. Wavelength comes last; "
            "for every sample with every receptor, give reflectance[:, None] or use catch_table."
        ) from None
    arriving = reflected * light * passed * jnp.abs(jnp.asarray(jnp.gradient(nm)))
    return jnp.einsum("...w,...w->...", arriving, sensed * jnp.ones(len(nm)), precision="highest")


def photon_flux(irradiance: _Spectra, wavelengths: _Wavelengths) -> Float[Array, "*spectra nm"]:
    """From energy to photons: W/m²/nm becomes µmol/s/m²/nm."""
    return _at(irradiance, wavelengths) * _array(wavelengths) * _MICROMOLES_PER_JOULE_NM


def _array(values: Any) -> Array:
    return jnp.asarray(values.to_numpy() if hasattr(values, "to_numpy") else values, float)


def _at(spectra: Any, wavelengths: Any) -> Array:
    if getattr(getattr(spectra, "index", None), "name", None) == NM:
        spectra = resample(spectra, wavelengths).T
    return _array(spectra)
