"""What is inherited of a map: its size and how it learns, but not what it has learned."""

import equinox as eqx
import jax.numpy as jnp
import jax.random as jr
from jaxtyping import Array, Float, Int, PRNGKeyArray

from ._schedule import LearningSchedule

_LOWEST_RATE = 0.01
_HIGHEST_RATE = 1.0
_SMALLEST_RADIUS = 0.2


class MapGenes(eqx.Module):
    """The genes for a map's size and its learning schedule. They lie from 0 to 1, so declare them as `Real(0, 1)`.

    Rates and radii are on logarithmic scales.

    Args:
        side: the most rows, and the most columns, that the map may have.

    Example:
        >>> genes = MapGenes(10, key=jr.key(0))
        >>> genes.shape, genes.schedule(300).rates.shape
        ((10, 10), (300,))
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
    def size(self) -> Int[Array, "*population 2"]:
        """The rows and columns that are present."""
        return jnp.minimum(1 + (self.extent * self.side).astype(int), self.side)

    @property
    def rates(self) -> Float[Array, "*population 2"]:
        """The first and the last learning rate, each from 0.01 to 1."""
        return _LOWEST_RATE * (_HIGHEST_RATE / _LOWEST_RATE) ** self.rate

    @property
    def radii(self) -> Float[Array, "*population 2"]:
        """The first and the last radius, each from 0.2 units to `side`."""
        return _SMALLEST_RADIUS * (self.side / _SMALLEST_RADIUS) ** self.radius

    def schedule(self, steps: int) -> LearningSchedule:
        return LearningSchedule.shrinking(steps, self.rates, self.radii)
