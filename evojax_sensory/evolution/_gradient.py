from typing import Any, ClassVar

import jax.numpy as jnp
from jaxtyping import Array, Float, PRNGKeyArray

from ..settings import setting
from ._algorithm import AbstractAlgorithm, Evaluation
from ._coordinates import Coordinates
from ._genome import Genes, Genome

_Climb = tuple[Float[Array, "population genes"], Any]


class GradientAscent(AbstractAlgorithm):
    """The baseline without evolution: each individual climbs its own fitness with optax's Adam, a step a generation."""

    kind: ClassVar[str] = "gradient"
    needs_gradients: ClassVar[bool] = True
    learning_rate: float = setting(0.01, "Adam's", unit="gene scales", gt=0)

    def _optimiser(self) -> Any:
        import optax

        return optax.adam(self.learning_rate)

    def init(self, founders: Genes, genome: Genome, key: PRNGKeyArray) -> _Climb:
        points = Coordinates(genome, self.kind).of(founders)
        return points, self._optimiser().init(points)

    def breed(
        self, population: Genes, evaluation: Evaluation, memory: _Climb, genome: Genome, key: PRNGKeyArray
    ) -> tuple[Genes, _Climb]:
        """One whose fitness is not finite takes the place of the fittest."""
        assert evaluation.gradients is not None
        coordinates, fitness = Coordinates(genome, self.kind), evaluation.scores.fitness
        gradients = jnp.nan_to_num(coordinates.gradients(evaluation.gradients), posinf=0, neginf=0)
        change, adam = self._optimiser().update(-gradients, memory[1])
        points = jnp.clip(memory[0] + change, coordinates.low, coordinates.high)
        points = jnp.where(jnp.isfinite(fitness)[:, None], points, points[fitness.argmax()])
        return coordinates.genes(points), (points, adam)
