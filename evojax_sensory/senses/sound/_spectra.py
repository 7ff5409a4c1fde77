"""Short-time power spectra, in units that depend on neither the sample rate nor the length of a frame."""

from collections.abc import Iterator

import numpy as np
from jaxtyping import Float

from ._sound import Sound

_BLOCK_SAMPLES = 2**20


def frame_size(sound: Sound, seconds: float) -> int:
    return max(4, round(seconds * sound.rate))


def frequencies(sound: Sound, frame: float) -> Float[np.ndarray, " bins"]:
    return np.fft.rfftfreq(frame_size(sound, frame), 1 / sound.rate)


def power_spectra(
    sound: Sound, times: Float[np.ndarray, " frames"], frame: float
) -> Iterator[Float[np.ndarray, "block bins"]]:
    """Power per Hz in Hann frames of `frame` seconds centred on `times`, a block of frames at a time.

    Frames that would reach past an end are moved inside, since an edge would sound like a click.
    """
    size = frame_size(sound, frame)
    samples = sound.samples if len(sound.samples) >= size else np.pad(sound.samples, (0, size - len(sound.samples)))
    frames = np.lib.stride_tricks.sliding_window_view(samples, size)
    starts = np.clip(np.round(times * sound.rate - size / 2).astype(int), 0, len(frames) - 1)
    window = np.hanning(size + 1)[:-1]
    block = max(1, _BLOCK_SAMPLES // size)
    for first in range(0, len(starts), block):
        chosen = frames[starts[first : first + block]].astype(float)
        chosen -= (chosen @ window / window.sum())[:, None]  # recorders add an offset
        yield np.abs(np.fft.rfft(chosen * window)) ** 2 * (2 / (sound.rate * (window @ window)))
