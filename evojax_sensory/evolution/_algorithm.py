"""The step from one scored generation to the next."""

import abc
from typing import ClassVar, NamedTuple

import jax
import jax.numpy as jnp
import jax.random as jr
from jax import lax
from jaxtyping import Array, Bool, Float, PRNGKeyArray, PyTree

from ..errors import InputError
from ..settings import Configurable, setting
from ..task import Score
from ._crossover import AbstractCrossover, OnePoint
from ._dominance import pareto_ranks, viable_objectives
from ._genome import Genes, Genome
from ._mutation import Mutation
from ._selection import AbstractSelection, Tournament


class Evaluation(NamedTuple):
    """How a population did in one generation. Non-finite fitness has been set to -inf."""

    scores: Score
    objectives: Float[Array, "population objectives"]
    gradients: dict[str, Float[Array, "population ..."]] | None = None  # of fitness, if `needs_gradients`


class AbstractAlgorithm(Configurable):
    """A pure rule for breeding. Whatever it must remember goes in its memory, which checkpoints keep."""

    needs_gradients: ClassVar[bool] = False
    revision: ClassVar[int] = 1
    """Raised when a new release breeds by another rule, so that no experiment is resumed across the change."""
    keeps_an_archive: ClassVar[bool] = False
    """Whether its `members` are the elites of an archive, and not a front."""

    def trades_performance_against_cost(self) -> bool:
        """Whether, unless the task has objectives of its own, it needs neural costs to have a price."""
        return False

    def init(self, founders: Genes, genome: Genome, key: PRNGKeyArray) -> PyTree:
        """The memory at the start of a run. This is also the place to refuse genes or sizes."""
        return None

    def aims(self, evaluation: Evaluation) -> dict[str, Float[Array, " population"]]:
        """What some `members` of the last population are reported for, if any. Names with a leading - are lowered."""
        return {}

    def members(self, evaluation: Evaluation) -> Bool[Array, " population"]:
        """By default, those whom nobody dominates in the `aims`."""
        viable = jnp.isfinite(evaluation.scores.fitness)
        return pareto_ranks(viable_objectives(self.aims(evaluation), viable), enough=1) == 0

    @abc.abstractmethod
    def breed(
        self, population: Genes, evaluation: Evaluation, memory: PyTree, genome: Genome, key: PRNGKeyArray
    ) -> tuple[Genes, PyTree]:
        """The next generation, of the same size, and the memory."""


class GeneticAlgorithm(AbstractAlgorithm):
    """Select, cross and mutate. Elites pass on unchanged, and are scored afresh like everyone else.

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
        if self.elites >= (size := len(founders.reals)):
            raise InputError(f"With elites={self.elites}, a population of {size} has no children. Lower elites.")

    def breed(
        self, population: Genes, evaluation: Evaluation, memory: PyTree, genome: Genome, key: PRNGKeyArray
    ) -> tuple[Genes, None]:
        fitness = evaluation.scores.fitness
        select_key, cross_key, mutate_key = jr.split(key, 3)
        mothers, fathers = self.selection(fitness, 2 * len(fitness), select_key).reshape(2, -1)
        elites = self.elites if self.selection.selective else 0
        # A GPU would sort the whole population to find its one best.
        merit, best = (fitness.max()[None], fitness.argmax()[None]) if elites == 1 else lax.top_k(fitness, elites)
        is_elite = jnp.arange(len(fitness))[:, None] < elites
        parents = population.of(mothers.at[:elites].set(jnp.where(jnp.isfinite(merit), best, best[:1])))
        children = self.mutation(self.crossover(parents, population.of(fathers), genome, cross_key), genome, mutate_key)
        # Writing the elites over their rows instead would keep XLA from vectorising the mutation before it.
        return jax.tree.map(lambda parent, child: jnp.where(is_elite, parent, child), parents, children), None
