"""Who becomes a parent. Higher fitness is better, and non-finite fitness is never chosen."""

import abc
import functools
from typing import ClassVar

import jax.numpy as jnp
import jax.random as jr
from jax import lax
from jaxtyping import Array, Float, Int, PRNGKeyArray

from ...settings import Configurable, setting

_HEADROOM = 8  # fitness is divided by this, so that no difference, sum or reciprocal of it overflows


class AbstractSelection(Configurable):
    """Draws parents independently, with replacement. Subclasses give `choose`, and a `kind` to be named by."""

    selective: ClassVar[bool] = True
    """Whether fitness matters at all. If it does not, the genetic algorithm keeps no elites."""

    @abc.abstractmethod
    def choose(
        self, fitness: Float[Array, " population"], viable: Int[Array, ""], count: int, key: PRNGKeyArray
    ) -> Int[Array, " count"]:
        """Choose among the first `viable` individuals. The others have a fitness of -inf."""

    def __call__(self, fitness: Float[Array, " population"], count: int, key: PRNGKeyArray) -> Int[Array, " count"]:
        """The indices of `count` parents."""
        is_viable = jnp.isfinite(fitness)
        viable = is_viable.sum()
        everyone = jnp.arange(len(fitness))

        def viable_first() -> Int[Array, " population"]:
            return jnp.argsort(~is_viable).astype(everyone.dtype)

        # Usually all are viable, which spares the sort.
        order: Array = lax.cond(viable == len(fitness), lambda: everyone, viable_first)
        ordered_fitness = jnp.where(is_viable, fitness, -jnp.inf)[order]
        chosen = self.choose(ordered_fitness, viable, count, key)
        return order[jnp.clip(chosen, 0, viable - 1)]

    def couples(
        self, fitness: Float[Array, " population"], count: int, key: PRNGKeyArray
    ) -> tuple[Int[Array, " count"], Int[Array, " count"]]:
        """The indices of the mothers and of the fathers of `count` children."""
        mothers, fathers = self(fitness, 2 * count, key).reshape(2, -1)
        return mothers, fathers


class Tournament(AbstractSelection):
    """Each parent is the fittest of `size` individuals drawn at random.

    Example:
        >>> Tournament(size=64)(jnp.array([1.0, 3.0, 2.0]), 4, jr.key(0)).tolist()
        [1, 1, 1, 1]
    """

    kind: ClassVar[str] = "tournament"
    size: int = setting(3, "individuals in each tournament", ge=1, le=1024)

    def choose(
        self, fitness: Float[Array, " population"], viable: Int[Array, ""], count: int, key: PRNGKeyArray
    ) -> Int[Array, " count"]:
        rivals = _random_indices(self.size * count, viable, key).reshape(self.size, count)
        rivals_fitness = fitness[rivals]
        # The rest picks each column's `argmax` by minima and sums, which vectorise where `argmax` does not.
        rows = jnp.arange(self.size)[:, None]
        is_fittest = rivals_fitness == rivals_fitness.max(0)
        winning_row = jnp.where(is_fittest, rows, self.size).min(0)
        return jnp.where(rows == winning_row, rivals, 0).sum(0)


class Roulette(AbstractSelection):
    """Parents are drawn in proportion to fitness. If any is negative, all are raised until the lowest is zero."""

    kind: ClassVar[str] = "roulette"

    def choose(
        self, fitness: Float[Array, " population"], viable: Int[Array, ""], count: int, key: PRNGKeyArray
    ) -> Int[Array, " count"]:
        is_viable = jnp.arange(len(fitness)) < viable
        scaled = jnp.where(is_viable, fitness, 0) / _HEADROOM
        weights = jnp.where(is_viable, scaled - jnp.minimum(scaled.min(), 0), 0)
        weights = jnp.where(weights.max() > 0, weights / weights.max(), is_viable)  # evenly, if all are zero
        wheel = jnp.cumsum(weights)
        pointers = wheel[-1] * (1 - jr.uniform(key, (count,)))

        def spin(method: str) -> Int[Array, " count"]:
            return jnp.searchsorted(wheel, pointers, method=method).astype(int)

        # As a loop, the search would cost an accelerator five launches for each halving.
        looped = functools.partial(spin, "scan")
        unrolled = functools.partial(spin, "scan_unrolled")
        chosen: Array = lax.platform_dependent(cpu=looped, default=unrolled)
        return chosen


class Truncation(AbstractSelection):
    """Parents are drawn evenly from the fittest `share`, rounded to the nearest number and at least one.

    Ties fall at random.
    """

    kind: ClassVar[str] = "truncation"
    share: float = setting(0.25, "share of the population that may breed", gt=0, le=1)

    def choose(
        self, fitness: Float[Array, " population"], viable: Int[Array, ""], count: int, key: PRNGKeyArray
    ) -> Int[Array, " count"]:
        tie_key, draw_key = jr.split(key)
        tie_breakers = jr.bits(tie_key, fitness.shape)
        fittest_first = jnp.lexsort((tie_breakers, -fitness))
        rounded_share = jnp.floor(self.share * len(fitness) + 0.5).astype(int)
        breeders = jnp.clip(rounded_share, 1, viable)
        return fittest_first[_random_indices(count, breeders, draw_key)]


class Drift(AbstractSelection):
    """No selection, and so no elites either: the control for any claim about adaptation."""

    kind: ClassVar[str] = "drift"
    selective: ClassVar[bool] = False

    def choose(
        self, fitness: Float[Array, " population"], viable: Int[Array, ""], count: int, key: PRNGKeyArray
    ) -> Int[Array, " count"]:
        return _random_indices(count, viable, key)


def _random_indices(count: int, below: Int[Array, ""], key: PRNGKeyArray) -> Int[Array, " count"]:
    """Uniform to one part in 2³²/`below`, with a third of the random draws that `jr.randint` makes."""
    words = jr.bits(key, (count,), jnp.uint32)
    return (words % below.astype(jnp.uint32)).astype(int)
