"""Sound from a caller to an ear: transmission, background, captured energy and information.

Spectra are energy per Hz, with frequency on the last axis. An energy of 1 is 0 dB SPL.
"""

import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Float

from ...settings import Configurable, setting

_Spectra = Float[ArrayLike, "*stimuli bins"]
_Hertz = Float[ArrayLike, " bins"]
_GAMMATONE_WIDTH = 1.019  # its width parameter, in equivalent rectangular bandwidths


def sound_energy(
    call: _Spectra, sensitivity: _Spectra, hertz: _Hertz, transmission: _Spectra = 1.0
) -> Float[Array, "*stimuli"]:
    """Phelps's equation 2.2, E = ∫ C(f)·T(f, d)·S(f) df, by the trapezoid rule.

    Example:
        >>> float(sound_energy(jnp.full(3, 2.0), 0.5, jnp.array([100, 200, 400])))
        300.0
    """
    gaps = jnp.diff(jnp.asarray(hertz))
    arriving = jnp.asarray(call) * transmission * ((jnp.pad(gaps, (1, 0)) + jnp.pad(gaps, (0, 1))) / 2)
    return jnp.einsum("...f,...f->...", arriving, jnp.asarray(sensitivity) * jnp.ones(len(gaps) + 1))


def sound_information(
    call: _Spectra,
    background: _Spectra,
    sensitivity: _Spectra,
    hertz: _Hertz,
    transmission: _Spectra = 1.0,
    internal_noise: Float[ArrayLike, ""] = 0.0,
) -> Float[Array, "*stimuli"]:
    """log₂(1 + ∫C·T·S / (∫B·S + n)) bits, for a background B as it is at the ear and internal noise n."""
    noise = sound_energy(background, sensitivity, hertz) + internal_noise
    return jnp.log1p(sound_energy(call, sensitivity, hertz, transmission) / noise) / jnp.log(2)


def literal_sound_information(
    call: _Spectra, background: _Spectra, sensitivity: _Spectra, hertz: _Hertz, transmission: _Spectra = 1.0
) -> Float[Array, "*stimuli"]:
    """Phelps's equation 2.3 as printed: log₂ ∫(C + B)·T·S − log₂ ∫B·T·S.

    It attenuates the background with the call, so spreading loss cancels, and it favours a filter of no width.
    """
    return sound_information(call, jnp.asarray(background) * transmission, sensitivity, hertz, transmission)


def at_level(spectrum: _Spectra, level_db: ArrayLike, hertz: _Hertz) -> Float[Array, "*stimuli bins"]:
    """The spectrum, scaled so that its whole energy is this level."""
    return jnp.asarray(spectrum) / sound_energy(spectrum, 1.0, hertz)[..., None] * 10 ** (jnp.asarray(level_db) / 10)


def spectral_peak(peak_hz: ArrayLike, octaves: ArrayLike, hertz: _Hertz) -> Float[Array, " bins"]:
    """A Gaussian over log frequency, of height 1 and with a standard deviation of `octaves`."""
    return jnp.exp(-0.5 * jnp.square((jnp.log2(hertz) - jnp.log2(peak_hz)) / octaves))


def tuning_curve(best_hz: ArrayLike, bandwidth_hz: ArrayLike, hertz: _Hertz) -> Float[Array, " bins"]:
    """The power response of a fourth-order gammatone filter: 1 at `best_hz`, and with an area of `bandwidth_hz`."""
    return 1 / (1 + jnp.square((jnp.asarray(hertz) - best_hz) / (_GAMMATONE_WIDTH * bandwidth_hz))) ** 4


class Habitat(Configurable):
    """How a place carries sound, and what else is heard in it. The defaults are assumed."""

    excess_db: float = setting(0.1, "attenuation beyond spreading loss", unit="dB/m/kHz", ge=0, le=100)
    noise_db: float = setting(50.0, "level of the whole background", unit="dB SPL", ge=-100, le=200)
    wind_slope: float = setting(-6.0, "slope of its broad part", unit="dB/octave", ge=-30, le=30)
    chorus_hz: float = setting(6000.0, "frequency of a band of insects", unit="Hz", gt=0)
    chorus_share: float = setting(0.2, "their share of the background's energy", ge=0, le=1)

    def transmission(self, hertz: _Hertz, distance_m: ArrayLike) -> Float[Array, " bins"]:
        """The share of the energy at 1 m that is left: spherical spreading, and a loss that grows with frequency."""
        excess = self.excess_db * (jnp.asarray(distance_m) - 1) * jnp.asarray(hertz) / 1000
        return jnp.asarray(10 ** (-excess / 10) / jnp.square(distance_m))

    def background(self, hertz: _Hertz, recorded: _Hertz | None = None) -> Float[Array, " bins"]:
        """The background at the ear. A `recorded` spectrum takes the place of the wind and the chorus."""
        if recorded is not None:
            return at_level(recorded, self.noise_db, hertz)
        wind = at_level(10 ** (self.wind_slope * jnp.log2(jnp.asarray(hertz) / 1000) / 10), self.noise_db, hertz)
        # The floor keeps a chorus that lies far outside `hertz` from dividing by zero.
        chorus = at_level(spectral_peak(self.chorus_hz, 0.2, hertz) + 1e-20, self.noise_db, hertz)
        return (1 - self.chorus_share) * wind + self.chorus_share * chorus
