"""Sound from a caller to an ear: the energy that the ear captures, and the information in it.

Spectra are energy per Hz, with frequency on the last axis. An energy of 1 is 0 dB SPL.
"""

import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Float, Real

Hertz = Real[ArrayLike, " bins"]
Spectra = Real[ArrayLike, "..."]
"""Spectra that broadcast against each other. A single number is a flat spectrum."""
Parameter = Real[ArrayLike, "..."]
"""A number, or an array that broadcasts against the spectra."""

_GAMMATONE_WIDTH = 1.019  # its width parameter, in equivalent rectangular bandwidths
_GAMMATONE_ORDER = 4


def sound_energy(
    call: Spectra, sensitivity: Spectra, hertz: Hertz, transmission: Spectra = 1.0
) -> Float[Array, "*stimuli"]:
    """The energy that an ear captures: Phelps's equation 2.2, E = ∫ C(f)·T(f, d)·S(f) df, by the trapezoid rule.

    Example:
        >>> float(sound_energy(jnp.full(3, 2.0), 0.5, jnp.array([100, 200, 400])))
        300.0
    """
    widths = _trapezoid_weights(hertz)
    arriving = jnp.asarray(call) * transmission * widths
    sensitivity_per_bin = jnp.asarray(sensitivity) * jnp.ones(len(widths))
    return jnp.einsum("...f,...f->...", arriving, sensitivity_per_bin)


def sound_information(
    call: Spectra,
    background: Spectra,
    sensitivity: Spectra,
    hertz: Hertz,
    transmission: Spectra = 1.0,
    internal_noise: Parameter = 0.0,
) -> Float[Array, "*stimuli"]:
    """The bits that an ear gets from a call: log₂(1 + ∫C·T·S / (∫B·S + n)).

    B is the background as it is at the ear, and n is the ear's internal noise.
    """
    noise = sound_energy(background, sensitivity, hertz) + internal_noise
    signal = sound_energy(call, sensitivity, hertz, transmission)
    return jnp.log1p(signal / noise) / jnp.log(2)


def literal_sound_information(
    call: Spectra, background: Spectra, sensitivity: Spectra, hertz: Hertz, transmission: Spectra = 1.0
) -> Float[Array, "*stimuli"]:
    """Phelps's equation 2.3 as printed: log₂ ∫(C + B)·T·S − log₂ ∫B·T·S.

    It attenuates the background with the call, so spreading loss cancels, and it favours a filter of no width.
    """
    attenuated_background = jnp.asarray(background) * transmission
    return sound_information(call, attenuated_background, sensitivity, hertz, transmission)


def at_level(spectrum: Spectra, level_db: Parameter, hertz: Hertz) -> Float[Array, "*stimuli bins"]:
    """The spectrum, scaled so that its whole energy is this level."""
    energy = sound_energy(spectrum, 1.0, hertz)
    with_unit_energy = jnp.asarray(spectrum) / energy[..., None]
    return with_unit_energy * from_decibels(level_db)


def spectral_peak(peak_hz: Parameter, octaves: Parameter, hertz: Parameter) -> Float[Array, "..."]:
    """A Gaussian over log frequency, of height 1 and with a standard deviation of `octaves`."""
    octaves_from_peak = jnp.log2(hertz) - jnp.log2(peak_hz)
    return jnp.exp(-0.5 * jnp.square(octaves_from_peak / octaves))


def tuning_curve(best_hz: Parameter, bandwidth_hz: Parameter, hertz: Parameter) -> Float[Array, "..."]:
    """The power response of a fourth-order gammatone filter: 1 at `best_hz`, and with an area of `bandwidth_hz`."""
    detuning = (jnp.asarray(hertz) - best_hz) / (_GAMMATONE_WIDTH * bandwidth_hz)
    return 1 / (1 + jnp.square(detuning)) ** _GAMMATONE_ORDER


def from_decibels(decibels: Real[ArrayLike, "*shape"]) -> Float[Array, "*shape"]:
    """The ratio of energies that a number of decibels stands for."""
    return 10 ** (jnp.asarray(decibels) / 10)


def _trapezoid_weights(hertz: Hertz) -> Float[Array, " bins"]:
    """Each frequency stands for half of the gap on either side of it."""
    gaps = jnp.diff(jnp.asarray(hertz))
    gap_below = jnp.pad(gaps, (1, 0))
    gap_above = jnp.pad(gaps, (0, 1))
    return (gap_below + gap_above) / 2
