import jax.numpy as jnp
import jax.random as jr
import numpy as np
from scipy import stats

from evojax_sensory.evolution import OnePoint, SimulatedBinary, Uniform
from tests.evolution.mixed_genome import GENOME, LOCI, MANY, changed_loci, clones

FATHERS = clones(MANY, a=1.0, b=31, c=3, d=1.0, e=True)


def test_one_point_crossover_cuts_once_and_anywhere():
    paternal = changed_loci(OnePoint(rate=1.0)(clones(MANY), FATHERS, GENOME, jr.key(0)))
    cuts = (~paternal).sum(1)
    np.testing.assert_array_equal(paternal, np.arange(LOCI) >= cuts[:, None])
    assert (cuts.min(), cuts.max()) == (1, LOCI - 1)
    assert stats.chisquare(np.bincount(cuts)[1:]).pvalue > 1e-4


def test_uniform_crossover_tosses_a_coin_for_each_locus_of_the_children_it_crosses():
    paternal = changed_loci(Uniform(rate=0.7)(clones(MANY), FATHERS, GENOME, jr.key(0)))
    crossed = paternal[paternal.any(1)]
    assert stats.binomtest(len(crossed), MANY, 0.7).pvalue > 1e-4
    np.testing.assert_allclose(np.cov(crossed.T), np.eye(LOCI) / 4, atol=0.012)
    np.testing.assert_allclose(crossed.mean(0), 0.5, atol=0.02)


def test_simulated_binary_crossover_has_deb_and_agrawals_spread():
    spread = np.asarray(SimulatedBinary(sharpness=2).blend(jnp.ones((200, 100)), -jnp.ones((200, 100)), jr.key(0)))
    moved = spread[spread != 1]
    assert stats.binomtest(len(moved), spread.size, 0.5).pvalue > 1e-4
    assert stats.kstest(moved, lambda b: np.where(b < 1, b**3 / 2, 1 - b**-3.0 / 2)).pvalue > 1e-4
