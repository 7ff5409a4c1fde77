from typing import Self

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Float, Int, PRNGKeyArray

from ._base import random_weights
from ._maps import FAINTEST, TINY, AbstractMap, normalised, size_within, squared_distances

_SETTLING_ROUNDS = 2


class Hebbian(AbstractMap):
    """Correlation learning: w ← w + rate · a · x, and then back to unit length. Stimuli should be `on_sphere`.

    No winner is picked. The activity a starts as w·x, less its lowest value. Twice over, every unit is inhibited by
    the pooled activity of all, Σa² / Σa, and what is left excites its neighbours, within a Gaussian of `radius`.
    """

    weights: Float[Array, "features units"]
    size: Int[Array, "2"]
    shape: tuple[int, int] = eqx.field(static=True)

    def __init__(
        self,
        features: int,
        shape: tuple[int, int],
        *,
        key: PRNGKeyArray,
        size: Int[ArrayLike, "2"] | tuple[int, int] | None = None,
    ) -> None:
        self.size, self.shape = size_within(shape, size), (shape[0], shape[1])
        self.weights = normalised(random_weights(features, shape[0] * shape[1], 1.0, key))

    def bubble(self, stimulus: Float[Array, " features"], radius: Float[ArrayLike, ""]) -> Float[Array, " units"]:
        def excitation(side: int, present: Int[Array, ""]) -> Float[Array, "side side"]:
            line = np.arange(side)
            exponent = np.square(line[:, None] - line) * (-0.5 / jnp.maximum(jnp.square(radius), TINY))
            reach = jnp.exp(jnp.maximum(exponent, FAINTEST / 2)) * (line < present)
            return reach * ((line < present) / (reach.sum(1) + TINY))[:, None]  # edges get as much as the middle

        down, across = map(excitation, self.shape, self.size)
        distances: Array = squared_distances(self.weights, stimulus)  # a constant less 2 w·x
        activity = self.present * (distances.max(where=self.present, initial=0) - distances + 1e-6)
        for _ in range(_SETTLING_ROUNDS):
            left = jax.nn.relu(activity - 0.999 * _pooled(activity))
            activity = (down @ left.reshape(self.shape) @ across.T).ravel()
        return activity / _pooled(activity)

    def step(self, stimulus: Float[Array, " features"], rate: Float[Array, ""], radius: Float[Array, ""]) -> Self:
        return self._with(normalised(self.weights + rate * self.bubble(stimulus, radius) * stimulus[:, None]))


def _pooled(activity: Float[Array, " units"]) -> Float[Array, ""]:
    return activity @ activity / (activity.sum() + TINY) + TINY
