import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
import pytest
from minisom import MiniSom

from evojax_sensory import InputError, population_map
from evojax_sensory.networks import (
    Hebbian,
    Junction,
    Kohonen,
    LearningSchedule,
    Source,
    label_information,
    magnification_exponent,
    on_sphere,
    quantisation_error,
    topographic_error,
)

KEY = jr.key(0)


@pytest.mark.parametrize(("shape", "features"), [((11, 7), 5), ((7, 11), 100), ((1, 5), 1)])
def test_weights_and_errors_agree_with_minisom(shape, features):
    stimuli = np.random.default_rng(0).normal(size=(200, features))
    peer = MiniSom(*shape, features, 2.0, random_seed=1)
    decay = 1 / (1 + np.arange(200) / 100)
    start = 0.1 * np.random.default_rng(1).normal(size=(*shape, features))
    peer.get_weights()[:] = start
    ours = Kohonen(features, shape, key=KEY).with_grid(start).learn(stimuli, LearningSchedule(0.5 * decay, 2 * decay))
    peer.train(stimuli, len(stimuli))
    np.testing.assert_allclose(ours.grid, peer.get_weights(), atol=1e-4)
    assert quantisation_error(ours, stimuli) == pytest.approx(peer.quantization_error(stimuli), rel=1e-4)
    assert topographic_error(ours, stimuli) == pytest.approx(peer.topographic_error(stimuli))
    assert ours(ours.grid[-1, -1]).tolist() == [shape[0] - 1, shape[1] - 1]


@pytest.mark.parametrize("rule", [Kohonen, Hebbian])
def test_a_masked_map_learns_as_the_smaller_map_does_in_a_population(rule):
    stimuli = on_sphere(jr.normal(KEY, (40, 3)))
    schedule = LearningSchedule.shrinking(40, (0.5, 0.1), (2, 0.5))
    sizes, start = np.array([[3, 5], [8, 9], [1, 1], [6, 2]]), rule(3, (8, 9), key=KEY).grid
    learn = population_map(lambda size, seen: rule(3, (8, 9), size=size, key=KEY).learn(seen, schedule).grid)
    for (rows, columns), grid in zip(sizes[:2], jax.jit(learn)(sizes, stimuli), strict=False):
        small = rule(3, (int(rows), int(columns)), key=KEY).with_grid(start[:rows, :columns]).learn(stimuli, schedule)
        np.testing.assert_allclose(grid[:rows, :columns], small.grid, atol=2e-3)
        np.testing.assert_allclose(grid[rows:], start[rows:], atol=1e-5)


def test_on_the_sphere_the_winner_has_the_highest_dot_product():
    stimuli = on_sphere(jr.normal(KEY, (50, 4)))
    map_ = Kohonen(4, (3, 4), sphere=True, key=KEY).learn(stimuli, LearningSchedule.shrinking(50, (0.5, 0.1), (1, 0.3)))
    np.testing.assert_allclose(np.linalg.norm(map_.grid, axis=-1), 1, rtol=1e-5)
    assert jax.vmap(map_.winner)(stimuli).tolist() == (stimuli @ map_.weights).argmax(1).tolist()


def test_a_hebbian_map_orders_itself_without_a_winner():
    stimuli = on_sphere(jnp.pad(jr.uniform(KEY, (2000, 2)) - 0.5, ((0, 0), (0, 1)), constant_values=1))
    newborn = Hebbian(3, (7, 7), key=KEY)
    grown = newborn.learn(stimuli, LearningSchedule.shrinking(2000, (0.5, 0.02), (2, 0.5)))
    assert topographic_error(grown, stimuli) < 0.1 < 0.5 < topographic_error(newborn, stimuli)
    assert quantisation_error(grown, stimuli) < 0.1


def test_the_exponent_of_a_laid_out_map_is_the_one_it_was_given():
    places = np.linspace(1, 3, 30) ** (1 / 1.6)  # the density of units goes as x ** 0.6
    line = Kohonen(1, (30, 1), key=KEY).with_grid(places[:, None, None])
    assert magnification_exponent(line, places) == pytest.approx(0.6, abs=0.005)
    grid = np.stack(np.meshgrid(places, places[:20], indexing="ij"), axis=-1)
    sheet = Kohonen(2, (30, 20), key=KEY).with_grid(grid)
    assert magnification_exponent(sheet, grid.prod(-1).ravel() ** 2) == pytest.approx(0.3, abs=0.005)


def test_a_winner_for_each_of_four_labels_carries_two_bits_and_about_none_if_shuffled():
    labels = np.arange(4000) % 4
    map_ = Kohonen(1, (2, 2), key=KEY).with_grid(np.arange(4).reshape(2, 2, 1))
    assert label_information(map_, labels[:, None] + 0.1, labels, 4) == pytest.approx(2, abs=0.002)
    assert abs(label_information(map_, labels[:, None] + 0.1, jr.permutation(KEY, labels), 4)) < 0.003


def test_sources_that_disagree_meet_halfway_unless_their_fields_are_summed():
    line = Kohonen(2, (1, 11), key=KEY).with_grid(np.linspace(0, 1, 11)[None, :, None].repeat(2, 2))
    sources = [Source(jnp.array([0.1]), 1.0, 0.1), Source(jnp.array([0.9]), 1.1, 0.1)]
    assert Junction(line, (1, 1), summed=False)(sources)[0] == 5
    winner, activity = Junction(line, (1, 1), summed=True)(sources)
    assert (winner, activity) == (9, pytest.approx(0.55))


@pytest.mark.parametrize("rule", [Kohonen, Hebbian])
def test_a_gap_in_the_stimuli_is_refused_or_else_spoils_every_measure(rule):
    clean = np.random.default_rng(0).uniform(size=(20, 2)).astype(np.float32)
    gappy = clean.copy()
    gappy[5, 1] = np.nan
    blank, schedule = rule(2, (2, 2), key=jax.random.key(0)), LearningSchedule.shrinking(20, (0.5, 0.1), (2, 1))
    with pytest.raises(InputError, match="row 5 holds NaN"):
        blank.learn(gappy, schedule)
    with pytest.raises(InputError, match="only finite stimuli"):
        blank(gappy[5])

    def measures(map_, stimuli):
        information = label_information(map_, stimuli, np.arange(20) % 2, 2)
        return quantisation_error(map_, stimuli), topographic_error(map_, stimuli), information

    learned_it, met_it = jax.jit(lambda x: (measures(blank.learn(x, schedule), clean), measures(blank, x)))(gappy)
    assert np.isnan([learned_it, met_it]).all()


@pytest.mark.parametrize("radius", [(2, 0), (-1, 1), (np.nan, 1), (np.inf, 1)])
def test_a_schedule_that_would_be_nan_is_refused(radius):
    with pytest.raises(InputError, match="radius must be finite and above 0"):
        LearningSchedule.shrinking(10, (0.5, 0.1), radius)
