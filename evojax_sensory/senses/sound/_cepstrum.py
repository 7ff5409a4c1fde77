"""A sound as a short vector."""

import numpy as np
import scipy  # whose slow parts load only when used
from jaxtyping import Float

from ._sound import Sound
from ._spectra import frequencies, power_spectra

_FRAME, _HOP = 0.032, 0.008  # s
_MEL_BANDS, _LOWEST_HZ = 40, 60.0
_AUDIBLE, _FLOOR = 1e-3, 1e-5  # of the loudest frame, and of the loudest cell


def mel_cepstrum(sound: Sound, top_hz: float, count: int = 36, parts: int = 1) -> Float[np.ndarray, " coefficients"]:
    """Mel-cepstral coefficients from 40 bands up to `top_hz`, without the zeroth, so that level does not count.

    The audible part of the sound is cut into `parts` of equal length, and each gives its mean of the first
    `count` // `parts`. A silent sound gives zeros.
    """
    mels = np.linspace(np.log1p(_LOWEST_HZ / 700), np.log1p(top_hz / 700), _MEL_BANDS + 2)
    hertz, corners = frequencies(sound, _FRAME), 700 * np.expm1(mels)
    filters = np.array([np.interp(hertz, corners[band : band + 3], [0, 1, 0]) for band in range(_MEL_BANDS)])
    times = np.arange(0, sound.duration, _HOP)
    power = np.concatenate([block @ filters.T for block in power_spectra(sound, times, _FRAME)])
    if not power.any():
        return np.zeros(count // parts * parts)
    audible = np.flatnonzero(power.sum(1) > _AUDIBLE * power.sum(1).max())
    levels = np.log(power[audible[0] : audible[-1] + 1] / power.max() + _FLOOR)
    cepstra = np.repeat(scipy.fft.dct(levels, norm="ortho")[:, 1 : 1 + count // parts], parts, axis=0)
    return np.asarray(cepstra.reshape(parts, len(levels), -1).mean(1).ravel())
