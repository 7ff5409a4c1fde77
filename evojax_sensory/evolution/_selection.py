"""Who becomes a parent. Higher fitness is better, and non-finite fitness is never chosen."""

import abc
from collections.abc import Callable
from typing import ClassVar

import jax.numpy as jnp
import jax.random as jr
from jax import lax
from jaxtyping import Array, Float, Int, PRNGKeyArray

from ..settings import Configurable, setting


class AbstractSelection(Configurable):
    """Draws parents independently, with replacement. Subclasses give `choose`, and a `kind` to be named by."""

    selective: ClassVar[bool] = True

    @abc.abstractmethod
    def choose(
        self, fitness: Float[Array, " population"], viable: Int[Array, ""], count: int, key: PRNGKeyArray
    ) -> Int[Array, " count"]:
        """Choose among the first `viable` individuals. The others have a fitness of -inf."""

    def __call__(self, fitness: Float[Array, " population"], count: int, key: PRNGKeyArray) -> Int[Array, " count"]:
        finite, everyone = jnp.isfinite(fitness), jnp.arange(len(fitness))
        viable = finite.sum()
        order = lax.cond(viable == len(fitness), lambda: everyone, lambda: jnp.argsort(~finite).astype(everyone.dtype))
        chosen = self.choose(jnp.where(finite, fitness, -jnp.inf)[order], viable, count, key)
        parents: Array = order[jnp.clip(chosen, 0, viable - 1)]
        return parents


def _anyone(count: int, among: Int[Array, ""], key: PRNGKeyArray) -> Int[Array, " count"]:
    """Uniform to one part in 2³²/`among`, with a third of the random draws that `jr.randint` makes."""
    return (jr.bits(key, (count,), jnp.uint32) % among.astype(jnp.uint32)).astype(int)


class Tournament(AbstractSelection):
    """The fittest of `size` individuals drawn at random."""

    kind: ClassVar[str] = "tournament"
    size: int = setting(3, "individuals in each tournament", ge=1, le=1024)

    def choose(
        self, fitness: Float[Array, " population"], viable: Int[Array, ""], count: int, key: PRNGKeyArray
    ) -> Int[Array, " count"]:
        rivals = _anyone(self.size * count, viable, key).reshape(self.size, count)
        merits, places = fitness[rivals], jnp.arange(self.size)[:, None]
        first_best = jnp.where(merits == merits.max(0), places, self.size).min(0)  # `argmax` does not vectorise
        return jnp.where(places == first_best, rivals, 0).sum(0)


class Roulette(AbstractSelection):
    """In proportion to fitness. If any is negative, all are raised until the lowest is zero."""

    kind: ClassVar[str] = "roulette"

    def choose(
        self, fitness: Float[Array, " population"], viable: Int[Array, ""], count: int, key: PRNGKeyArray
    ) -> Int[Array, " count"]:
        alive = jnp.arange(len(fitness)) < viable
        scaled = jnp.where(alive, fitness, 0) / 8  # so that no difference, sum or reciprocal overflows
        weights = jnp.where(alive, scaled - jnp.minimum(scaled.min(), 0), 0)
        weights = jnp.where(weights.max() > 0, weights / weights.max(), alive)
        running_total = jnp.cumsum(weights)
        pointers = running_total[-1] * (1 - jr.uniform(key, (count,)))

        def spin(method: str) -> Callable[[], Int[Array, " count"]]:
            return lambda: jnp.searchsorted(running_total, pointers, method=method).astype(int)

        # As a loop, the search would cost an accelerator five launches for each halving.
        chosen: Array = lax.platform_dependent(cpu=spin("scan"), default=spin("scan_unrolled"))
        return chosen


class Truncation(AbstractSelection):
    """Evenly among the fittest `share`, rounded to the nearest number and at least one. Ties fall at random."""

    kind: ClassVar[str] = "truncation"
    share: float = setting(0.25, "share of the population that may breed", gt=0, le=1)

    def choose(
        self, fitness: Float[Array, " population"], viable: Int[Array, ""], count: int, key: PRNGKeyArray
    ) -> Int[Array, " count"]:
        tie_key, draw_key = jr.split(key)
        ranked = jnp.lexsort((jr.bits(tie_key, fitness.shape), -fitness))
        breeders = jnp.clip(jnp.floor(self.share * len(fitness) + 0.5).astype(int), 1, viable)
        return ranked[_anyone(count, breeders, draw_key)]


class Drift(AbstractSelection):
    """No selection, and so no elites either: the control for any claim about adaptation."""

    kind: ClassVar[str] = "drift"
    selective: ClassVar[bool] = False

    def choose(
        self, fitness: Float[Array, " population"], viable: Int[Array, ""], count: int, key: PRNGKeyArray
    ) -> Int[Array, " count"]:
        return _anyone(count, viable, key)
