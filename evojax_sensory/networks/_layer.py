"""The layer of units that layered networks are made of."""

from collections.abc import Callable

import equinox as eqx
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Bool, Float, PRNGKeyArray

from ._base import Spread, random_weights

Activation = Callable[[Float[Array, " units"]], Float[Array, " units"]]


class Layer(eqx.Module):
    """Weights and biases, drawn uniformly from ±`spread`. Calling it gives each unit's summed input, W·a + b.

    A `prunable` layer has a gene for whether each unit is present. Founders have them all.
    """

    weight: Float[Array, "units inputs"]
    bias: Float[Array, " units"]
    present: Bool[Array, " units"] | None

    def __init__(self, inputs: int, units: int, *, spread: Spread, key: PRNGKeyArray, prunable: bool = False) -> None:
        drawn = random_weights(units, inputs + 1, spread, key)
        self.weight = drawn[:, :-1]
        self.bias = drawn[:, -1]
        self.present = jnp.ones(units, bool) if prunable else None

    def __call__(self, activity: Float[Array, " inputs"]) -> Float[Array, " units"]:
        return self.weight @ activity + self.bias

    @property
    def neurons(self) -> Float[ArrayLike, ""]:
        """How many units are present."""
        if self.present is None:
            return len(self.bias)
        return self.present.sum(dtype=float)

    def of_present(self, values: Float[Array, "*rows units"]) -> Float[Array, "*rows units"]:
        """The values, with zero for the units that are absent."""
        if self.present is None:
            return values
        return values * self.present

    def links(self, weight: Float[Array, "units inputs"], source: "Layer | None") -> Float[Array, "units inputs"]:
        """Weights onto this layer from `source`, or else the stimulus. Those of absent units are zero."""
        if source is not None:
            weight = source.of_present(weight)
        if self.present is not None:
            weight = weight * self.present[:, None]
        return weight
