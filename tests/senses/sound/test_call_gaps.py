"""Synthetic crickets and bats, whose pulses or whose bouts can be made the call."""

import numpy as np
import pytest
import soundfile
from scipy import signal

from evojax_sensory import InputError
from evojax_sensory.senses import read_calls
from evojax_sensory.senses.sound import Sound, find_calls

CHIRPS = 0.2 + 0.2 * np.arange(5)  # 85 ms apart, which the usual gap would bridge
PULSES = (CHIRPS[:, None] + 0.033 * np.arange(4)).ravel()
PULSE_S = 0.016


def pulse_train(onsets, seconds, start_hz, end_hz, rate, length_s):
    time = np.arange(round(seconds * rate)) / rate
    pulse = 0.4 * signal.chirp(time, start_hz, seconds, end_hz) * signal.windows.tukey(len(time), 0.3)
    samples = np.random.default_rng(0).normal(0, 0.002, round(length_s * rate))
    for onset in onsets:
        samples[round(onset * rate) :][: len(pulse)] += pulse
    return Sound(samples, rate)


def cricket():
    return pulse_train(PULSES, PULSE_S, 4800, 4600, 44_100, length_s=1.5)


def assert_spans(calls, onsets, seconds, within):
    spans = [(call.onset, call.offset) for call in calls]
    np.testing.assert_allclose(spans, np.transpose([onsets, np.add(onsets, seconds)]), atol=within)


@pytest.mark.parametrize("shortest_call_s", [None, 0.002, 0.01, 0.06])
def test_a_crickets_chirps_can_be_the_calls(shortest_call_s):
    calls = find_calls(cricket(), shortest_call_s=shortest_call_s, call_gap_s=0.04)
    assert_spans(calls, CHIRPS, 3 * 0.033 + PULSE_S, within=0.008)


@pytest.mark.parametrize("call_gap_s", [0.002, 0.01])
def test_a_crickets_pulses_can_be_the_calls(tmp_path, call_gap_s):
    soundfile.write(path := tmp_path / "cricket.wav", *cricket())
    _, calls = read_calls(path, shortest_call_s=0.01, call_gap_s=call_gap_s)
    assert_spans(calls, PULSES, PULSE_S, within=0.002)
    assert all(abs(call.hertz[call.power.argmax()] - 4700) < call.bin_width_hz for call in calls)


def test_pulses_that_a_gap_parts_must_still_be_as_long_as_a_call():
    assert find_calls(cricket(), call_gap_s=0.01) == []


def test_without_a_gap_it_is_ten_thirds_of_the_shortest_call():
    assert len(find_calls(cricket())) == 1
    assert len(find_calls(cricket(), shortest_call_s=0.01)) == len(CHIRPS)
    assert len(find_calls(cricket(), shortest_call_s=0.003)) == len(PULSES)


@pytest.mark.parametrize(("gap_over_silence", "count"), [(0.75, 2), (1.3, 1)])
@pytest.mark.parametrize("silence_s", [0.01, 0.3])
def test_notes_are_parted_by_about_the_gap_that_is_asked_for(silence_s, gap_over_silence, count):
    notes = pulse_train([0.2, 0.25 + silence_s], 0.05, 3000, 3000, 22_050, length_s=1)
    assert len(find_calls(notes, call_gap_s=gap_over_silence * silence_s)) == count


def test_a_bats_feeding_buzz_is_one_call_or_many():
    onsets = 0.1 + 0.007 * np.arange(12)
    buzz = pulse_train(onsets, 0.003, 60e3, 35e3, 250_000, length_s=0.4)
    assert_spans(find_calls(buzz), onsets[:1], 11 * 0.007 + 0.003, within=0.01)
    assert_spans(find_calls(buzz, call_gap_s=0.002), onsets, 0.003, within=0.0005)


def test_a_bats_passes_can_be_the_calls():
    passes = np.array([0.1, 0.8])
    onsets = (passes[:, None] + 0.08 * np.arange(3)).ravel()
    bat = pulse_train(onsets, 0.005, 70e3, 45e3, 250_000, length_s=1.1)
    assert_spans(find_calls(bat, call_gap_s=0.2), passes, 0.165, within=0.012)


@pytest.mark.parametrize("call_gap_s", [0.0, -1.0, np.nan])
def test_an_impossible_gap_is_refused(call_gap_s):
    with pytest.raises(InputError, match="call_gap_s"):
        find_calls(cricket(), call_gap_s=call_gap_s)
