"""Hebb's rule, in which units compete by inhibition and none is picked as the winner."""

import math
from collections.abc import Sequence
from typing import Self

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Float, Int, PRNGKeyArray

from ._base import random_weights
from ._maps import LOWEST_EXPONENT, AbstractMap, checked_shape, gaussian_exponent, size_within
from ._vectors import TINY, squared_distances, with_unit_columns

_SETTLING_ROUNDS = 2
# These two keep some units active even when all are alike.
_LEAST_ACTIVITY = 1e-6
_INHIBITION = 0.999


class Hebbian(AbstractMap):
    """Correlation learning: w ← w + rate · a · x, and then back to unit length. Stimuli should be `on_sphere`.

    No winner is picked. The activity a starts as w·x minus its lowest value. Twice over, every unit is inhibited by
    the pooled activity of all, Σa² / Σa, and what is left excites its neighbours, within a Gaussian of `radius`.

    Args:
        size: the rows and columns that are present; by default, all.

    Example:
        >>> line = Hebbian(2, (1, 3), key=jax.random.key(0)).with_grid(jnp.array([[[1, 0], [0.6, 0.8], [0, 1]]]))
        >>> int(line.bubble(jnp.array([0.0, 1.0]), radius=0.5).argmax())
        2
    """

    weights: Float[Array, "features units"]
    size: Int[Array, "2"]
    shape: tuple[int, int] = eqx.field(static=True)

    def __init__(
        self,
        features: int,
        shape: Sequence[int],
        *,
        key: PRNGKeyArray,
        size: Int[ArrayLike, "2"] | Sequence[int] | None = None,
    ) -> None:
        self.shape = checked_shape(shape)
        self.size = size_within(self.shape, size)
        self.weights = with_unit_columns(random_weights(features, math.prod(self.shape), spread=1.0, key=key))

    def bubble(self, stimulus: Float[ArrayLike, " features"], radius: Float[ArrayLike, ""]) -> Float[Array, " units"]:
        rows, columns = self.shape
        present_rows, present_columns = self.size
        down = _excitation(rows, present_rows, radius)
        across = _excitation(columns, present_columns, radius)

        activity = self.present * (self._drive(stimulus) + _LEAST_ACTIVITY)
        for _ in range(_SETTLING_ROUNDS):
            inhibited = jax.nn.relu(activity - _INHIBITION * _pooled(activity))
            activity = (down @ inhibited.reshape(self.shape) @ across.T).ravel()
        return activity / _pooled(activity)

    def step(
        self, stimulus: Float[Array, " features"], rate: Float[ArrayLike, ""], radius: Float[ArrayLike, ""]
    ) -> Self:
        rates = rate * self.bubble(stimulus, radius)
        strengthened = self.weights + rates * stimulus[:, None]
        return self._with_weights(with_unit_columns(strengthened))

    def _drive(self, stimulus: Float[ArrayLike, " features"]) -> Float[Array, " units"]:
        """On the sphere, this is twice the amount by which each unit's w·x exceeds the lowest."""
        distances: Array = squared_distances(self.weights, stimulus)
        furthest = distances.max(where=self.present, initial=0)
        return furthest - distances


def _excitation(side: int, present: Int[Array, ""], radius: Float[ArrayLike, ""]) -> Float[Array, "side side"]:
    """What each unit along one side receives from each other. Those at an edge get as much as those in the middle."""
    places = np.arange(side)
    exponent = gaussian_exponent(np.square(places[:, None] - places), radius)
    is_present = places < present
    # The two sides' excitations are multiplied together, so each has half of the lowest exponent.
    strengths = jnp.exp(jnp.maximum(exponent, LOWEST_EXPONENT / 2)) * is_present
    normalisers = is_present / (strengths.sum(1) + TINY)
    return strengths * normalisers[:, None]


def _pooled(activity: Float[Array, " units"]) -> Float[Array, ""]:
    return activity @ activity / (activity.sum() + TINY) + TINY
