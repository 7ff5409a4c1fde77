"""The contrasts in a scene, as cells that are tuned to one spatial frequency meet them."""

from collections.abc import Sequence

import numpy as np
import scipy  # whose slow parts load only when used
from jaxtyping import Float, Real

DARKEST = 0.003  # of white: below this, one level of 8-bit sRGB is a large contrast
_LOWEST_FREQUENCY = 1e-9  # stands for zero, which has no logarithm


def equivalent_contrasts(
    light: Real[np.ndarray, "height width"], periods: Sequence[int] = (8, 16, 32), darkest: float = DARKEST
) -> Float[np.ndarray, "periods height width"]:
    """Peli's local contrast in one-octave bands around these periods, in pixels; NaN where light is below `darkest`.

    It is a band's local amplitude over the light in all lower bands. The amplitude is taken over all phases and
    orientations, so a grating has its own Michelson contrast everywhere.
    """
    margin = 2 * max(periods)
    padded = _mirrored(light.astype(np.float32), margin)
    height, width = light.shape
    inside = np.s_[margin : margin + height, margin : margin + width]
    spectrum = scipy.fft.fft2(padded)
    down = scipy.fft.fftfreq(padded.shape[0]).astype(np.float32)[:, None]
    across = scipy.fft.fftfreq(padded.shape[1]).astype(np.float32)[None, :]
    frequency = np.maximum(np.hypot(down, across), _LOWEST_FREQUENCY)
    riesz = (across + 1j * down) / frequency  # shifts the phase by a quarter cycle, at every orientation

    contrasts = []
    for period in periods:
        octaves = np.log2(frequency * period)
        band = np.square(np.cos(np.pi / 2 * np.clip(octaves, -1, 1)))
        lower_bands = np.where(octaves < 0, 1 - band, 0)
        even = abs(scipy.fft.ifft2(spectrum * band)[inside])
        odd = abs(scipy.fft.ifft2(spectrum * band * riesz)[inside])
        ground = scipy.fft.ifft2(spectrum * lower_bands).real[inside]
        contrasts.append(np.hypot(even, odd) / np.where(ground > darkest, ground, np.nan))
    return np.array(contrasts)


def _mirrored(light: Float[np.ndarray, "height width"], margin: int) -> Float[np.ndarray, "rows columns"]:
    """Padded with its mirror image by `margin`, and at the far sides by more, to a size that transforms quickly."""
    padding = []
    for size in light.shape:
        padded_size = scipy.fft.next_fast_len(size + 2 * margin)
        padding.append((margin, padded_size - size - margin))
    return np.pad(light, padding, mode="symmetric")
