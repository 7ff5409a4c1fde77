"""What every algorithm is given, and what it must do."""

import abc
from typing import ClassVar, NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, PRNGKeyArray, PyTree

from ...settings import Configurable
from ...task import Score
from ..genes import Genes, Genome
from ..operators import pareto_ranks

LOWERED = "-"
"""What stands before the name of an aim for which lower is better."""

Aims = dict[str, Float[Array, " population"]]


class Evaluation(NamedTuple):
    """How a population did in one generation. Non-finite fitness has been set to -inf."""

    scores: Score
    objectives: Float[Array, "population objectives"]
    gradients: dict[str, Float[Array, "population ..."]] | None = None  # of fitness, if `needs_gradients`


class AbstractAlgorithm(Configurable):
    """A pure rule for breeding. Whatever it must remember goes in its memory, which checkpoints keep.

    A subclass gives `breed`, and a `kind` to be named by. Its fields are its settings.
    """

    needs_gradients: ClassVar[bool] = False
    """Whether its `Evaluation` must hold the gradients of fitness."""
    revision: ClassVar[int] = 1
    """Raised when a new release breeds by another rule, so that no experiment is resumed across the change."""
    keeps_an_archive: ClassVar[bool] = False
    """Whether its `members` are the elites of an archive, and not a front."""

    def init(self, founders: Genes, genome: Genome, key: PRNGKeyArray) -> PyTree:
        """The memory at the start of a run. This is also the place to refuse genes or sizes."""
        return None

    @abc.abstractmethod
    def breed(
        self, population: Genes, evaluation: Evaluation, memory: PyTree, genome: Genome, key: PRNGKeyArray
    ) -> tuple[Genes, PyTree]:
        """The next generation, of the same size, and the memory."""

    def aims(self, evaluation: Evaluation) -> Aims:
        """The named scores that span its front or its archive, if it has one. Those with a leading - are lowered."""
        return {}

    def members(self, evaluation: Evaluation) -> Bool[Array, " population"]:
        """Who is on that front or in that archive. By default, those whom nobody dominates in the `aims`."""
        ranks = pareto_ranks(self._aims_as_objectives(evaluation), enough=1)
        return ranks == 0

    def trades_performance_against_cost(self) -> bool:
        """Whether, unless the task has objectives of its own, it needs neural costs to have a price."""
        return False

    def _aims_as_objectives(self, evaluation: Evaluation) -> Float[Array, "objectives population"]:
        """The aims, turned so that higher is better. Those of an individual that is not viable are -inf."""
        aims = self.aims(evaluation)
        objectives = [-values if name.startswith(LOWERED) else values for name, values in aims.items()]
        is_viable = jnp.isfinite(evaluation.scores.fitness)
        return jnp.where(is_viable, jnp.stack(objectives), -jnp.inf)
