"""The genetic algorithm, which is the default."""

import functools
from typing import ClassVar

import jax
import jax.numpy as jnp
import jax.random as jr
from jax import lax
from jaxtyping import Array, Float, Int, PRNGKeyArray, PyTree

from ...errors import InputError
from ...settings import setting
from ..genes import Genes, Genome
from ..operators import AbstractCrossover, AbstractSelection, Mutation, OnePoint, Tournament
from ._base import AbstractAlgorithm, Evaluation


class GeneticAlgorithm(AbstractAlgorithm):
    """Each child is mutation(crossover(mother, father)), of parents that `selection` draws.

    Elites pass on unchanged, and are scored afresh like everyone else.

    Example:
        >>> from evojax_sensory.evolution import Roulette
        >>> GeneticAlgorithm(selection=Roulette(), mutation=Mutation(bit_rate=0.001), elites=0).elites
        0
    """

    kind: ClassVar[str] = "ga"
    selection: AbstractSelection = setting(Tournament(), "how parents are chosen")
    crossover: AbstractCrossover = setting(OnePoint(), "how their genes are mixed")
    mutation: Mutation = setting(Mutation(), "how genes change")
    elites: int = setting(1, "fittest individuals that pass on unchanged", ge=0)

    def init(self, founders: Genes, genome: Genome, key: PRNGKeyArray) -> None:
        size = founders.population_size
        if self.elites >= size:
            raise InputError(f"With elites={self.elites}, a population of {size} has no children. Lower elites.")

    def breed(
        self, population: Genes, evaluation: Evaluation, memory: PyTree, genome: Genome, key: PRNGKeyArray
    ) -> tuple[Genes, None]:
        fitness = evaluation.scores.fitness
        size = len(fitness)
        elites = self.elites if self.selection.selective else 0
        select_key, cross_key, mutate_key = jr.split(key, 3)

        mothers, fathers = self.selection.couples(fitness, size, select_key)
        mothers = mothers.at[:elites].set(_fittest(fitness, elites))
        maternal_genes = population.of(mothers)
        children = self.crossover(maternal_genes, population.of(fathers), genome, cross_key)
        children = self.mutation(children, genome, mutate_key)

        # The elites are the first mothers, and take their children's places. Writing over those rows, instead of
        # choosing with a mask, would keep XLA from vectorising the mutation.
        is_elite = jnp.arange(size)[:, None] < elites
        return jax.tree.map(functools.partial(jnp.where, is_elite), maternal_genes, children), None


def _fittest(fitness: Float[Array, " population"], count: int) -> Int[Array, " count"]:
    """The indices of the `count` fittest. If too few are viable, the very fittest stands in for the rest."""
    if count == 1:  # for `top_k`, a GPU would sort the whole population
        highest = fitness.max()[None]
        fittest = fitness.argmax()[None]
    else:
        highest, fittest = lax.top_k(fitness, count)
    return jnp.where(jnp.isfinite(highest), fittest, fittest[:1])
