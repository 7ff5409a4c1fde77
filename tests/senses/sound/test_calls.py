import numpy as np
import pandas as pd
import pytest
from scipy import signal

from evojax_sensory import InputError
from evojax_sensory.senses import FrogCall, read_sound
from evojax_sensory.senses.sound import Sound, band_edges, find_calls, sonogram, whole_call

FROGS = "physalaemus_cuvieri.wav", "physalaemus_centralis.wav"
EDGES = np.linspace(261, 1565, 16)


def spans(sound, **limits):
    return np.array([(call.onset, call.offset) for call in find_calls(sound, **limits)])


def published(field_data, frog):
    return pd.read_csv(field_data / "calls/reference.csv").query("file == @frog")


@pytest.mark.parametrize("frog", FROGS)
def test_calls_are_found_where_the_recordists_marked_them(field_data, frog):
    sound, reference = read_sound(field_data / "calls" / frog), published(field_data, frog)
    np.testing.assert_allclose(spans(sound), reference[["raven_begin_s", "raven_end_s"]], atol=0.025)
    low, high = band_edges(find_calls(sound))
    assert low < reference[["start_hz", "end_hz"]].to_numpy().min()
    assert reference["dominant_hz"].max() < high < 2500


@pytest.mark.parametrize("frog", FROGS)
@pytest.mark.parametrize(
    ("habitat", "decibels", "limits"), [("afternoon", 10, {}), ("dawn", 20, {}), ("dawn", 10, {"high_hz": 1700})]
)
def test_calls_are_found_in_a_real_forest(field_data, frog, habitat, decibels, limits):
    call = read_sound(field_data / "calls" / frog).samples
    forest = read_sound(field_data / f"calls/ambient_forest_{habitat}.wav").samples
    forest = signal.resample_poly(forest - forest.mean(), 441, 220)[-len(call) :]
    level = call[np.abs(call) > 0.02 * call.max()].std() * 10 ** (-decibels / 20)
    mixed = Sound(call + forest * level / forest.std() + 0.03, 44_100)
    np.testing.assert_allclose(spans(mixed, **limits), published(field_data, frog)[["onset_s", "offset_s"]], atol=0.1)


def test_noise_holds_no_call(field_data):
    white = np.random.default_rng(0).normal(size=80_000)
    hum = np.sin(2 * np.pi * 50 * np.arange(8000) / 8000)
    for samples in (white, white[:8000], white[:8000].cumsum(), hum, np.full(8000, 0.1), white[:3]):
        assert find_calls(Sound(samples, 8000)) == []
    assert find_calls(read_sound(field_data / "calls/ambient_forest_afternoon.wav")) == []


def test_a_click_is_no_call_and_chucks_belong_to_theirs():
    call = FrogCall(chucks=2).sound(16_000).samples
    samples = np.concatenate([np.zeros(8000), call, np.zeros(16_000), 0.3 * call, np.zeros(8000)])
    samples[22_000] = 30
    np.testing.assert_allclose(spans(Sound(samples, 16_000)), [[0.5, 0.9], [1.9, 2.3]], atol=0.015)
    assert band_edges(find_calls(Sound(samples, 16_000)))[1] > 2800


def test_a_clip_trimmed_to_its_call_is_one_call():
    tone = Sound(np.sin(2 * np.pi * 1000 * np.arange(8000) / 8000), 8000)
    np.testing.assert_allclose(spans(tone), [[0, 1]], atol=0.01)
    np.testing.assert_allclose(spans(FrogCall().sound()), [[0, 0.3]], atol=0.02)


def test_the_whine_has_the_frequencies_and_envelope_asked_for():
    call = FrogCall(1000, 500, 0.4, half_frequency_s=0.08, rise_s=0.1, fall_s=0.2, rise_shape=0.3, fall_shape=0.25)
    analytic = signal.hilbert(call.sound(48_000).samples)
    hertz = np.gradient(np.unwrap(np.angle(analytic))) * 48_000 / (2 * np.pi)

    def at(values, *times):
        return values[np.multiply(times, 48_000).astype(int)]

    np.testing.assert_allclose(at(hertz, 0.003, 0.08, 0.39), [985, 750, 503], atol=6)
    np.testing.assert_allclose(at(np.abs(analytic), 0.03, 0.1, 0.2, 0.25), [0.5, 1, 1, 0.5], atol=0.01)
    with pytest.raises(InputError, match="too short"):
        FrogCall(half_frequency_s=0.4).sound()


def test_the_sonogram_agrees_with_scipy():
    sound, edges = FrogCall().sound(), np.arange(275, 1526, 250)  # five of SciPy's bins to a band
    ours = sonogram(sound, whole_call(sound), edges, step=0.01)
    _, _, power = signal.spectrogram(sound.samples[240:], sound.rate, "hann", 960, 480, detrend=False)
    theirs = np.sqrt(np.add.reduceat(power[6:31], range(0, 25, 5))).T
    np.testing.assert_allclose(ours[1:-1], theirs / theirs.max(), atol=0.005)


@pytest.mark.parametrize(("rate", "gain"), [(8000, 1.0), (22_050, 0.001), (192_000, 1.0)])
def test_the_sonogram_depends_on_neither_rate_nor_level(rate, gain):
    usual, other = FrogCall().sound(), Sound(gain * FrogCall().sound(rate).samples, rate)
    np.testing.assert_allclose(*(sonogram(each, whole_call(each), EDGES, 0.01) for each in (usual, other)), atol=0.02)


def test_what_lies_outside_the_bands_is_not_heard():
    sound = FrogCall(5000, 4000).sound()
    assert sonogram(sound, whole_call(sound), EDGES, 0.01).max() < 0.01
