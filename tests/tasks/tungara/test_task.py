import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
import pytest
from scipy import stats

from evojax_sensory import evolve
from evojax_sensory.costs import Costs
from evojax_sensory_tasks.tungara import PAPER_STIMULI, Tungara, matched_noise, responses


def test_matched_noise_is_a_fair_shuffle_of_each_step():
    sound = jnp.tile(jnp.arange(4), (24_000, 1))
    noise = np.asarray(matched_noise(sound, jr.key(0)))
    np.testing.assert_array_equal(np.sort(noise), sound)
    counts = np.unique(noise, axis=0, return_counts=True)[1]
    assert len(counts) == 24
    assert stats.chisquare(counts).pvalue > 1e-4


def test_calls_fall_whole_at_every_place_and_their_noise_has_their_energies():
    task = Tungara(pairs=2001, speckle=0.0)
    sounds = np.asarray(task.stimuli(jr.key(0)))
    calls, noises, silences = task.by_kind(sounds).values()
    assert not silences.any()
    length = task.call_steps[0]
    starts = calls.any(2).argmax(1)
    assert set(starts) == set(range(70 - length + 1))
    for call, start in zip(calls[:50], starts, strict=False):
        np.testing.assert_array_equal(call[start : start + length], task.sonograms[0, :length])
    np.testing.assert_array_equal(np.sort(calls), np.sort(noises))
    speckled = np.asarray(Tungara(pairs=2001, speckle=0.05).stimuli(jr.key(0)))
    replaced = speckled[speckled != sounds]
    assert stats.binomtest(len(replaced), speckled.size, 0.05).pvalue > 1e-4
    assert stats.kstest(replaced, "uniform").pvalue > 1e-4


@pytest.mark.parametrize("formula", ["signed", "literal"])
def test_fitness_is_the_papers_formula_less_costs(formula):
    task = Tungara(formula=formula, steps=12, costs=Costs(1e-3, 1e-4, 1e-5), **PAPER_STIMULI)
    stimuli = task.stimuli(jr.key(0))
    paired = stimuli.reshape(2, 6, 12, task.bands)
    signs = set()
    score = jax.jit(lambda net: task.score(net, stimuli, jr.key(1)))

    def trial(net, sound, early):
        start = jax.tree.map(lambda activity: early * activity, net.step(net.at_rest(), jnp.zeros(task.bands)))
        return net.respond(sound, start=start)

    in_turn = jax.vmap(trial, (None, 0, 0))
    respond = jax.jit(lambda net: jax.vmap(in_turn, (None, 0, None))(net, paired, jnp.arange(6) % 2 == 1))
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
    path = None if frog is None else request.getfixturevalue("field_data") / "calls" / frog
    results = evolve(Tungara(call=path))
    table = responses(results)
    assert ((table["to_training_call"] > 0.7) & (table["to_noise"] < 0.3) & (table["to_silence"] < 0.3)).sum() >= 14
    if path:
        probed = results.probe(path)
        assert list(probed["stimulus"].unique()) == [f"{frog}#{number}" for number in (1, 2, 3)]
        assert probed["response"].median() > 0.9


def test_without_selection_nothing_is_recognised():
    runs = evolve(Tungara(), generations=40, settings={"selection": "drift"}).runs
    assert (runs["call_response"] - runs["noise_response"] < 0.7).all()


def test_a_real_background_is_heard_at_the_stated_level_in_call_and_noise_alike(field_data):
    options = {"pairs": 3001, "speckle": 0.0}
    task = Tungara(background=field_data / "calls/ambient_forest_afternoon.wav", signal_to_noise_db=6.0, **options)
    noisy, clean = (np.square(np.asarray(each.stimuli(jr.key(0)), float)) for each in (task, Tungara(**options)))
    added = task.by_kind(noisy - clean)
    np.testing.assert_allclose(added["call"], added["noise"], atol=1e-4)
    np.testing.assert_allclose(added["silence"], added["call"][:2], atol=1e-4)
    call_power = task.by_kind(clean)["call"].sum((1, 2)).mean() / task.call_steps[0]
    assert 10 * np.log10(call_power / added["call"].sum(2).mean()) == pytest.approx(6, abs=0.2)
