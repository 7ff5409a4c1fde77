import numpy as np

from evojax_sensory.senses import (
    mel_cepstrum,
)
from evojax_sensory.senses.sound import Sound


def tone(hertz, rate=8000):
    return np.sin(2 * np.pi * hertz * np.arange(rate // 4) / rate)


def test_a_cepstrum_peaks_in_the_tones_mel_band_whatever_its_level_or_rate():
    cepstrum = mel_cepstrum(Sound(tone(1000), 8000), 4000, 39)
    np.testing.assert_allclose(mel_cepstrum(Sound(0.01 * tone(1000, 44_100), 44_100), 4000, 39), cepstrum, atol=0.1)
    levels = np.cos(np.pi * np.outer(np.arange(40) + 0.5, np.arange(1, 40)) / 40) @ cepstrum
    low, middle, top = 2595 * np.log10(1 + np.array([60, 1000, 4000]) / 700)
    assert levels.argmax() == round(41 * (middle - low) / (top - low)) - 1
