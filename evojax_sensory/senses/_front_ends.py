"""Pictures and sounds as short vectors."""

from typing import NamedTuple, Self

import numpy as np
import scipy  # whose slow parts load only when used
from jaxtyping import Float

from ._recordings import Sound
from ._spectra import frequencies, power_spectra

GLYPH_SIDE = 32
_FRAME, _HOP = 0.032, 0.008  # s
_MEL_BANDS, _LOWEST_HZ = 40, 60.0
_AUDIBLE, _FLOOR = 1e-3, 1e-5  # of the loudest frame, and of the loudest cell


def as_glyph(picture: Float[np.ndarray, "height width"]) -> Float[np.ndarray, "32 32"]:
    """A mark on a plain ground, made light on dark, cropped, and centred at full size in a square. Blank stays so."""
    from PIL import Image

    border = np.concatenate([picture[[0, -1]].ravel(), picture[:, [0, -1]].ravel()])
    ink = (
        picture.max() - picture if np.median(border) > (picture.min() + picture.max()) / 2 else picture - picture.min()
    )
    if not ink.any():
        return np.zeros((GLYPH_SIDE, GLYPH_SIDE), np.float32)
    rows, columns = np.nonzero(ink > ink.max() / 2)
    mark = ink[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1] / ink.max()
    square = np.pad(mark, [(gap // 2, gap - gap // 2) for gap in max(mark.shape) - np.array(mark.shape)])
    return np.asarray(Image.fromarray(square.astype(np.float32)).resize((GLYPH_SIDE,) * 2, Image.Resampling.BILINEAR))


class Components(NamedTuple):
    """Principal components. Calling gives a vector's scores on them."""

    mean: Float[np.ndarray, " features"]
    axes: Float[np.ndarray, "features components"]

    @classmethod
    def of(cls, vectors: Float[np.ndarray, "examples features"], count: int) -> Self:
        """The first `count`, or all that there are. Each axis has its largest element positive."""
        mean, size = vectors.mean(0, dtype=float), vectors.shape[1]
        kept = max(1, min(count, size, len(vectors) - 1))
        axes = scipy.linalg.eigh((vectors - mean).T @ (vectors - mean), subset_by_index=(size - kept, size - 1))[1][
            :, ::-1
        ]
        return cls(mean, axes * np.sign(axes[np.abs(axes).argmax(0), range(kept)]))

    def __call__(self, vectors: Float[np.ndarray, "*examples features"]) -> Float[np.ndarray, "*examples components"]:
        return np.asarray((vectors - self.mean) @ self.axes)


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
