"""MAP-Elites, for the fittest individual of each kind."""

from collections.abc import Sequence
from typing import ClassVar

import jax
import jax.numpy as jnp
import jax.random as jr
from jaxtyping import Array, Bool, Float, Int, PRNGKeyArray

from ...errors import InputError, listed, unknown_name
from ...settings import setting
from ..genes import Genes, Genome
from ..operators import AbstractCrossover, Drift, Mutation, SimulatedBinary
from ._base import AbstractAlgorithm, Aims, Evaluation
from ._records import Record

_DEFAULT_MEASURE_COUNT = 2
_NO_CELL = -1
_ROUNDING_ALLOWANCE = 1e-9  # so that the cube root of 64 is not rounded down to 3


class MAPElites(AbstractAlgorithm):
    """Mouret and Clune's MAP-Elites, which finds the fittest individual in each cell of a grid over some measures.

    Along each measure, an individual lies in the bin ⌊bins · (value − low) / (high − low)⌋, or else the nearest.

    The elites live in the population, so they are scored afresh in each generation, and move to another cell if
    their measures were luck. All other places go to their children. As in `NSGA2`, individuals are judged by their
    running means, and that of their fitness is lowered by `caution` standard errors.

    Example:
        >>> from evojax_sensory import Score
        >>> scores = Score(jnp.array([1.0, 2.0, 4.0, 3.0]), size=jnp.array([0.0, 0.1, 0.9, 1.0]))
        >>> MAPElites(measures=("size",), bins=2).members(Evaluation(scores, scores.fitness[:, None])).tolist()
        [False, True, True, False]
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
        if not self.ranges:
            return
        lows = self.ranges[0::2]
        highs = self.ranges[1::2]
        is_complete = len(lows) == len(highs) == len(self.measures)
        if not is_complete or any(low >= high for low, high in zip(lows, highs, strict=True)):
            raise InputError("With ranges, name the measures too, and give a low and then a higher end for each.")

    def init(self, founders: Genes, genome: Genome, key: PRNGKeyArray) -> Record:
        """The record has a row for fitness, and then one for each measure."""
        measure_count = len(self.measures) if self.measures else _DEFAULT_MEASURE_COUNT
        return Record.blank(1 + measure_count, founders.population_size)

    def breed(
        self, population: Genes, evaluation: Evaluation, memory: Record, genome: Genome, key: PRNGKeyArray
    ) -> tuple[Genes, Record]:
        aims = self.aims(evaluation)
        latest = jnp.stack([evaluation.scores.fitness, *aims.values()])
        is_viable = jnp.isfinite(latest).all(0)
        record = memory.updated(latest, is_viable, self.lives)
        cautious_fitness = jnp.where(is_viable, record.cautious_means(self.caution)[0], -jnp.inf)
        mean_measures = dict(zip(aims, record.means[1:], strict=False))
        is_elite = self._is_elite(cautious_fitness, mean_measures)

        size = population.population_size
        select_key, cross_key, mutate_key = jr.split(key, 3)
        elites_only = jnp.where(is_elite, 0, -jnp.inf)
        mothers, fathers = Drift().couples(elites_only, size, select_key)
        children = self.crossover(population.of(mothers), population.of(fathers), genome, cross_key)
        children = self.mutation(children, genome, mutate_key)

        next_generation = jax.tree.map(lambda old, new: jnp.where(is_elite[:, None], old, new), population, children)
        return next_generation, record.of_survivors(jnp.arange(size), is_elite)

    def aims(self, evaluation: Evaluation) -> Aims:
        recorded = evaluation.scores.measures
        unknown = [name for name in self.measures if name not in recorded]
        if unknown:
            raise unknown_name("measure for MAP-Elites called", unknown[0], recorded)
        if not recorded:
            raise InputError("MAP-Elites needs measures to span its grid. Record some, as in Score(fitness, size=…).")
        names = self.measures if self.measures else tuple(recorded)[:_DEFAULT_MEASURE_COUNT]
        return {name: recorded[name] for name in names}

    def members(self, evaluation: Evaluation) -> Bool[Array, " population"]:
        return self._is_elite(evaluation.scores.fitness, self.aims(evaluation))

    def _is_elite(self, fitness: Float[Array, " population"], measures: Aims) -> Bool[Array, " population"]:
        """Whether each individual is the fittest in its cell."""
        size = len(fitness)
        bins = self._bins_along(list(measures), size)
        values = jnp.stack(list(measures.values()))
        is_viable = jnp.isfinite(fitness) & jnp.isfinite(values).all(0)
        cells = self._cells(values, is_viable, bins)

        by_cell_then_fitness = jnp.lexsort((-fitness, cells))
        is_first_of_cell = jnp.diff(cells[by_cell_then_fitness], prepend=_NO_CELL) != 0
        return is_viable & jnp.zeros(size, bool).at[by_cell_then_fitness].set(is_first_of_cell)

    def _bins_along(self, measures: Sequence[str], population: int) -> int:
        bins = self.bins
        if bins is None:
            most_cells = population / 2
            most_bins = int(most_cells ** (1 / len(measures)) + _ROUNDING_ALLOWANCE)
            bins = max(2, most_bins)
        needed = 2 * bins ** len(measures)
        if needed > population:
            raise InputError(
                f"With {bins} bins of {listed(measures)}, MAP-Elites needs a population of at least "
                f"{needed:,}: an elite and a child for each cell."
            )
        return bins

    def _cells(
        self, values: Float[Array, "measures population"], is_viable: Bool[Array, " population"], bins: int
    ) -> Int[Array, " population"]:
        """The number of each individual's cell, whose digits in base `bins` are its bins."""
        if self.ranges:
            low, high = jnp.array(self.ranges).reshape(-1, 2).T
        else:
            low = values.min(1, initial=jnp.inf, where=is_viable)
            high = values.max(1, initial=-jnp.inf, where=is_viable)
        widths = jnp.where(high > low, high - low, 1)
        shares = (values - low[:, None]) / widths[:, None]
        digits = jnp.clip(shares * bins, 0, bins - 1).astype(int)
        place_values = bins ** jnp.arange(len(values))
        return jnp.where(is_viable, place_values @ digits, _NO_CELL)
