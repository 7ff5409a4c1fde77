"""Kohonen's rule, in which the nearest unit wins and its neighbours learn with it."""

import math
from collections.abc import Sequence
from typing import Self

import equinox as eqx
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Float, Int, PRNGKeyArray

from ._base import Spread, random_weights
from ._maps import LOWEST_EXPONENT, AbstractMap, checked_shape, gaussian_exponent, size_within
from ._vectors import with_unit_columns


class Kohonen(AbstractMap):
    """Kohonen's self-organising map: w ← w + rate · h · (x − w), where h falls with distance from the winner.

    Args:
        size: the rows and columns that are present; by default, all.
        neighbourhood: "gaussian", for h = exp(−d² / 2 radius²); or "flat", for 1 in the rows and columns within
            `radius`.
        sphere: keep weights at unit length. For stimuli of unit length, this is matching by dot product.
        spread: weights start uniform within ± this.

    Example:
        >>> import jax
        >>> from evojax_sensory.networks import LearningSchedule
        >>> stimuli = jax.random.uniform(jax.random.key(0), (2000, 1))
        >>> schedule = LearningSchedule.shrinking(2000, rate=(0.5, 0.01), radius=(3, 0.3))
        >>> line = Kohonen(1, (1, 5), key=jax.random.key(1)).learn(stimuli, schedule)
        >>> sorted(int(line(jnp.array([end]))[1]) for end in (0.0, 1.0))
        [0, 4]
    """

    weights: Float[Array, "features units"]
    size: Int[Array, "2"]
    shape: tuple[int, int] = eqx.field(static=True)
    neighbourhood: str = eqx.field(static=True)
    sphere: bool = eqx.field(static=True)

    def __init__(
        self,
        features: int,
        shape: Sequence[int],
        *,
        key: PRNGKeyArray,
        size: Int[ArrayLike, "2"] | Sequence[int] | None = None,
        neighbourhood: str = "gaussian",
        sphere: bool = False,
        spread: Spread = 0.1,
    ) -> None:
        if neighbourhood not in ("gaussian", "flat"):
            raise ValueError(f'neighbourhood must be "gaussian" or "flat", got {neighbourhood!r}.')
        self.shape = checked_shape(shape)
        self.size = size_within(self.shape, size)
        weights = random_weights(features, math.prod(self.shape), spread, key)
        self.weights = with_unit_columns(weights) if sphere else weights
        self.neighbourhood = neighbourhood
        self.sphere = sphere

    def bubble(self, stimulus: Float[ArrayLike, " features"], radius: Float[ArrayLike, ""]) -> Float[Array, " units"]:
        winners_row, winners_column = jnp.divmod(self.winner(stimulus), self.shape[1])
        rows, columns = self.cells
        down = rows - winners_row
        across = columns - winners_column
        if self.neighbourhood == "flat":
            is_near = jnp.maximum(abs(down), abs(across)) <= radius
            return (self.present & is_near).astype(float)
        exponent = gaussian_exponent(down**2 + across**2, radius)
        return self.present * jnp.exp(jnp.maximum(exponent, LOWEST_EXPONENT))

    def step(
        self, stimulus: Float[Array, " features"], rate: Float[ArrayLike, ""], radius: Float[ArrayLike, ""]
    ) -> Self:
        rates = rate * self.bubble(stimulus, radius)
        moved = self.weights + rates * (stimulus[:, None] - self.weights)
        return self._with_weights(with_unit_columns(moved) if self.sphere else moved)
