import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
import pytest
import soundfile
from scipy import signal, stats

from evojax_sensory import InputError, Notice, evolve, load
from evojax_sensory.costs import Costs
from evojax_sensory.senses import FrogCall
from evojax_sensory_tasks.tungara import Tungara, matched_noise


def test_matched_noise_is_a_fair_shuffle_of_each_step():
    sound = jnp.tile(jnp.arange(4), (24_000, 1))
    noise = np.asarray(matched_noise(sound, jr.key(0)))
    np.testing.assert_array_equal(np.sort(noise), sound)
    counts = np.unique(noise, axis=0, return_counts=True)[1]
    assert len(counts) == 24
    assert stats.chisquare(counts).pvalue > 1e-4


def test_calls_fall_whole_at_every_place_and_their_noise_has_their_energies():
    task = Tungara(pairs=2000, speckle=0.0)
    calls, noises = np.asarray(task.stimuli(jr.key(0)))
    length, starts = task.call_steps[0], calls.any(2).argmax(1)
    assert set(starts) == set(range(70 - length + 1))
    for call, start in zip(calls[:50], starts, strict=False):
        np.testing.assert_array_equal(call[start : start + length], task.sonograms[0, :length])
    np.testing.assert_array_equal(np.sort(calls), np.sort(noises))
    speckled = np.asarray(Tungara(pairs=2000, speckle=0.05).stimuli(jr.key(0)))
    replaced = speckled[speckled != np.stack([calls, noises])]
    assert stats.binomtest(len(replaced), speckled.size, 0.05).pvalue > 1e-4
    assert stats.kstest(replaced, "uniform").pvalue > 1e-4


@pytest.mark.parametrize("formula", ["signed", "literal"])
def test_fitness_is_the_papers_formula_less_costs(formula):
    task = Tungara(formula=formula, steps=12, costs=Costs(1e-3, 1e-4, 1e-5))
    stimuli, signs = task.stimuli(jr.key(0)), set()
    score = jax.jit(lambda net: task.score(net, stimuli, None))

    def trial(net, sound, early):
        start = jax.tree.map(lambda activity: early * activity, net.step(net.at_rest(), jnp.zeros(task.bands)))
        return net.respond(sound, start=start)

    in_turn = jax.vmap(trial, (None, 0, 0))
    respond = jax.jit(lambda net: jax.vmap(in_turn, (None, 0, None))(net, stimuli, jnp.arange(6) % 2 == 1))
    for seed in range(12):
        net = Tungara(weight_limit=1.5).individual(jr.key(seed))
        calls, noises = np.asarray(respond(net).output)[..., 0]
        signalling = np.mean(respond(net).signalling)
        lead = calls - noises
        signs.add(np.sign(np.mean(lead * abs(lead))))
        mean_square = np.mean(lead**2) if formula == "literal" else max(np.mean(lead * abs(lead)), 0)
        weights = sum(
            np.abs(w).sum() for w in (net.features.weight, net.feedback, net.context.weight, net.output.weight)
        )
        cost = 25e-3 + 1e-4 * weights + 1e-5 * signalling
        assert score(net).fitness == pytest.approx(float(np.sqrt(mean_square) + 0.01 - cost), abs=1e-5)
    assert signs == {-1, 1}


@pytest.mark.parametrize(
    "frog",
    [
        pytest.param(None, marks=pytest.mark.thorough),
        "physalaemus_cuvieri.wav",
        pytest.param("physalaemus_centralis.wav", marks=pytest.mark.thorough),
    ],
)
def test_most_runs_come_to_recognise_the_call_with_default_settings(request, frog):
    path = frog and request.getfixturevalue("field_data") / "calls" / frog
    results = evolve(Tungara(call=path))
    assert (results.runs["call_response"] - results.runs["noise_response"] >= 0.7).sum() >= 14
    if path:
        responses = results.probe(path)
        assert list(responses["stimulus"].unique()) == [f"{frog}#{number}" for number in (1, 2, 3)]
        assert responses["response"].median() > 0.9


def test_without_selection_nothing_is_recognised():
    runs = evolve(Tungara(), generations=40, settings={"selection": "drift"}).runs
    assert (runs["call_response"] - runs["noise_response"] < 0.7).all()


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
        task = Tungara(call=tmp_path)
    assert [name.split()[0] for name in task.call_names] == ["a.wav#1", "a.wav#2", "b.flac#1"]
    assert task.edges_hz[0] < 400
    assert task.edges_hz[-1] > 2000
    chosen = Tungara(call=tmp_path, low_hz=100, high_hz=3100, step_s=0.05)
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
    evolved = evolve(Tungara(call=training), generations=1, population=4, replicates=2, out=tmp_path / "out")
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

    varied = Tungara(call=recording("varied.wav", 0.3, 0.3, 0.3, 0.9))
    assert (len(varied.sonograms), varied.calls_left_out) == (4, 0)
    assert varied.call_steps[-1] == pytest.approx(3 * varied.call_steps[0], rel=0.15)
    with pytest.warns(Notice, match="1 of 4 calls"):
        assert Tungara(call=recording("bout.wav", 0.3, 0.3, 0.3, 2.0)).call_steps.min() > 30
    two_kinds = recording("two kinds.wav", 0.2, 0.2, 0.2, 1.2, 1.2)
    with pytest.raises(InputError, match=r"2 of 5 calls.*to use them all") as refusal:
        Tungara(call=two_kinds)
    advised = float(str(refusal.value).split("step_s=")[1].split()[0])
    assert len(Tungara(call=two_kinds, step_s=advised).sonograms) == 5
