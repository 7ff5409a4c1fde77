"""Air and water, which filter the light from above, and dim and veil what is seen through them."""

from typing import ClassVar

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Float, Real

from ...settings import Configurable, setting
from ._spectra import Wavelengths, as_array

_Spectra = Real[ArrayLike, "..."]
"""Spectra with wavelength on the last axis. A single number is a flat spectrum."""

# Assumed: round values in the shape of pure water's absorption, per metre.
_WATER = {300: 0.02, 420: 0.005, 500: 0.02, 550: 0.06, 575: 0.08, 600: 0.22, 650: 0.34, 700: 0.62, 750: 2.6}
_VEIL = 0.2  # the reflectance that an endless depth of a medium seems to have, if it only scatters
_RAYLEIGH_NM = 550
_RAYLEIGH_IN_WATER = 2e-3  # scattering by molecules at that wavelength, per metre
_RAYLEIGH_IN_AIR = 1.2e-5
_TANNIN_NM = 440
_TANNIN_DECAY = 0.015  # of its absorption, per nm


class AbstractMedium(Configurable):
    """Light falls by exp(−k·d) over d metres, where k is absorption plus scattering. All values are assumed."""

    holds_water: ClassVar[bool] = True
    depth_m: float = setting(3.0, "depth, which filters the illuminant", unit="m", ge=0, le=1000)
    distance_m: float = setting(1.0, "viewing distance, which dims and veils a target", unit="m", ge=0, le=1e6)
    turbidity: float = setting(0.05, "grey scattering by particles", unit="1/m", ge=0, le=1000)
    tannin: float = setting(0.0, "absorption by dissolved matter at 440 nm", unit="1/m", ge=0, le=1000)

    def scattering(self, wavelengths: Wavelengths) -> Float[Array, " nm"]:
        """Scattering per metre: by particles, which is grey, and by molecules, which falls as λ⁻⁴."""
        rayleigh = _RAYLEIGH_IN_WATER if self.holds_water else _RAYLEIGH_IN_AIR
        return self.turbidity + rayleigh * (_RAYLEIGH_NM / as_array(wavelengths)) ** 4

    def attenuation(self, wavelengths: Wavelengths) -> Float[Array, " nm"]:
        """k, which is absorption plus scattering, per metre."""
        nm = as_array(wavelengths)
        absorption = self.tannin * jnp.exp(-_TANNIN_DECAY * (nm - _TANNIN_NM))
        if self.holds_water:
            absorption = _water_absorption(nm) + absorption
        return absorption + self.scattering(nm)

    def transmittance(self, wavelengths: Wavelengths, metres: Real[ArrayLike, "..."]) -> Float[Array, "*paths nm"]:
        """T, the share of the light that is left after so many metres."""
        return jnp.exp(-self.attenuation(wavelengths) * metres)

    def light_at_depth(self, illuminant: _Spectra, wavelengths: Wavelengths) -> Float[Array, "*lights nm"]:
        """Q₀, what is left at `depth_m` of the light at the surface."""
        return jnp.asarray(illuminant) * self.transmittance(wavelengths, self.depth_m)

    def direct(
        self, reflectance: _Spectra, illuminant: _Spectra, wavelengths: Wavelengths
    ) -> Float[Array, "*samples nm"]:
        """The light that reaches the eye from a surface itself: Q₀·R·T."""
        reflected = reflectance * self.light_at_depth(illuminant, wavelengths)
        return reflected * self.transmittance(wavelengths, self.distance_m)

    def veil(self, illuminant: _Spectra, wavelengths: Wavelengths) -> Float[Array, "*lights nm"]:
        """The light that is scattered into the line of sight, B·(1 − T). The eye gets this and `direct` together."""
        apparent_reflectance = _VEIL * self.scattering(wavelengths) / self.attenuation(wavelengths)
        open_water = self.light_at_depth(illuminant, wavelengths) * apparent_reflectance
        opacity = -jnp.expm1(-self.attenuation(wavelengths) * self.distance_m)
        return open_water * opacity


def _water_absorption(nm: Float[Array, " nm"]) -> Float[Array, " nm"]:
    known_nm = np.array(list(_WATER), float)
    log_absorption = np.log(list(_WATER.values()))
    return jnp.exp(jnp.interp(nm, known_nm, log_absorption))


class Air(AbstractMedium):
    """Clear air, or haze."""

    kind: ClassVar[str] = "air"
    holds_water: ClassVar[bool] = False
    depth_m: float = setting(0.0, "depth, which filters the illuminant", unit="m", ge=0, le=1000)
    turbidity: float = setting(0.0, "grey scattering by haze", unit="1/m", ge=0, le=1000)


class ClearWater(AbstractMedium):
    """Water with few particles and no stain, in which blue light goes furthest."""

    kind: ClassVar[str] = "clear"


class TurbidWater(AbstractMedium):
    """Water with many particles, which veil what is seen through it."""

    kind: ClassVar[str] = "turbid"
    turbidity: float = setting(1.0, "grey scattering by particles", unit="1/m", ge=0, le=1000)


class TanninWater(AbstractMedium):
    """Water that is stained by dissolved matter, which absorbs the short wavelengths."""

    kind: ClassVar[str] = "tannin"
    tannin: float = setting(2.0, "absorption by dissolved matter at 440 nm", unit="1/m", ge=0, le=1000)
