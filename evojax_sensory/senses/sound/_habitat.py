"""A place as an ear meets it: what it takes from a call, and what it adds."""

import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Float, Real

from ...settings import Configurable, setting
from ._acoustics import Hertz, Parameter, at_level, from_decibels, spectral_peak

_KILOHERTZ = 1000
_CHORUS_OCTAVES = 0.2
_CHORUS_FLOOR = 1e-20  # keeps a chorus that lies far outside the frequencies in use from dividing by zero


class Habitat(Configurable):
    """How a place carries sound, and what else is heard in it. The defaults are assumed."""

    excess_db: float = setting(0.1, "attenuation beyond spreading loss", unit="dB/m/kHz", ge=0, le=100)
    noise_db: float = setting(50.0, "level of the whole background", unit="dB SPL", ge=-100, le=200)
    wind_slope: float = setting(-6.0, "slope of its broad part", unit="dB/octave", ge=-30, le=30)
    chorus_hz: float = setting(6000.0, "frequency of a band of insects", unit="Hz", gt=0)
    chorus_share: float = setting(0.2, "their share of the background's energy", ge=0, le=1)

    def transmission(self, hertz: Parameter, distance_m: Parameter) -> Float[Array, "..."]:
        """The share of the energy at 1 m that is left: spherical spreading, and a loss that grows with frequency."""
        metres_travelled = jnp.asarray(distance_m) - 1
        loss_db = self.excess_db * metres_travelled * jnp.asarray(hertz) / _KILOHERTZ
        return from_decibels(-loss_db) / jnp.square(distance_m)

    def background(self, hertz: Hertz, recorded: Real[ArrayLike, " bins"] | None = None) -> Float[Array, " bins"]:
        """The background at the ear. A `recorded` spectrum takes the place of the wind and the chorus."""
        if recorded is not None:
            return at_level(recorded, self.noise_db, hertz)
        octaves = jnp.log2(jnp.asarray(hertz) / _KILOHERTZ)
        wind_shape = from_decibels(self.wind_slope * octaves)
        wind = at_level(wind_shape, self.noise_db, hertz)
        chorus_shape = spectral_peak(self.chorus_hz, _CHORUS_OCTAVES, hertz) + _CHORUS_FLOOR
        chorus = at_level(chorus_shape, self.noise_db, hertz)
        return (1 - self.chorus_share) * wind + self.chorus_share * chorus
