"""What is inherited of a map: its size and how it learns, but not what it has learned."""

import equinox as eqx
import jax.numpy as jnp
import jax.random as jr
from jaxtyping import Array, Float, Int, PRNGKeyArray

from ._maps import LearningSchedule

_RATES = 0.01, 1.0
_NARROWEST = 0.2


class MapGenes(eqx.Module):
    """Genes from 0 to 1, so declare them as `Real(0, 1)`. Rates and radii are on logarithmic scales.

    Args:
        side: the most rows, and the most columns, that the map may have.
    """

    extent: Float[Array, "2"]
    rate: Float[Array, "2"]
    radius: Float[Array, "2"]
    side: int = eqx.field(static=True)

    def __init__(self, side: int, *, key: PRNGKeyArray) -> None:
        self.extent, self.rate, self.radius = jr.uniform(key, (6,)).reshape(3, 2)
        self.side = side

    @property
    def shape(self) -> tuple[int, int]:
        return self.side, self.side

    @property
    def size(self) -> Int[Array, "2"]:
        """The rows and columns that are present."""
        return jnp.minimum(1 + (self.extent * self.side).astype(int), self.side)

    @property
    def rates(self) -> Float[Array, "2"]:
        """The first and the last, from 0.01 to 1."""
        return jnp.asarray(_RATES[0] * (_RATES[1] / _RATES[0]) ** self.rate)

    @property
    def radii(self) -> Float[Array, "2"]:
        """The first and the last, from 0.2 units to `side`."""
        return jnp.asarray(_NARROWEST * (self.side / _NARROWEST) ** self.radius)

    def schedule(self, steps: int) -> LearningSchedule:
        return LearningSchedule.shrinking(steps, self.rates, self.radii)
