from typing import ClassVar

import jax
import jax.numpy as jnp
import jax.random as jr
from jaxtyping import Array, Float, PRNGKeyArray

from ..costs import COST_TERMS
from ..errors import InputError, unknown_name
from ..settings import setting
from ._algorithm import AbstractAlgorithm, Evaluation
from ._crossover import AbstractCrossover, SimulatedBinary
from ._dominance import crowding_distances, pareto_ranks, viable_objectives
from ._genome import Genes, Genome
from ._mutation import Mutation
from ._records import Record
from ._selection import Tournament

LARGEST_POPULATION = 4096
"""Everyone is compared with everyone."""
MOST_OBJECTIVES = 8


class NSGA2(AbstractAlgorithm):
    """Deb, Pratap, Agarwal and Meyarivan's NSGA-II, which finds the front of a trade-off.

    The better half of a population, by rank and then by crowding distance, survives and breeds the other half.
    Survivors are scored afresh in each generation. Where scores are noisy, a cheap and lucky child would oust a
    reliable parent, so each is ranked by its running mean less `caution` standard errors. Without noise this
    changes nothing.

    The objectives are those named here, or else the task's `objectives_of`, or else performance (fitness before
    neural costs) against the sum of those costs.
    """

    kind: ClassVar[str] = "nsga2"
    objectives: tuple[str, ...] = setting((), "measures to raise, or with a leading - to lower")
    crossover: AbstractCrossover = setting(SimulatedBinary(0.9), "how parents' genes are mixed")
    mutation: Mutation = setting(Mutation(), "how genes change")
    lives: float = setting(16.0, "lives that a survivor's running mean spans", ge=1)
    caution: float = setting(1.5, "standard errors taken off that mean", ge=0)

    def trades_performance_against_cost(self) -> bool:
        return not self.objectives

    def init(self, founders: Genes, genome: Genome, key: PRNGKeyArray) -> Record:
        if len(self.objectives) > MOST_OBJECTIVES:
            raise InputError(f"NSGA-II takes up to {MOST_OBJECTIVES} objectives, not {len(self.objectives)}.")
        if (size := len(founders.reals)) > LARGEST_POPULATION:
            raise InputError(f"NSGA-II takes populations of up to {LARGEST_POPULATION:,}. Use more replicates instead.")
        return Record.blank(MOST_OBJECTIVES, size)

    def aims(self, evaluation: Evaluation) -> dict[str, Float[Array, " population"]]:
        scores, own = evaluation.scores, evaluation.objectives
        measures = {"fitness": scores.fitness, **scores.measures}
        for name in (name for name in self.objectives if name.removeprefix("-") not in measures):
            raise unknown_name("measure to be an objective called", name.removeprefix("-"), measures)
        if len({name.removeprefix("-") for name in self.objectives}) > 1:
            return {name: measures[name.removeprefix("-")] for name in self.objectives}
        if not self.objectives and 1 < own.shape[1] <= MOST_OBJECTIVES:
            return {f"objective_{number}": values for number, values in enumerate(own.T, 1)}
        if not self.objectives and set(COST_TERMS) <= set(measures):
            cost = sum((measures[term] for term in COST_TERMS), jnp.zeros(()))
            return {"performance": scores.fitness + cost, "-cost": cost}
        raise InputError(
            "NSGA-II needs 2 to 8 objectives. Name them, with a leading - for those to lower, as in "
            f"--set objectives=fitness,-size. This task records: {', '.join(measures)}."
        )

    def breed(
        self, population: Genes, evaluation: Evaluation, memory: Record, genome: Genome, key: PRNGKeyArray
    ) -> tuple[Genes, Record]:
        latest = viable_objectives(self.aims(evaluation), jnp.isfinite(evaluation.scores.fitness))
        (count, size), viable = latest.shape, jnp.isfinite(latest).all(0)
        record = memory.updated(jnp.pad(latest, ((0, MOST_OBJECTIVES - count), (0, 0))), viable, self.lives)
        objectives = jnp.where(viable, record.guarded(self.caution)[:count], -jnp.inf)
        kept = size - size // 2
        ranks = pareto_ranks(objectives, enough=kept)
        best = jnp.lexsort((-crowding_distances(objectives, ranks), ranks))[:kept]
        survivors = population.of(best := jnp.where(ranks[best] < size, best, best[0]))
        select_key, cross_key, mutate_key = jr.split(key, 3)
        mothers, fathers = Tournament(2)(-jnp.arange(kept, dtype=float), 2 * (size - kept), select_key).reshape(2, -1)
        children = self.crossover(survivors.of(mothers), survivors.of(fathers), genome, cross_key)
        children = self.mutation(children, genome, mutate_key, reflect=False)  # a front often lies on a bound
        everyone = jax.tree.map(lambda old, young: jnp.concatenate([old, young]), survivors, children)
        return everyone, record.of_survivors(jnp.pad(best, (0, size - kept)), jnp.arange(size) < kept)
