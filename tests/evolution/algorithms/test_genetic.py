import jax.numpy as jnp
import jax.random as jr
import numpy as np
import pytest

from evojax_sensory import Score
from evojax_sensory.evolution import Evaluation, GeneticAlgorithm, Mutation
from tests.evolution.mixed_genome import GENOME, clones


@pytest.mark.parametrize(("size", "elites"), [(2, 1), (3, 0), (7, 2), (100, 10)])
def test_any_size_is_kept_and_only_elites_pass_unchanged(size, elites):
    population = Mutation(1.0)(clones(size), GENOME, jr.key(0))
    fitness = jnp.arange(size, dtype=float)
    algorithm = GeneticAlgorithm(mutation=Mutation(1.0), elites=elites)
    children, _ = algorithm.breed(population, Evaluation(Score(fitness), fitness[:, None]), None, GENOME, jr.key(1))
    assert [len(array) for array in children] == [size] * 3
    survives = np.isin(population.reals[:, 0], children.reals[:, 0])
    np.testing.assert_array_equal(survives, fitness >= size - elites)
