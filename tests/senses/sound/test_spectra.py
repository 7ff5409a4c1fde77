import tracemalloc

import numpy as np
import pytest

from evojax_sensory.senses.sound import Sound, whole_call
from evojax_sensory.senses.sound._spectra import power_spectra


@pytest.mark.parametrize("size", [440, 441])
def test_frames_lie_where_they_are_asked_for_but_never_past_an_end(size):
    rate = 22_050
    samples = np.random.default_rng(0).normal(0.3, 1, 3000)
    starts = np.array([-100, 7, 118, 228, 2900])
    (power,) = power_spectra(Sound(samples, rate), (starts + size / 2) / rate, size / rate)

    window = np.sin(np.pi * np.arange(size) / size) ** 2
    for start, spectrum in zip(starts.clip(0, len(samples) - size), power, strict=True):
        frame = samples[start : start + size]
        centred = frame - np.average(frame, weights=window)
        expected = 2 * np.abs(np.fft.rfft(centred * window)) ** 2 / (rate * np.sum(window**2))
        np.testing.assert_allclose(spectrum, expected, atol=1e-15)


def test_memory_does_not_grow_with_the_length_of_a_recording():
    def peak_bytes(seconds):
        sound = Sound(np.ones(seconds * 48_000, np.float32), 48_000)
        tracemalloc.start()
        try:
            whole_call(sound)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    whole_call(Sound(np.ones(1000), 48_000))  # so that SciPy's import is not counted
    assert peak_bytes(60) < 1.1 * peak_bytes(15)
