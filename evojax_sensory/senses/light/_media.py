"""Air and water, which filter the light from above, and dim and veil what is seen through them."""

from typing import ClassVar

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Float

from ...settings import Configurable, setting

_Spectrum = Float[ArrayLike, " nm"]
# Assumed: round values in the shape of pure water's absorption, per metre.
_WATER = {300: 0.02, 420: 0.005, 500: 0.02, 550: 0.06, 575: 0.08, 600: 0.22, 650: 0.34, 700: 0.62, 750: 2.6}
_VEIL = 0.2  # the reflectance that an endless depth of a medium seems to have, if it only scatters


class AbstractMedium(Configurable):
    """Light falls by exp(−k·d) over d metres, where k is absorption plus scattering. All values are assumed."""

    holds_water: ClassVar[bool] = True
    depth_m: float = setting(3.0, "depth, which filters the illuminant", unit="m", ge=0, le=1000)
    distance_m: float = setting(1.0, "viewing distance, which dims and veils a target", unit="m", ge=0, le=1e6)
    turbidity: float = setting(0.05, "grey scattering by particles", unit="1/m", ge=0, le=1000)
    tannin: float = setting(0.0, "absorption by dissolved matter at 440 nm", unit="1/m", ge=0, le=1000)

    def scattering(self, wavelengths: _Spectrum) -> Float[Array, " nm"]:
        molecules = 2e-3 if self.holds_water else 1.2e-5
        return self.turbidity + molecules * (550 / jnp.asarray(wavelengths, float)) ** 4

    def attenuation(self, wavelengths: _Spectrum) -> Float[Array, " nm"]:
        """k, per metre."""
        nm = jnp.asarray(wavelengths, float)
        water = jnp.exp(jnp.interp(nm, np.array(list(_WATER), float), np.log(list(_WATER.values()))))
        return self.holds_water * water + self.tannin * jnp.exp(-0.015 * (nm - 440)) + self.scattering(nm)

    def transmittance(self, wavelengths: _Spectrum, metres: ArrayLike) -> Float[Array, " nm"]:
        return jnp.exp(-self.attenuation(wavelengths) * metres)

    def light_at_depth(
        self, illuminant: Float[ArrayLike, "*lights nm"], wavelengths: _Spectrum
    ) -> Float[Array, "*lights nm"]:
        return jnp.asarray(illuminant) * self.transmittance(wavelengths, self.depth_m)

    def direct(
        self, reflectance: Float[ArrayLike, "*samples nm"], illuminant: _Spectrum, wavelengths: _Spectrum
    ) -> Float[Array, "*samples nm"]:
        """The light that reaches the eye from a surface itself: Q₀·R·T."""
        return (
            reflectance
            * self.light_at_depth(illuminant, wavelengths)
            * self.transmittance(wavelengths, self.distance_m)
        )

    def veil(self, illuminant: _Spectrum, wavelengths: _Spectrum) -> Float[Array, " nm"]:
        """The light that is scattered into the line of sight, B·(1 − T). The eye gets this and `direct` together."""
        open_water = _VEIL * self.scattering(wavelengths) / self.attenuation(wavelengths)
        hidden = -jnp.expm1(-self.attenuation(wavelengths) * self.distance_m)
        return self.light_at_depth(illuminant, wavelengths) * open_water * hidden


class Air(AbstractMedium):
    kind: ClassVar[str] = "air"
    holds_water: ClassVar[bool] = False
    depth_m: float = setting(0.0, "depth, which filters the illuminant", unit="m", ge=0, le=1000)
    turbidity: float = setting(0.0, "grey scattering by haze", unit="1/m", ge=0, le=1000)


class ClearWater(AbstractMedium):
    kind: ClassVar[str] = "clear"


class TurbidWater(AbstractMedium):
    kind: ClassVar[str] = "turbid"
    turbidity: float = setting(1.0, "grey scattering by particles", unit="1/m", ge=0, le=1000)


class TanninWater(AbstractMedium):
    kind: ClassVar[str] = "tannin"
    tannin: float = setting(2.0, "absorption by dissolved matter at 440 nm", unit="1/m", ge=0, le=1000)
