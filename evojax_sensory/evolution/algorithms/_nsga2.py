"""NSGA-II, for several objectives."""

from typing import ClassVar

import jax
import jax.numpy as jnp
import jax.random as jr
from jaxtyping import Array, Float, Int, PRNGKeyArray

from ...costs import COST_TERMS
from ...errors import InputError, unknown_name
from ...settings import setting
from ..genes import Genes, Genome
from ..operators import AbstractCrossover, Mutation, SimulatedBinary, Tournament, crowding_distances, pareto_ranks
from ._base import LOWERED, AbstractAlgorithm, Aims, Evaluation
from ._records import Record

_LARGEST_POPULATION = 4096  # since everyone is compared with everyone
_MOST_OBJECTIVES = 8


class NSGA2(AbstractAlgorithm):
    """Deb, Pratap, Agarwal and Meyarivan's NSGA-II, which finds the front of a trade-off.

    The better half of a population, by rank and then by crowding distance, survives and breeds the other half.
    Survivors are scored afresh in each generation. Where scores are noisy, a cheap and lucky child would oust a
    reliable parent, so after n lives an individual is ranked by

        its running mean − caution · noise / √n.

    Without noise this changes nothing.

    The objectives are those named here, or else the task's `objectives_of`, or else performance (fitness before
    neural costs) against the sum of those costs.

    Example:
        >>> from evojax_sensory import Score
        >>> scores = Score(jnp.array([1.0, 2.0, 1.5]), size=jnp.array([1.0, 2.0, 3.0]))
        >>> NSGA2(objectives=("fitness", "-size")).members(Evaluation(scores, scores.fitness[:, None])).tolist()
        [True, True, False]
    """

    kind: ClassVar[str] = "nsga2"
    objectives: tuple[str, ...] = setting((), "measures to raise, or with a leading - to lower")
    crossover: AbstractCrossover = setting(SimulatedBinary(0.9), "how parents' genes are mixed")
    mutation: Mutation = setting(Mutation(), "how genes change")
    lives: float = setting(16.0, "lives that a survivor's running mean spans", ge=1)
    caution: float = setting(1.5, "standard errors taken off that mean", ge=0)

    def init(self, founders: Genes, genome: Genome, key: PRNGKeyArray) -> Record:
        if len(self.objectives) > _MOST_OBJECTIVES:
            raise InputError(f"NSGA-II takes up to {_MOST_OBJECTIVES} objectives, not {len(self.objectives)}.")
        if founders.population_size > _LARGEST_POPULATION:
            raise InputError(
                f"NSGA-II takes populations of up to {_LARGEST_POPULATION:,}. Use more replicates instead."
            )
        # How many objectives there are is known only once a generation has been scored.
        return Record.blank(_MOST_OBJECTIVES, founders.population_size)

    def breed(
        self, population: Genes, evaluation: Evaluation, memory: Record, genome: Genome, key: PRNGKeyArray
    ) -> tuple[Genes, Record]:
        latest = self._aims_as_objectives(evaluation)
        is_viable = jnp.isfinite(latest).all(0)
        record = memory.updated(latest, is_viable, self.lives)
        cautious = record.cautious_means(self.caution)[: len(latest)]
        objectives = jnp.where(is_viable, cautious, -jnp.inf)

        size = population.population_size
        child_count = size // 2
        survivor_count = size - child_count
        best = _best_first(objectives, survivor_count)
        survivors = population.of(best)
        children = self._children_of(survivors, child_count, genome, key)

        next_generation = jax.tree.map(lambda *parts: jnp.concatenate(parts), survivors, children)
        origins = jnp.pad(best, (0, child_count))
        survives = jnp.arange(size) < survivor_count
        return next_generation, record.of_survivors(origins, survives)

    def aims(self, evaluation: Evaluation) -> Aims:
        scores = evaluation.scores
        measures = {"fitness": scores.fitness, **scores.measures}
        if self.objectives:
            return self._named_aims(measures)
        tasks_own = evaluation.objectives
        if 1 < tasks_own.shape[1] <= _MOST_OBJECTIVES:
            return {f"objective_{number}": values for number, values in enumerate(tasks_own.T, start=1)}
        if all(term in measures for term in COST_TERMS):
            cost = sum((measures[term] for term in COST_TERMS), start=jnp.zeros(()))
            return {"performance": scores.fitness + cost, f"{LOWERED}cost": cost}
        raise _lacking_objectives(measures)

    def trades_performance_against_cost(self) -> bool:
        return not self.objectives

    def _named_aims(self, measures: Aims) -> Aims:
        measure_of = {objective: objective.removeprefix(LOWERED) for objective in self.objectives}
        unknown = [name for name in measure_of.values() if name not in measures]
        if unknown:
            raise unknown_name("measure to be an objective called", unknown[0], measures)
        if len(set(measure_of.values())) < 2:
            raise _lacking_objectives(measures)
        return {objective: measures[name] for objective, name in measure_of.items()}

    def _children_of(self, survivors: Genes, count: int, genome: Genome, key: PRNGKeyArray) -> Genes:
        """The survivors come best first, so a tournament is won by the earlier of two."""
        select_key, cross_key, mutate_key = jr.split(key, 3)
        standing = -jnp.arange(survivors.population_size, dtype=float)
        mothers, fathers = Tournament(size=2).couples(standing, count, select_key)
        children = self.crossover(survivors.of(mothers), survivors.of(fathers), genome, cross_key)
        return self.mutation(children, genome, mutate_key, reflect=False)  # a front often lies on a bound


def _best_first(objectives: Float[Array, "objectives population"], count: int) -> Int[Array, " count"]:
    """The best by rank, and then by crowding distance. If too few are viable, the very best stands in for the rest."""
    ranks = pareto_ranks(objectives, enough=count)
    distances = crowding_distances(objectives, ranks)
    best = jnp.lexsort((-distances, ranks))[:count]
    has_a_rank = ranks[best] < len(ranks)
    return jnp.where(has_a_rank, best, best[0])


def _lacking_objectives(measures: Aims) -> InputError:
    return InputError(
        f"NSGA-II needs 2 to {_MOST_OBJECTIVES} objectives. Name them, with a leading - for those to lower, as in "
        f"--set objectives=fitness,-size. This task records: {', '.join(measures)}."
    )
