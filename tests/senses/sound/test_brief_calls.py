import numpy as np
import pytest
import soundfile
from scipy import signal

from evojax_sensory import InputError
from evojax_sensory.senses import FrogCall, read_calls, read_sound
from evojax_sensory.senses.sound import Sound, band_edges, find_calls
from evojax_sensory_tasks.matched_filter import MatchedFilter
from evojax_sensory_tasks.tungara import Tungara

RATE = 250_000


def sweep(start_hz, end_hz, seconds, rate=RATE):
    time = np.arange(round(seconds * rate)) / rate
    return 0.4 * signal.chirp(time, start_hz, seconds, end_hz) * signal.windows.tukey(len(time), 0.3)


def scene(note, onsets, rate=RATE):
    """A second of hiss, with the note at each onset."""
    samples = np.random.default_rng(0).normal(0, 0.002, rate)
    for onset in onsets:
        samples[round(onset * rate) :][: len(note)] += note
    return samples


def spans(calls):
    return [(call.onset, call.offset) for call in calls]


@pytest.mark.parametrize(
    ("start_hz", "end_hz", "seconds", "interval"),
    [(70e3, 45e3, 0.005, 0.08), (100e3, 30e3, 0.0025, 0.05), (24e3, 18e3, 0.02, 0.15), (82e3, 82e3, 0.05, 0.09)],
    ids=["shallow sweep", "steep sweep", "low", "constant frequency"],
)
@pytest.mark.parametrize("limits", [{}, {"low_hz": 16e3, "high_hz": 110e3}])
def test_each_of_a_bats_pulses_is_a_call_at_its_own_frequencies(start_hz, end_hz, seconds, interval, limits):
    onsets = 0.1 + interval * np.arange(5)
    calls = find_calls(Sound(scene(sweep(start_hz, end_hz, seconds), onsets), RATE), **limits)
    np.testing.assert_allclose(spans(calls), np.transpose([onsets, onsets + seconds]), atol=0.0008 + seconds / 40)
    assert all(call.share_within(end_hz - 1500, start_hz + 1500) > 0.98 for call in calls)
    low, high = band_edges(calls)
    assert 0.7 * end_hz < low < end_hz <= start_hz < high < 1.2 * start_hz


@pytest.mark.parametrize(("frog_gain", "bat_gain", "onsets"), [(1, 0.2, [0.5]), (0.05, 1, [0.1, 0.2, 0.3])])
def test_the_louder_of_a_frog_and_a_bat_is_taken(frog_gain, bat_gain, onsets):
    samples = scene(bat_gain * sweep(70e3, 45e3, 0.005), [0.1, 0.2, 0.3])
    samples += scene(frog_gain * FrogCall().sound(RATE).samples, [0.5])
    np.testing.assert_allclose([call.onset for call in find_calls(Sound(samples, RATE))], onsets, atol=0.01)


def test_a_clip_trimmed_to_a_long_ultrasonic_whistle_is_one_call():
    whistle = sweep(22e3, 22e3, 0.4) * np.hanning(round(0.4 * RATE)) ** 0.25
    np.testing.assert_allclose(spans(find_calls(Sound(whistle, RATE))), [[0, 0.4]], atol=0.025)


def test_snapping_twigs_are_no_bats():
    snap = np.random.default_rng(1).normal(size=2000) * np.exp(-np.arange(2000) / 500)
    assert find_calls(Sound(scene(snap, [0.1, 0.4, 0.7]), RATE)) == []
    assert find_calls(Sound(scene(snap, []), RATE)) == []


def test_a_real_frog_is_found_alike_by_an_ultrasonic_recorder(field_data):
    usual = read_sound(field_data / "calls/physalaemus_cuvieri.wav")
    fast = Sound(signal.resample_poly(usual.samples, 4, 1), 4 * usual.rate)
    np.testing.assert_allclose(spans(find_calls(fast)), spans(find_calls(usual)), atol=0.006)


def test_brief_audible_calls_are_found_by_the_setting_that_the_refusal_names(tmp_path):
    onsets = np.array([0.2, 0.5, 0.8])
    soundfile.write(path := tmp_path / "ticks.wav", scene(sweep(4200, 3800, 0.008, 44_100), onsets, 44_100), 44_100)
    with pytest.raises(InputError, match="shortest_call_s"):
        Tungara(call=path)
    _, calls = read_calls(path, shortest_call_s=0.004)
    np.testing.assert_allclose(spans(calls), np.transpose([onsets, onsets + 0.008]), atol=0.0015)
    task = Tungara(call=path, shortest_call_s=0.004, held_out_share=0)
    assert len(task.sonograms) == len(task.read_probe(path)) == 3
    assert MatchedFilter(call=path, shortest_call_s=0.004).usual_hz == pytest.approx(4000, abs=200)


def test_the_tasks_hear_a_bat(tmp_path):
    soundfile.write(path := tmp_path / "bat.wav", scene(sweep(70e3, 45e3, 0.005), [0.2, 0.28, 0.36]), RATE)
    task = Tungara(call=path, held_out_share=0)
    assert len(task.sonograms) == 3
    centres = (task.edges_hz[1:] + task.edges_hz[:-1]) / 2
    loudest = centres[task.sonograms[0, : task.call_steps[0]].argmax(1)]
    slope = np.polyfit(task.seconds_per_step * np.arange(len(loudest))[8:-8], loudest[8:-8], 1)[0]
    assert slope == pytest.approx(-25e3 / 0.005, rel=0.15)
    assert 45e3 < MatchedFilter(call=path, high_hz=1e5).usual_hz < 70e3
