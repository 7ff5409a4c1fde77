"""Evolution strategies, through one adapter to evosax."""

import abc
import functools
from types import ModuleType
from typing import Any, ClassVar, NamedTuple

import jax
import jax.numpy as jnp
import jax.random as jr
from jaxtyping import Array, Bool, Float, PRNGKeyArray, PyTree, ScalarLike

from ...errors import InputError
from ...settings import setting
from ..genes import Coordinates, Genes, Genome
from ._base import AbstractAlgorithm, Evaluation

_SMALLEST_POPULATION = 5
_MOST_CORRELATED_GENES = 2048
_SMALLEST_STEP = 1e-5  # below this, float32 cannot tell a sample from its mean
_FIRST_SPREAD = "standard deviation of the samples, at first"

_Strategy = Any  # an instance of one of `evosax.algorithms`, which is optional and so cannot be named here


class _Search(NamedTuple):
    state: PyTree  # evosax's
    samples: Float[Array, "samples genes"]  # as they were drawn, before bounds and rounding
    begun: Bool[Array, ""]  # false while the population is still the founders


class AbstractStrategy(AbstractAlgorithm):
    """A distribution that starts at the fittest founder, and moves by the ranks of its samples.

    The population is an even number of samples, and then the mean itself, so that it can be the champion.
    """

    @abc.abstractmethod
    def strategy(self, evosax: ModuleType, samples: int, point: Float[Array, " genes"]) -> tuple[_Strategy, PyTree]:
        """One of `evosax.algorithms` that draws so many samples, each shaped like `point`, and its parameters."""

    def init(self, founders: Genes, genome: Genome, key: PRNGKeyArray) -> _Search:
        strategy, parameters = self._strategy_for(founders.population_size, Coordinates(genome, self.kind))
        state = strategy.init(key, strategy.solution, parameters)
        samples, _ = strategy.ask(key, state, parameters)  # for their shape only
        return _Search(state, samples, begun=jnp.bool(False))

    def breed(
        self, population: Genes, evaluation: Evaluation, memory: _Search, genome: Genome, key: PRNGKeyArray
    ) -> tuple[Genes, _Search]:
        coordinates = Coordinates(genome, self.kind)
        strategy, parameters = self._strategy_for(population.population_size, coordinates)
        fitness = evaluation.scores.fitness
        sample_count = len(memory.samples)
        tie_key, tell_key, ask_key = jr.split(key, 3)

        ranks = _untied_ranks(fitness[:sample_count], tie_key)
        moved_state, _ = strategy.tell(tell_key, memory.samples, ranks, memory.state, parameters)
        # Founders are not samples of the distribution, so they only say where it starts.
        fittest = population.of(fitness.argmax())
        starting_state = memory.state.replace(mean=coordinates.of(fittest))
        state = jax.tree.map(functools.partial(jnp.where, memory.begun), moved_state, starting_state)

        samples, state = strategy.ask(ask_key, state, parameters)
        means = jnp.tile(state.mean, (len(fitness) - sample_count, 1))
        points = jnp.concatenate([samples, means])
        return coordinates.genes(points), _Search(state, samples, begun=jnp.bool(True))

    def _strategy_for(self, population: int, coordinates: Coordinates) -> tuple[_Strategy, PyTree]:
        try:
            from evosax import algorithms
        except ImportError:
            raise InputError(f"{self.kind} needs evosax, which is optional. Run: pip install evosax") from None
        if population < _SMALLEST_POPULATION:
            raise InputError(f"{self.kind} needs a population of at least {_SMALLEST_POPULATION}, not {population}.")
        pairs = (population - 1) // 2
        return self.strategy(algorithms, 2 * pairs, jnp.zeros_like(coordinates.scales))


def _untied_ranks(fitness: Float[Array, " samples"], key: PRNGKeyArray) -> Float[Array, " samples"]:
    """0 for the fittest. Ties fall at random, since with ties evosax's weights would no longer sum to one."""
    tie_breakers = jr.bits(key, fitness.shape)
    fittest_first = jnp.lexsort((tie_breakers, -fitness))
    return fittest_first.argsort().astype(float)


class CMAES(AbstractStrategy):
    """Hansen's CMA-ES, which learns how the genes should vary together. Its time grows as the cube of their number.

    Samples are m + σ·y, with y drawn from N(0, C). With weights w that fall with rank, and p the mean's recent path,

        m ← m + σ·Σ w·y
        C ← (1 − c₁ − c_μ)·C + c₁·p·pᵀ + c_μ·Σ w·y·yᵀ

    Example:
        >>> CMAES(step_size=0.3).kind
        'cma-es'
    """

    kind: ClassVar[str] = "cma-es"
    step_size: float = setting(0.1, _FIRST_SPREAD, unit="gene scales", gt=0)

    def strategy(self, evosax: ModuleType, samples: int, point: Float[Array, " genes"]) -> tuple[_Strategy, PyTree]:
        if len(point) > _MOST_CORRELATED_GENES:
            raise InputError(
                f"cma-es takes up to {_MOST_CORRELATED_GENES:,} genes, not {len(point):,}. Use sep-cma-es."
            )
        strategy = evosax.CMA_ES(samples, point)
        return strategy, _cma_parameters(strategy, self.step_size)


class SepCMAES(AbstractStrategy):
    """CMA-ES with a variance for each gene, and no correlations (Ros and Hansen, 2008).

    With n variances to learn instead of a matrix, its rates c₁ and c_μ are (n + 2) / 3 times those of `CMAES`.

    Example:
        >>> SepCMAES(step_size=0.3).kind
        'sep-cma-es'
    """

    kind: ClassVar[str] = "sep-cma-es"
    revision: ClassVar[int] = 2  # the first had the learning rates of a whole matrix
    step_size: float = setting(0.1, _FIRST_SPREAD, unit="gene scales", gt=0)

    def strategy(self, evosax: ModuleType, samples: int, point: Float[Array, " genes"]) -> tuple[_Strategy, PyTree]:
        strategy = evosax.Sep_CMA_ES(samples, point)
        parameters = _cma_parameters(strategy, self.step_size)
        # Sep_CMA_ES inherits the rates for a whole matrix. They are read from CMA_ES, in case that is ever mended.
        whole_matrix = evosax.CMA_ES(samples, point).default_params
        speed_up = (len(point) + 2) / 3
        rank_one_rate = speed_up * whole_matrix.c_1
        rank_mu_rate = jnp.minimum(speed_up * whole_matrix.c_mu, 1 - rank_one_rate)
        return strategy, parameters.replace(c_1=rank_one_rate, c_mu=rank_mu_rate)


def _cma_parameters(strategy: _Strategy, step_size: ScalarLike) -> PyTree:
    return strategy.default_params.replace(std_init=jnp.asarray(step_size), std_min=_SMALLEST_STEP)


class OpenES(AbstractStrategy):
    """Salimans and others' strategy: mirrored samples of a fixed spread estimate a gradient, which Adam follows.

    Of n samples m ± σ·ε, with standard normal ε and centred ranks r, the estimate is Σ r·ε / (n·σ).

    Example:
        >>> OpenES(step_size=0.3, learning_rate=0.1).kind
        'open-es'
    """

    kind: ClassVar[str] = "open-es"
    step_size: float = setting(0.1, "standard deviation of the samples", unit="gene scales", gt=0)
    learning_rate: float = setting(0.03, "Adam's learning rate", unit="gene scales", gt=0)

    def strategy(self, evosax: ModuleType, samples: int, point: Float[Array, " genes"]) -> tuple[_Strategy, PyTree]:
        import optax

        spread = optax.constant_schedule(self.step_size)
        strategy = evosax.Open_ES(samples, point, optimizer=optax.adam(self.learning_rate), std_schedule=spread)
        return strategy, strategy.default_params


class PGPE(AbstractStrategy):
    """Sehnke and others' strategy, which also learns each gene's spread σ. Adam moves the mean.

    Samples come in pairs m ± ε, with ε drawn from N(0, σ²). If r₊ and r₋ are a pair's centred ranks, the mean follows
    the average of (r₊ − r₋)·ε / 2, and the spread that of (r₊ + r₋)·(ε² − σ²) / 2σ.

    Example:
        >>> PGPE(step_size=0.3, learning_rate=0.1).kind
        'pgpe'
    """

    kind: ClassVar[str] = "pgpe"
    step_size: float = setting(0.01, _FIRST_SPREAD, unit="gene scales", gt=0)
    learning_rate: float = setting(0.01, "Adam's learning rate", unit="gene scales", gt=0)

    def strategy(self, evosax: ModuleType, samples: int, point: Float[Array, " genes"]) -> tuple[_Strategy, PyTree]:
        import optax

        strategy = evosax.PGPE(samples, point, optimizer=optax.adam(self.learning_rate))
        return strategy, strategy.default_params.replace(std_init=self.step_size)
