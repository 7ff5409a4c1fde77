"""Gradient ascent, as a baseline to compare evolution with."""

from typing import TYPE_CHECKING, ClassVar

import jax.numpy as jnp
from jaxtyping import Array, Float, PRNGKeyArray, PyTree

from ...settings import setting
from ..genes import Coordinates, Genes, Genome
from ._base import AbstractAlgorithm, Evaluation

if TYPE_CHECKING:
    import optax

_Memory = tuple[Float[Array, "population genes"], PyTree]
"""Each individual's point, and Adam's state. It is a plain tuple, since checkpoints name its arrays by their places."""


class GradientAscent(AbstractAlgorithm):
    """The baseline without evolution: each individual climbs its own fitness f, one step a generation.

        x ← x + Adam(∇f(x)), and then back within its bounds.

    One whose fitness is not finite starts again from where the fittest is.

    Example:
        >>> GradientAscent(learning_rate=0.1).needs_gradients
        True
    """

    kind: ClassVar[str] = "gradient"
    needs_gradients: ClassVar[bool] = True
    learning_rate: float = setting(0.01, "Adam's learning rate", unit="gene scales", gt=0)

    def init(self, founders: Genes, genome: Genome, key: PRNGKeyArray) -> _Memory:
        points = Coordinates(genome, self.kind).of(founders)
        return points, self._adam().init(points)

    def breed(
        self, population: Genes, evaluation: Evaluation, memory: _Memory, genome: Genome, key: PRNGKeyArray
    ) -> tuple[Genes, _Memory]:
        assert evaluation.gradients is not None
        points, adam_state = memory
        coordinates = Coordinates(genome, self.kind)

        gradients = jnp.nan_to_num(coordinates.gradients(evaluation.gradients), posinf=0, neginf=0)
        steps, adam_state = self._adam().update(-gradients, adam_state)  # optax descends
        points = jnp.clip(points + steps, coordinates.low, coordinates.high)

        fitness = evaluation.scores.fitness
        is_viable = jnp.isfinite(fitness)
        points = jnp.where(is_viable[:, None], points, points[fitness.argmax()])
        return coordinates.genes(points), (points, adam_state)

    def _adam(self) -> "optax.GradientTransformation":
        import optax

        return optax.adam(self.learning_rate)
