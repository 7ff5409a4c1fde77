"""Packing, crossover, mutation and elitism, on a genome that mixes every kind of gene."""

import dataclasses

import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from scipy import stats

from evojax_sensory import Bits, Choice, InputError, Real, Score, Task
from evojax_sensory.evolution import Anatomy, Evaluation, GeneticAlgorithm, Genome, Mutation, OnePoint, Segment, Uniform


class Mixed(Task):
    def individual(self, key):
        return {
            "a": jnp.zeros(3),
            "b": jnp.zeros(8, int),
            "c": jnp.zeros(2, int),
            "d": jnp.zeros(2),
            "e": jnp.zeros(33, bool),
        }

    def gene_kinds(self):
        return {"b": Bits(5, 0, 31), "c": Choice(4), "d": Real(0, 1)}

    def score(self, individual, stimuli, key):
        return Score(0.0)


GENOME = Anatomy.of(Mixed()).genome(Mixed())
LOCI, MANY = 3 + 40 + 2 + 2 + 33, 20_000


def clones(count, a=0.0, b=0, c=0, d=0.0, e=False):
    values = {"a": a, "b": b, "c": c, "d": d, "e": e}
    one = GENOME.pack({name: jnp.full_like(array, values[name]) for name, array in Mixed().individual(None).items()})
    return jax.tree.map(lambda array: jnp.tile(array, (count, 1)), one)


def changed_loci(genes):
    """Which loci are not zero, in their order along the chromosome."""
    arrays = {name: np.asarray(array) for name, array in GENOME.unpack(genes).items()}
    arrays["b"] = (arrays["b"][..., None] >> np.arange(5) & 1).reshape(-1, 40)
    return np.concatenate(list(arrays.values()), axis=1) != 0


FATHERS = clones(MANY, a=1.0, b=31, c=3, d=1.0, e=True)


@settings(max_examples=15)
@given(bits=st.integers(1, 20), size=st.integers(1, 40), seed=st.integers(0, 99))
def test_bit_strings_keep_every_value_on_their_grid(bits, size, seed):
    genome = Genome((Segment("w", (size,), "float32", Bits(bits, -4.0, 4.0)),))
    values = np.random.default_rng(seed).choice(np.linspace(-4, 4, 2**bits), size)
    packed = genome.pack({"w": jnp.array(values)})
    assert packed.words.size == -(-size // (32 // bits))
    np.testing.assert_allclose(genome.unpack(packed)["w"], values, atol=2e-6)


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
    assert not np.any(np.asarray(flipped) >> GENOME.bits_per_word.astype(np.uint64))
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


def test_diversity_is_the_mean_difference_at_a_locus():
    assert GENOME.diversity(clones(5)) == 0
    pair = jax.tree.map(lambda *rows: jnp.concatenate(rows), clones(1), clones(1, a=2.0, b=3, c=1, d=0.5))
    assert GENOME.diversity(pair) == pytest.approx((3 * 2 + 8 * 2 + 2 + 2 * 1) / LOCI)


@pytest.mark.parametrize(("size", "elites"), [(2, 1), (3, 0), (7, 2), (100, 10)])
def test_any_size_is_kept_and_only_elites_pass_unchanged(size, elites):
    population = Mutation(1.0)(clones(size), GENOME, jr.key(0))
    fitness = jnp.arange(size, dtype=float)
    algorithm = GeneticAlgorithm(mutation=Mutation(1.0), elites=elites)
    children, _ = algorithm.breed(population, Evaluation(Score(fitness), fitness[:, None]), None, GENOME, jr.key(1))
    assert [len(array) for array in children] == [size] * 3
    survives = np.isin(population.reals[:, 0], children.reals[:, 0])
    np.testing.assert_array_equal(survives, fitness >= size - elites)


@pytest.mark.parametrize(
    ("kinds", "message"),
    [({}, "'b' holds int32.*Choice"), ({"bb": Choice(2)}, "Did you mean 'b'"), ({"b": "bits"}, "Use Real")],
)
def test_wrong_declarations_say_what_to_do(kinds, message):
    class Wrong(Mixed):
        def gene_kinds(self):
            return kinds

    with pytest.raises(InputError, match=message):
        Anatomy.of(Wrong()).genome(Wrong())
