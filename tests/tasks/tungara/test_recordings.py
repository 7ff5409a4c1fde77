import functools

import jax.numpy as jnp
import numpy as np
import pytest
import soundfile
from scipy import signal

from evojax_sensory import InputError, Notice, evolve, load
from evojax_sensory.senses import FrogCall
from evojax_sensory_tasks.tungara import Tungara


@pytest.mark.parametrize(("name", "rate", "gain"), [("a.flac", 96_000, 0.05), ("b.mp3", 44_100, 1), ("c.wav", 8000, 1)])
def test_a_recording_sounds_alike_however_it_is_stored(field_data, tmp_path, name, rate, gain):
    original = field_data / "calls/physalaemus_cuvieri.wav"
    samples = gain * signal.resample_poly(soundfile.read(original)[0], rate, 44_100)
    soundfile.write(tmp_path / name, np.stack([0 * samples, samples], 1), rate)
    usual, other = Tungara(call=original), Tungara(call=tmp_path / name)
    np.testing.assert_allclose(other.edges_hz, usual.edges_hz, rtol=0.02)
    assert other.seconds_per_step == pytest.approx(usual.seconds_per_step, rel=0.02)
    assert np.corrcoef(other.sonograms.ravel(), usual.sonograms.ravel())[0, 1] > 0.98


def save_calls(path, *calls):
    soundfile.write(path, np.concatenate([np.pad(0.5 * call.sound(16_000).samples, 4000) for call in calls]), 16_000)
    return path


def test_a_folder_pools_its_calls_and_bands_and_step_can_be_overridden(tmp_path):
    save_calls(tmp_path / "a.wav", FrogCall(), FrogCall())
    save_calls(tmp_path / "b.flac", FrogCall(2000, 1500), FrogCall(2000, 1500, duration_s=2.0))
    with pytest.warns(Notice, match="1 of 4 calls are longer"):
        task = Tungara(call=tmp_path, held_out_share=0)
    assert [name.split()[0] for name in task.call_names] == ["a.wav#1", "a.wav#2", "b.flac#1"]
    assert task.edges_hz[0] < 400
    assert task.edges_hz[-1] > 2000
    chosen = Tungara(call=tmp_path, low_hz=100, high_hz=3100, step_s=0.05, held_out_share=0)
    np.testing.assert_allclose(chosen.edges_hz, np.arange(100, 3101, 200))
    assert chosen.call_steps.tolist()[:3] == [6, 6, 6]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"low_hz": 5000, "high_hz": 9000}, "outside the bands"),
        ({"low_hz": 2000}, "high_hz well above low_hz"),
        ({"step_s": 0.001}, "longer than the window"),
        ({"call": "frog.wav", "whine": FrogCall(chucks=1)}, "Set only one"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        Tungara(**settings)


def test_probes_use_the_runs_own_ear_even_when_its_recording_is_gone(tmp_path):
    training = save_calls(tmp_path / "own.wav", FrogCall())
    task = Tungara(call=training, weight_limit=1.5)  # with larger weights, a founder may be chaotic
    evolved = evolve(task, generations=1, population=4, replicates=2, out=tmp_path / "out")
    expected = evolved.probe(training)["response"]
    moved = training.rename(tmp_path / "moved.wav")
    results = load(tmp_path / "out")
    np.testing.assert_array_equal(results.probe(moved)["response"], expected)

    with pytest.warns(Notice, match="outside the run's bands"):
        assert len(results.probe(save_calls(tmp_path / "high.wav", FrogCall(6000, 5000)))) == 2
    soundfile.write(tmp_path / "silence.wav", np.zeros(16_000), 8000)
    with pytest.warns(Notice, match="played in windows"):
        silence = results.probe(tmp_path / "silence.wav", runs=[1])
    to_silence = [results.champion(1)(jnp.zeros((steps, 15))) for steps in (70, 71)]
    assert len(silence) == np.ceil(2 / (70 * results.task().seconds_per_step))
    np.testing.assert_allclose(silence["response"], np.mean(to_silence), atol=1e-4)


def test_the_window_makes_room_for_long_calls_but_not_for_a_bout(tmp_path):
    def recording(name, *seconds):
        calls = [np.pad(FrogCall(duration_s=each).sound(22_050).samples / 2, 8000) for each in seconds]
        soundfile.write(tmp_path / name, np.concatenate(calls), 22_050)
        return tmp_path / name

    learning_all = functools.partial(Tungara, held_out_share=0)
    varied = learning_all(call=recording("varied.wav", 0.3, 0.3, 0.3, 0.9))
    assert (len(varied.sonograms), varied.calls_left_out) == (4, 0)
    assert varied.call_steps[-1] == pytest.approx(3 * varied.call_steps[0], rel=0.15)
    with pytest.warns(Notice, match="1 of 4 calls"):
        assert learning_all(call=recording("bout.wav", 0.3, 0.3, 0.3, 2.0)).call_steps.min() > 30
    two_kinds = recording("two kinds.wav", 0.2, 0.2, 0.2, 1.2, 1.2)
    with pytest.raises(InputError, match=r"2 of 5 calls.*to use them all") as refusal:
        learning_all(call=two_kinds)
    advised = float(str(refusal.value).split("step_s=")[1].split()[0])
    assert len(learning_all(call=two_kinds, step_s=advised).sonograms) == 5


def test_sonograms_that_tasks_share_cannot_be_changed_through_one_of_them(tmp_path):
    for call in (None, save_calls(tmp_path / "own.wav", FrogCall())):
        with pytest.raises(ValueError, match="read-only"):
            Tungara(call=call).sonograms[0] = 0


def test_marks_choose_the_calls_of_a_recording(tmp_path, field_data):
    recording = field_data / "calls/physalaemus_cuvieri.wav"
    (tmp_path / "labels.txt").write_text("0.085\t0.432\tcuvieri\n0.5\t0.7\twind\n1.491\t1.843\tcuvieri\n")
    task = Tungara(call=recording, marks=tmp_path / "labels.txt", marked_as="cuvieri")
    assert task.call_steps * task.seconds_per_step == pytest.approx([0.347, 0.352], abs=0.012)
    with pytest.raises(InputError, match="marked_as"):
        Tungara(call=recording, marks=tmp_path / "labels.txt")
