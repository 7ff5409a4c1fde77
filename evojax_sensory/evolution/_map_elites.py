from typing import ClassVar

import jax
import jax.numpy as jnp
import jax.random as jr
from jaxtyping import Array, Bool, Float, PRNGKeyArray

from ..errors import InputError, listed, unknown_name
from ..settings import setting
from ._algorithm import AbstractAlgorithm, Evaluation
from ._crossover import AbstractCrossover, SimulatedBinary
from ._genome import Genes, Genome
from ._mutation import Mutation
from ._records import Record
from ._selection import Drift

_USUAL_MEASURES = 2
_Scores = dict[str, Float[Array, " population"]]


class MAPElites(AbstractAlgorithm):
    """Mouret and Clune's MAP-Elites, which finds the fittest individual in each cell of a grid over some measures.

    The elites live in the population, so they are scored afresh in each generation, and move to another cell if
    their measures were luck. All other places go to their children. As in `NSGA2`, individuals are judged by their
    running means, and their fitness less `caution` standard errors.
    """

    kind: ClassVar[str] = "map-elites"
    keeps_an_archive: ClassVar[bool] = True
    measures: tuple[str, ...] = setting((), "measures that span the grid; by default, the task's first two")
    ranges: tuple[float, ...] = setting((), "the low and the high end of each; by default, what the population spans")
    bins: int | None = setting(None, "cells along each; none: as many as half the population can hold", ge=2)
    crossover: AbstractCrossover = setting(SimulatedBinary(), "how parents' genes are mixed")
    mutation: Mutation = setting(Mutation(), "how genes change")
    lives: float = setting(16.0, "lives that an elite's running mean spans", ge=1)
    caution: float = setting(1.5, "standard errors taken off its fitness", ge=0)

    def __check_init__(self) -> None:
        ends = [float(end) for end in self.ranges]
        if ends and (len(ends) != 2 * len(self.measures) or any(map(float.__ge__, ends[::2], ends[1::2]))):
            raise InputError("With ranges, name the measures too, and give a low and then a higher end for each.")

    def init(self, founders: Genes, genome: Genome, key: PRNGKeyArray) -> Record:
        return Record.blank(1 + (len(self.measures) or _USUAL_MEASURES), len(founders.reals))

    def aims(self, evaluation: Evaluation) -> _Scores:
        recorded = evaluation.scores.measures
        for name in (name for name in self.measures if name not in recorded):
            raise unknown_name("measure for MAP-Elites called", name, recorded)
        if not recorded:
            raise InputError("MAP-Elites needs measures to span its grid. Record some, as in Score(fitness, size=…).")
        return {name: recorded[name] for name in self.measures or list(recorded)[:_USUAL_MEASURES]}

    def members(self, evaluation: Evaluation) -> Bool[Array, " population"]:
        return self._elites(evaluation.scores.fitness, self.aims(evaluation))

    def breed(
        self, population: Genes, evaluation: Evaluation, memory: Record, genome: Genome, key: PRNGKeyArray
    ) -> tuple[Genes, Record]:
        aims, size = self.aims(evaluation), len(population.reals)
        latest = jnp.stack([evaluation.scores.fitness, *aims.values()])
        viable = jnp.isfinite(latest).all(0)
        record = memory.updated(jnp.pad(latest, ((0, len(memory.noise) - len(latest)), (0, 0))), viable, self.lives)
        merit = jnp.where(viable, record.guarded(self.caution)[0], -jnp.inf)
        is_elite = self._elites(merit, dict(zip(aims, record.means[1:], strict=False)))
        select_key, cross_key, mutate_key = jr.split(key, 3)
        mothers, fathers = Drift()(jnp.where(is_elite, 0, -jnp.inf), 2 * size, select_key).reshape(2, -1)
        children = self.crossover(population.of(mothers), population.of(fathers), genome, cross_key)
        children = self.mutation(children, genome, mutate_key)
        everyone = jax.tree.map(lambda old, young: jnp.where(is_elite[:, None], old, young), population, children)
        return everyone, record.of_survivors(jnp.arange(size), is_elite)

    def _elites(self, merit: Float[Array, " population"], measures: _Scores) -> Bool[Array, " population"]:
        size, count, values = len(merit), len(measures), jnp.stack(list(measures.values()))
        bins = self.bins or max(2, int((size / 2) ** (1 / count) + 1e-9))
        if 2 * bins**count > size:
            raise InputError(
                f"With {bins} bins of {listed(list(measures))}, MAP-Elites needs a population of at least "
                f"{2 * bins**count:,}: an elite and a child for each cell."
            )
        viable = jnp.isfinite(merit) & jnp.isfinite(values).all(0)
        low = values.min(1, initial=jnp.inf, where=viable)
        high = values.max(1, initial=-jnp.inf, where=viable)
        low, high = jnp.array(self.ranges).reshape(-1, 2).T if self.ranges else (low, high)
        shares = (values - low[:, None]) / jnp.where(high > low, high - low, 1)[:, None]
        cells = jnp.where(viable, bins ** jnp.arange(count) @ jnp.clip(shares * bins, 0, bins - 1).astype(int), -1)
        order = jnp.lexsort((-merit, cells))
        return viable & jnp.zeros(size, bool).at[order].set(jnp.diff(cells[order], prepend=-1) != 0)
