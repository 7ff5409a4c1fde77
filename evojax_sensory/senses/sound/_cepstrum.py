"""The mel cepstrum, which describes a sound's timbre in a short vector."""

import numpy as np
import scipy  # whose slow parts load only when used
from jaxtyping import Float

from ._sound import Sound
from ._spectra import frequencies, power_spectra

_FRAME_S = 0.032
_HOP_S = 0.008
_MEL_BANDS = 40
_MEL_BREAK_HZ = 700  # the mel scale is nearly linear below this, and nearly logarithmic above
_LOWEST_HZ = 60.0
_AUDIBLE = 1e-3  # of the loudest frame's power
_FLOOR = 1e-5  # of the loudest cell's power


def mel_cepstrum(sound: Sound, top_hz: float, count: int = 36, parts: int = 1) -> Float[np.ndarray, " coefficients"]:
    """Mel-cepstral coefficients from 40 bands up to `top_hz`, without the zeroth, so that level does not count.

    The audible part of the sound is cut into `parts` of equal length, and each gives its mean of the first
    `count` // `parts`. A silent sound gives zeros.
    """
    per_part = count // parts
    filters = _mel_filters(frequencies(sound, _FRAME_S), top_hz)
    times = np.arange(0, sound.duration, _HOP_S)
    power = np.concatenate([block @ filters.T for block in power_spectra(sound, times, _FRAME_S)])
    if not power.any():
        return np.zeros(per_part * parts)
    log_power = np.log(_without_silent_ends(power) / power.max() + _FLOOR)
    cepstra = scipy.fft.dct(log_power, norm="ortho")[:, 1 : 1 + per_part]
    return _means_of_parts(cepstra, parts).ravel()


def _mel_filters(hertz: Float[np.ndarray, " bins"], top_hz: float) -> Float[np.ndarray, "bands bins"]:
    """Triangles that are evenly spaced on the mel scale, each reaching to the peaks of its neighbours."""
    lowest = np.log1p(_LOWEST_HZ / _MEL_BREAK_HZ)
    highest = np.log1p(top_hz / _MEL_BREAK_HZ)
    corners = _MEL_BREAK_HZ * np.expm1(np.linspace(lowest, highest, _MEL_BANDS + 2))
    return np.array([np.interp(hertz, corners[band : band + 3], [0, 1, 0]) for band in range(_MEL_BANDS)])


def _without_silent_ends(power: Float[np.ndarray, "frames bands"]) -> Float[np.ndarray, "audible bands"]:
    levels = power.sum(1)
    audible = np.flatnonzero(levels > _AUDIBLE * levels.max())
    return power[audible[0] : audible[-1] + 1]


def _means_of_parts(
    cepstra: Float[np.ndarray, "frames coefficients"], parts: int
) -> Float[np.ndarray, "parts coefficients"]:
    # With each frame repeated `parts` times, any number of frames divides evenly.
    repeated = np.repeat(cepstra, parts, axis=0)
    return np.asarray(repeated.reshape(parts, len(cepstra), -1).mean(1))
