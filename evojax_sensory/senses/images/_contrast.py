"""The contrasts in a scene, as cells that are tuned to one spatial frequency meet them."""

from collections.abc import Sequence

import numpy as np
import scipy  # whose slow parts load only when used
from jaxtyping import Float

DARKEST = 0.003  # of white: below this, one level of 8-bit sRGB is a large contrast


def equivalent_contrasts(
    light: Float[np.ndarray, "height width"], periods: Sequence[int] = (8, 16, 32), darkest: float = DARKEST
) -> Float[np.ndarray, "periods height width"]:
    """Peli's local contrast in one-octave bands around these periods, in pixels; NaN where light is below `darkest`.

    It is a band's local amplitude over the light in all lower bands. The amplitude is taken over all phases and
    orientations, so a grating has its own Michelson contrast everywhere.
    """
    margin = 2 * max(periods)
    padding = [(margin, scipy.fft.next_fast_len(size + 2 * margin) - size - margin) for size in light.shape]
    spectrum = scipy.fft.fft2(padded := np.pad(light.astype(np.float32), padding, mode="symmetric"))
    down, across = np.meshgrid(
        *(scipy.fft.fftfreq(size).astype(np.float32) for size in padded.shape), indexing="ij", sparse=True
    )
    frequency = np.maximum(np.hypot(down, across), 1e-9)
    inside = tuple(slice(margin, margin + size) for size in light.shape)
    contrasts = []
    for period in periods:
        octaves = np.log2(frequency * period)
        band = np.square(np.cos(np.pi / 2 * np.clip(octaves, -1, 1)))
        even, odd = (
            abs(scipy.fft.ifft2(spectrum * band * turn)[inside]) for turn in (1, (across + 1j * down) / frequency)
        )
        ground = scipy.fft.ifft2(spectrum * (1 - band) * (octaves < 0)).real[inside]
        contrasts.append(np.hypot(even, odd) / np.where(ground > darkest, ground, np.nan))
    return np.array(contrasts)
