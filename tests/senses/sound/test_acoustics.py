import numpy as np
import pytest
import soundfile
from scipy import integrate, signal

from evojax_sensory import InputError, senses

HERTZ = np.geomspace(100, 10_000, 2000)


def test_energy_and_information_are_the_integrals_of_the_equations():
    random = np.random.default_rng(0)
    calls = random.uniform(size=(3, 2000))
    background, sensitivity, transmission = random.uniform(size=(3, 2000))

    def integral(values):
        return integrate.trapezoid(values * sensitivity, HERTZ)

    scene = calls, background, sensitivity, HERTZ, transmission
    energy = integral(calls * transmission)
    np.testing.assert_allclose(senses.sound.sound_energy(calls, sensitivity, HERTZ, transmission), energy, rtol=1e-4)
    at_ear = np.log2(1 + energy / (integral(background) + 500))
    np.testing.assert_allclose(senses.sound_information(*scene, internal_noise=500), at_ear, rtol=1e-4)
    printed = np.log2(integral((calls + background) * transmission)) - np.log2(integral(background * transmission))
    np.testing.assert_allclose(senses.sound.literal_sound_information(*scene), printed, rtol=1e-4)
    np.testing.assert_allclose(
        senses.sound.literal_sound_information(*scene[:-1], transmission / 1e4), printed, rtol=1e-4
    )


def test_a_tuning_curve_is_scipys_gammatone_and_its_area_is_its_bandwidth():
    bandwidth = 24.7 + 2000 / 9.26449  # the human one at 2 kHz, which SciPy uses
    response = signal.freqz(*signal.gammatone(2000, "fir", numtaps=4000, fs=96_000), HERTZ, fs=96_000)[1]
    np.testing.assert_allclose(curve := senses.tuning_curve(2000, bandwidth, HERTZ), abs(response) ** 2, atol=2e-3)
    assert integrate.trapezoid(curve, HERTZ) == pytest.approx(bandwidth, rel=1e-3)


def test_a_habitat_in_decibels_by_hand():
    habitat = senses.Habitat(excess_db=0.2, noise_db=60, wind_slope=-6, chorus_hz=5000, chorus_share=0.25)
    loss = -10 * np.log10(habitat.transmission(np.array([1000, 4000]), 100))
    np.testing.assert_allclose(loss, [40 + 19.8, 40 + 79.2], rtol=1e-5)
    background = np.asarray(habitat.background(HERTZ))
    assert integrate.trapezoid(background, HERTZ) == pytest.approx(1e6, rel=1e-4)
    assert -np.diff(np.interp([200, 800], HERTZ, 10 * np.log10(background)))[0] == pytest.approx(12, abs=0.01)


@pytest.mark.parametrize("name", ["ambient_forest_dawn.wav", "ambient_forest_afternoon.wav"])
def test_real_backgrounds_agree_with_welchs_method(field_data, name):
    samples, rate = soundfile.read(path := field_data / "calls" / name)
    hertz, power = signal.welch(samples, rate, nperseg=440)
    inside = (hertz >= 300) & (hertz <= 8000)
    spectrum = senses.sound.ambient_spectrum(path, hertz[inside])
    assert np.abs(10 * np.log10(spectrum / (power[inside] / power[inside].mean()))).max() < 0.5
    bands = np.square(senses.sound.ambient_sonogram(path, np.arange(1025, 5026, 1000), 0.01, 50)).mean(0)
    expected = power[21:101].reshape(4, 20).sum(1)
    np.testing.assert_allclose(bands, expected / expected.sum(), rtol=0.1)


@pytest.mark.parametrize(
    ("samples", "rate", "message"),
    [
        (np.zeros(16_000), 16_000, "silent"),
        (np.sin(range(8000)), 4000, "nothing above 2000 Hz"),
        (np.sin(range(800)), 16_000, "shorter"),
    ],
)
def test_a_background_that_cannot_serve_is_refused(tmp_path, samples, rate, message):
    soundfile.write(path := tmp_path / "place.wav", samples / 2, rate)
    with pytest.raises(InputError, match=message):
        senses.sound.ambient_sonogram(path, np.linspace(500, 3000, 6), 0.01, 50)
