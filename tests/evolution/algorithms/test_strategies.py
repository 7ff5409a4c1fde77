"""Each evolution strategy, on a function that it cannot solve unless what it adapts is adapted well."""

import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
import pytest
from evosax import algorithms

from evojax_sensory import Real, Score
from evojax_sensory.evolution import CMAES, PGPE, Evaluation, Genome, OpenES, Segment, SepCMAES


def descend(algorithm, loss, genes, population, generations):
    """The loss of the search's mean, from a start at 1 in every gene, and the strategy's last state."""
    genome = Genome((Segment("x", (genes,), "float32", Real()),))

    def generation(state, key):
        members, memory = state
        fitness = -jax.vmap(loss)(members.reals)
        return algorithm.breed(members, Evaluation(Score(fitness), fitness[:, None]), memory, genome, key), None

    @jax.jit
    def search(key):
        founders = jax.vmap(genome.pack)({"x": jnp.ones((population, genes))})
        start = founders, algorithm.init(founders, genome, key)
        (members, memory), _ = jax.lax.scan(generation, start, jr.split(key, generations))
        return loss(members.reals[-1]), memory.state

    return search(jr.key(0))


def ellipsoid(point):
    """Its longest axis is 1,000 times its shortest."""
    return jnp.square(np.geomspace(1, 1000, len(point)) * point).sum()


def test_sep_cma_es_has_the_rates_of_ros_and_hansen():
    genes, samples = 400, 126
    weights = np.log((samples + 1) / 2) - np.log(np.arange(1, samples // 2 + 1))
    parents = weights.sum() ** 2 / np.square(weights).sum()
    rank_one_share = 2 / (genes + np.sqrt(2)) ** 2 / parents
    rank_mu_share = (1 - 1 / parents) * (2 * parents - 1) / ((genes + 2) ** 2 + parents)
    _, parameters = SepCMAES().strategy(algorithms, samples, jnp.zeros(genes))
    assert parameters.c_1 + parameters.c_mu == pytest.approx(
        (genes + 2) / 3 * (rank_one_share + rank_mu_share), rel=0.03
    )


def test_sep_cma_es_learns_the_axes_of_an_ellipsoid():
    loss, state = descend(SepCMAES(), ellipsoid, genes=100, population=33, generations=1000)
    assert loss < 1e-2  # with the rates for a whole matrix it is in the thousands
    assert np.polyfit(np.log(np.geomspace(1, 1000, 100)), np.log(state.D), 1)[0] == pytest.approx(-1, abs=0.15)


def test_cma_es_learns_the_axes_of_a_turned_ellipsoid():
    turn, _ = np.linalg.qr(np.random.default_rng(0).normal(size=(8, 8)))
    loss, _ = descend(CMAES(), lambda point: ellipsoid(turn @ point), genes=8, population=33, generations=200)
    assert loss < 1e-3


def test_pgpe_narrows_its_spread_most_where_genes_matter_most():
    loss, state = descend(PGPE(step_size=0.3), ellipsoid, genes=8, population=129, generations=1500)
    assert loss < 1e-6
    assert state.std[-1] < state.std[0] / 30


def test_open_es_keeps_its_pace_whatever_the_size_of_its_estimate():
    """Ranks over a wide spread give a small gradient: without Adam, it would cover a fortieth of the way."""
    loss, _ = descend(OpenES(step_size=3.0), lambda point: point.mean(), genes=16, population=129, generations=100)
    assert 1 - loss == pytest.approx(100 * OpenES().learning_rate, rel=0.2)
