"""Short-time power spectra, in units that depend on neither the sample rate nor the length of a frame."""

from collections.abc import Iterable, Iterator

import numpy as np
import scipy  # whose slow parts load only when used
from jaxtyping import Float

from ._sound import Sound

_BLOCK_SAMPLES = 2**20  # transformed at once, however long the recording is
_SHORTEST_FRAME = 4  # samples


def frequencies(sound: Sound, frame_s: float) -> Float[np.ndarray, " bins"]:
    """The frequencies of the bins that `power_spectra` gives."""
    return np.fft.rfftfreq(_frame_size(sound, frame_s), 1 / sound.rate)


def power_spectra(
    sound: Sound, times: Float[np.ndarray, " frames"], frame_s: float
) -> Iterator[Float[np.ndarray, "block bins"]]:
    """Power per Hz in Hann frames that are centred on `times`, a block of frames at a time."""
    size = _frame_size(sound, frame_s)
    window = scipy.signal.windows.hann(size, sym=False)
    transform = scipy.signal.ShortTimeFFT(window, hop=size, fs=sound.rate, scale_to="psd", phase_shift=None)
    for frames in _blocks_of_frames(sound, times, size):
        offsets = frames @ window / window.sum()  # which recorders add
        # SciPy hops by a whole number of samples, and `times` need not. So each frame is a signal of one slice.
        power = transform.spectrogram(frames - offsets[:, None], p0=0, p1=1, k_offset=transform.m_num_mid)
        yield 2 * power[:, :, 0]  # with that of the negative frequencies


def mean_spectrum(blocks: Iterable[Float[np.ndarray, "block bins"]]) -> Float[np.ndarray, " bins"]:
    """The mean over all frames, without holding more than one block of them."""
    sums = []
    frames = 0
    for block in blocks:
        sums.append(block.sum(0))
        frames += len(block)
    return np.asarray(np.sum(sums, axis=0) / frames)


def _frame_size(sound: Sound, frame_s: float) -> int:
    return max(_SHORTEST_FRAME, round(frame_s * sound.rate))


def _blocks_of_frames(
    sound: Sound, times: Float[np.ndarray, " frames"], size: int
) -> Iterator[Float[np.ndarray, "block samples"]]:
    """Frames that would reach past an end are moved inside, since an edge would sound like a click."""
    samples = sound.samples
    if len(samples) < size:
        samples = np.pad(samples, (0, size - len(samples)))
    frame_from = np.lib.stride_tricks.sliding_window_view(samples, size)
    starts = np.round(times * sound.rate - size / 2).astype(int)
    starts = np.clip(starts, 0, len(samples) - size)
    per_block = max(1, _BLOCK_SAMPLES // size)
    for first in range(0, len(starts), per_block):
        yield frame_from[starts[first : first + per_block]].astype(float)
