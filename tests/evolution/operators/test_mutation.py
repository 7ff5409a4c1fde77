import dataclasses

import jax
import jax.random as jr
import numpy as np
import pytest
from scipy import stats

from evojax_sensory.evolution import Mutation
from tests.evolution.mixed_genome import GENOME, LOCI, MANY, changed_loci, clones


@pytest.fixture(params=[False, True], ids=["on a CPU", "on an accelerator"])
def genome(request):
    return dataclasses.replace(GENOME, on_accelerator=request.param)


@pytest.mark.parametrize("rate", [0.0, 0.002, 0.1, 0.6, 1.0])
def test_each_locus_mutates_independently_at_its_rate(rate, genome):
    mutate = jax.jit(lambda rate: Mutation(rate, 0.1, rate, rate)(clones(MANY), genome, jr.key(0)))
    mutated = changed_loci(mutate(rate))
    variance = rate * (1 - rate)
    np.testing.assert_allclose(mutated.mean(0), rate, atol=4.5 * np.sqrt(variance / MANY))
    assert mutated.sum(1).var() == pytest.approx(LOCI * variance, rel=0.08)


@pytest.mark.parametrize("rate", [1e-4, 0.03, 0.5, 0.9])
def test_the_flips_in_a_word_are_binomial_and_spare_its_unused_bits(rate, genome):
    flipped = jax.jit(lambda key: Mutation(bit_rate=rate)(clones(25 * MANY), genome, key).words)(jr.key(0))
    assert not np.any(np.asarray(flipped) >> GENOME.bits_per_word().astype(np.uint64))
    seen = np.bincount(np.bitwise_count(flipped[:, 0]), minlength=31)
    expected = len(flipped) * stats.binom.pmf(np.arange(31), 30, rate)
    assert (abs(seen - expected) < 4.5 * np.sqrt(expected) + 2).all()


def test_steps_are_gaussian_bounds_reflect_and_a_choice_becomes_another(genome):
    arrays = GENOME.unpack(Mutation(1.0, 0.2, 0.0, 1.0)(clones(MANY), genome, jr.key(0)))
    assert stats.kstest(arrays["a"].ravel(), stats.norm(0, 0.2).cdf).pvalue > 1e-4
    assert stats.kstest(arrays["d"].ravel(), stats.halfnorm(0, 0.1).cdf).pvalue > 1e-4  # a scale of half the range
    counts = np.bincount(arrays["c"].ravel())
    assert (len(counts), counts[0]) == (4, 0)
    assert stats.chisquare(counts[1:]).pvalue > 1e-4


def test_clones_mutate_differently_each_time():
    mutants = [Mutation(1.0)(clones(8), GENOME, key).reals for key in jr.split(jr.key(0))]
    assert len(np.unique(mutants)) == 2 * 8 * 5
