"""Several objectives at once: dominance, crowding and NSGA-II."""

from typing import ClassVar, NamedTuple

import jax
import jax.numpy as jnp
import jax.random as jr
from jax import lax
from jaxtyping import Array, Bool, Float, Int, PRNGKeyArray

from ..costs import COST_TERMS
from ..errors import InputError, unknown_name
from ..settings import setting
from ._algorithm import AbstractAlgorithm, Evaluation
from ._crossover import AbstractCrossover, SimulatedBinary
from ._genome import Genes, Genome
from ._mutation import Mutation
from ._selection import Tournament

LARGEST_POPULATION = 4096
"""Everyone is compared with everyone."""
MOST_OBJECTIVES = 8

_Objectives = Float[Array, "objectives population"]


def pareto_ranks(objectives: _Objectives, enough: int | None = None) -> Int[Array, " population"]:
    """0 for those whom nobody dominates, 1 for those dominated only by them, and so on. Higher is better.

    Of equals the first dominates, so that clones cannot fill a front. Ranking stops once `enough` individuals have
    a rank. The others, and any with an objective that is not finite, get the size of the population.

    Example:
        >>> pareto_ranks(jnp.array([[1.0, 2.0, 1.0], [2.0, 1.0, 1.0]])).tolist()
        [0, 0, 1]
    """
    size, viable = objectives.shape[1], jnp.isfinite(objectives).all(0)
    as_good = jnp.stack([row[:, None] >= row for row in objectives]).all(0)
    dominates = (as_good & (~as_good.T | jnp.tri(size, k=-1, dtype=bool).T)).astype(
        float
    )  # so that counting dominators is a matrix product
    wanted = jnp.minimum(viable.sum(), size if enough is None else enough)

    def peel(state: tuple[Array, Array]) -> tuple[Array, Array]:
        ranks, rank = state
        left = viable & (ranks == size)
        return jnp.where(left & (left.astype(float) @ dominates == 0), rank, ranks), rank + 1

    start = jnp.full(size, size, jnp.int32), jnp.int32(0)
    return lax.while_loop(lambda state: (state[0] < size).sum() < wanted, peel, start)[0]


def crowding_distances(objectives: _Objectives, ranks: Int[Array, " population"]) -> Float[Array, " population"]:
    """The gap between each individual's neighbours in its front, summed over objectives; infinite at the ends."""

    def gaps(values: Float[Array, " population"]) -> Float[Array, " population"]:
        front, values, order = lax.sort((ranks, values, jnp.arange(len(ranks))), num_keys=2)
        first, last = (jnp.searchsorted(front, front, side) for side in ("left", "right"))
        places, extent = jnp.arange(len(ranks)), values[last - 1] - values[first]
        gap = (jnp.roll(values, -1) - jnp.roll(values, 1)) / jnp.where(extent > 0, extent, 1)
        return jnp.zeros(len(ranks)).at[order].set(jnp.where((places == first) | (places == last - 1), jnp.inf, gap))

    return jax.vmap(gaps)(objectives).sum(0)


def viable_objectives(aims: dict[str, Float[Array, " population"]], viable: Bool[Array, " population"]) -> _Objectives:
    """What `AbstractAlgorithm.aims` gave, turned so that higher is better."""
    return jnp.where(viable, jnp.stack([-x if name.startswith("-") else x for name, x in aims.items()]), -jnp.inf)


class _Record(NamedTuple):
    """What is known of each survivor. It has room for the most objectives, since it is made before any scoring."""

    means: _Objectives
    lives: Float[Array, " population"]  # over which those are means; 0 for children
    noise: Float[Array, " objectives"]  # how far one life typically lies from its individual's mean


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

    def init(self, founders: Genes, genome: Genome, key: PRNGKeyArray) -> _Record:
        if len(self.objectives) > MOST_OBJECTIVES:
            raise InputError(f"NSGA-II takes up to {MOST_OBJECTIVES} objectives, not {len(self.objectives)}.")
        if (size := len(founders.reals)) > LARGEST_POPULATION:
            raise InputError(f"NSGA-II takes populations of up to {LARGEST_POPULATION:,}. Use more replicates instead.")
        return _Record(jnp.zeros((MOST_OBJECTIVES, size)), jnp.zeros(size), jnp.zeros(MOST_OBJECTIVES))

    def aims(self, evaluation: Evaluation) -> dict[str, Float[Array, " population"]]:
        scores, own = evaluation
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
        self, population: Genes, evaluation: Evaluation, memory: _Record, genome: Genome, key: PRNGKeyArray
    ) -> tuple[Genes, _Record]:
        latest = viable_objectives(self.aims(evaluation), jnp.isfinite(evaluation.scores.fitness))
        (count, size), viable = latest.shape, jnp.isfinite(latest).all(0)
        record = self._updated(memory, jnp.pad(latest, ((0, MOST_OBJECTIVES - count), (0, 0))), viable)
        guarded = record.means - self.caution * record.noise[:, None] / jnp.sqrt(record.lives)
        objectives = jnp.where(viable, guarded[:count], -jnp.inf)
        kept = size - size // 2
        ranks = pareto_ranks(objectives, enough=kept)
        best = jnp.lexsort((-crowding_distances(objectives, ranks), ranks))[:kept]
        survivors = population.of(best := jnp.where(ranks[best] < size, best, best[0]))
        select_key, cross_key, mutate_key = jr.split(key, 3)
        mothers, fathers = Tournament(2)(-jnp.arange(kept, dtype=float), 2 * (size - kept), select_key).reshape(2, -1)
        children = self.crossover(survivors.of(mothers), survivors.of(fathers), genome, cross_key)
        children = self.mutation(children, genome, mutate_key, reflect=False)  # a front often lies on a bound
        means, lives = (
            jnp.pad(record.means[:, best], ((0, 0), (0, size - kept))),
            jnp.pad(record.lives[best], (0, size - kept)),
        )
        everyone = jax.tree.map(lambda old, young: jnp.concatenate([old, young]), survivors, children)
        return everyone, _Record(means, lives, record.noise)

    def _updated(self, record: _Record, latest: _Objectives, viable: Bool[Array, " population"]) -> _Record:
        surprise, known = jnp.where(viable, latest - record.means, 0), viable & (record.lives > 0)
        # The mean absolute deviation of a Gaussian is 0.8 of its standard one, and cannot overflow as squares do.
        deviations = jnp.abs(surprise) * jnp.sqrt(record.lives / (record.lives + 1)) / 0.8
        seen = (deviations / jnp.maximum(known.sum(), 1)).sum(1)
        noise = jnp.where(record.noise > 0, 0.9 * record.noise + 0.1 * seen, seen)
        lives = jnp.minimum(record.lives + 1, self.lives)
        return _Record(record.means + surprise / lives, lives, noise)
