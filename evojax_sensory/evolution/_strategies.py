"""Evolution strategies, through one adapter to evosax."""

import abc
from types import ModuleType
from typing import Any, ClassVar, NamedTuple

import jax
import jax.numpy as jnp
import jax.random as jr
from jaxtyping import Array, Bool, Float, PRNGKeyArray

from ..errors import InputError
from ..settings import setting
from ._algorithm import AbstractAlgorithm, Evaluation
from ._coordinates import Coordinates
from ._genome import Genes, Genome

_SMALLEST_POPULATION, _MOST_CORRELATED_GENES = 5, 2048
_SMALLEST_STEP = 1e-5  # below this, float32 cannot tell a sample from its mean
_STEP_SIZE = "standard deviation of the samples, at first"


class _Search(NamedTuple):
    state: Any  # evosax's
    samples: Float[Array, "samples genes"]  # as they were drawn, before bounds and rounding
    begun: Bool[Array, ""]


class AbstractStrategy(AbstractAlgorithm):
    """A distribution that starts at the fittest founder, and moves by the ranks of its samples.

    The population is an even number of samples, and then the mean itself, so that it can be the champion.
    """

    @abc.abstractmethod
    def strategy(self, evosax: ModuleType, samples: int, point: Float[Array, " genes"]) -> tuple[Any, Any]:
        """One of `evosax.algorithms`, and its parameters."""

    def _made(self, population: Genes, genome: Genome) -> tuple[Coordinates, Any, Any]:
        coordinates = Coordinates(genome, self.kind)
        try:
            from evosax import algorithms
        except ImportError:
            raise InputError(f"{self.kind} needs evosax, which is optional. Run: pip install evosax") from None
        if (size := len(population.reals)) < _SMALLEST_POPULATION:
            raise InputError(f"{self.kind} needs a population of at least {_SMALLEST_POPULATION}, not {size}.")
        return coordinates, *self.strategy(algorithms, (size - 1) // 2 * 2, jnp.zeros_like(coordinates.scales))

    def init(self, founders: Genes, genome: Genome, key: PRNGKeyArray) -> _Search:
        _, strategy, parameters = self._made(founders, genome)
        state = strategy.init(key, strategy.solution, parameters)
        return _Search(state, strategy.ask(key, state, parameters)[0], jnp.bool(False))

    def breed(
        self, population: Genes, evaluation: Evaluation, memory: _Search, genome: Genome, key: PRNGKeyArray
    ) -> tuple[Genes, _Search]:
        coordinates, strategy, parameters = self._made(population, genome)
        fitness = evaluation.scores.fitness
        (tie_key, tell_key, ask_key), count = jr.split(key, 3), len(memory.samples)
        # evosax gives tied samples one weight, so that the weights no longer sum to one.
        ranks = jnp.lexsort((jr.bits(tie_key, (count,)), -fitness[:count])).argsort().astype(float)
        told, _ = strategy.tell(tell_key, memory.samples, ranks, memory.state, parameters)
        first = memory.state.replace(mean=coordinates.of(population.of(fitness.argmax())))
        state = jax.tree.map(lambda later, early: jnp.where(memory.begun, later, early), told, first)
        samples, state = strategy.ask(ask_key, state, parameters)
        points = jnp.concatenate([samples, jnp.tile(state.mean, (len(fitness) - count, 1))])
        return coordinates.genes(points), _Search(state, samples, jnp.bool(True))


class CMAES(AbstractStrategy):
    """Hansen's CMA-ES, which learns how the genes should vary together. Its time grows as the cube of their number."""

    kind: ClassVar[str] = "cma-es"
    step_size: float = setting(0.1, _STEP_SIZE, unit="gene scales", gt=0)

    def strategy(self, evosax: ModuleType, samples: int, point: Float[Array, " genes"]) -> tuple[Any, Any]:
        if len(point) > _MOST_CORRELATED_GENES:
            raise InputError(
                f"cma-es takes up to {_MOST_CORRELATED_GENES:,} genes, not {len(point):,}. Use sep-cma-es."
            )
        return _adapting(evosax.CMA_ES(samples, point), self.step_size)


class SepCMAES(AbstractStrategy):
    """CMA-ES with a variance for each gene, and no correlations (Ros and Hansen, 2008).

    With n variances to learn instead of a matrix, it learns them (n + 2) / 3 times as fast.
    """

    kind: ClassVar[str] = "sep-cma-es"
    revision: ClassVar[int] = 2  # the first had the learning rates of a whole matrix
    step_size: float = setting(0.1, _STEP_SIZE, unit="gene scales", gt=0)

    def strategy(self, evosax: ModuleType, samples: int, point: Float[Array, " genes"]) -> tuple[Any, Any]:
        strategy, parameters = _adapting(evosax.Sep_CMA_ES(samples, point), self.step_size)
        # Sep_CMA_ES inherits the rates for a whole matrix. They are read from CMA_ES, in case that is ever mended.
        whole_matrix = evosax.CMA_ES(samples, point).default_params
        speed_up = (len(point) + 2) / 3
        rank_one_rate = speed_up * whole_matrix.c_1
        rank_mu_rate = jnp.minimum(speed_up * whole_matrix.c_mu, 1 - rank_one_rate)
        return strategy, parameters.replace(c_1=rank_one_rate, c_mu=rank_mu_rate)


def _adapting(strategy: Any, step_size: float) -> tuple[Any, Any]:
    return strategy, strategy.default_params.replace(std_init=jnp.asarray(step_size), std_min=_SMALLEST_STEP)


class OpenES(AbstractStrategy):
    """Salimans and others' strategy: mirrored samples of a fixed spread estimate a gradient, which Adam follows."""

    kind: ClassVar[str] = "open-es"
    step_size: float = setting(0.1, "standard deviation of the samples", unit="gene scales", gt=0)
    learning_rate: float = setting(0.03, "Adam's", unit="gene scales", gt=0)

    def strategy(self, evosax: ModuleType, samples: int, point: Float[Array, " genes"]) -> tuple[Any, Any]:
        import optax

        spread = optax.constant_schedule(self.step_size)
        strategy = evosax.Open_ES(samples, point, optimizer=optax.adam(self.learning_rate), std_schedule=spread)
        return strategy, strategy.default_params


class PGPE(AbstractStrategy):
    """Sehnke and others' strategy, which also learns each gene's spread. Adam moves the mean."""

    kind: ClassVar[str] = "pgpe"
    step_size: float = setting(0.01, _STEP_SIZE, unit="gene scales", gt=0)
    learning_rate: float = setting(0.01, "Adam's", unit="gene scales", gt=0)

    def strategy(self, evosax: ModuleType, samples: int, point: Float[Array, " genes"]) -> tuple[Any, Any]:
        import optax

        strategy = evosax.PGPE(samples, point, optimizer=optax.adam(self.learning_rate))
        return strategy, strategy.default_params.replace(std_init=self.step_size)
