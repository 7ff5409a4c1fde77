"""The layer of units that layered networks are made of."""

import abc
from collections.abc import Callable

import equinox as eqx
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Bool, Float, PRNGKeyArray

from ._base import Spread, random_weights
from ._hold import Hold

Activation = Callable[[Float[Array, " units"]], Float[Array, " units"]]


class AbstractLayer(eqx.Module):
    """Weights and biases. Calling it gives each unit's summed input, W·a + b."""

    weight: eqx.AbstractVar[Float[Array, "units inputs"]]
    bias: eqx.AbstractVar[Float[Array, " units"]]
    present: eqx.AbstractVar[Bool[Array, " units"] | None]

    @abc.abstractmethod
    def received(self, activity: Float[Array, "*steps inputs"]) -> Float[Array, "*steps inputs"]:
        """What reaches the layer, once any clamped inputs have their values."""

    @abc.abstractmethod
    def held(self, activity: Float[Array, "*steps units"]) -> Float[Array, "*steps units"]:
        """The layer's own activity, once any clamped units have their values."""

    @abc.abstractmethod
    def operable(self) -> "OperatedLayer":
        """The same layer, in the form in which its units can be lesioned and clamped."""

    def __call__(self, activity: Float[Array, " inputs"]) -> Float[Array, " units"]:
        return self.weight @ self.received(activity) + self.bias

    def emitted(self, activity: Float[Array, "*steps units"]) -> Float[Array, "*steps units"]:
        """What the layer passes on: clamped units have their values, and absent ones are silent."""
        return self.of_present(self.held(activity))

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

    def links(
        self, weight: Float[Array, "units inputs"], source: "AbstractLayer | None"
    ) -> Float[Array, "units inputs"]:
        """Weights onto this layer from `source`, or else the stimulus. Those of absent units are zero."""
        if source is not None:
            weight = source.of_present(weight)
        if self.present is not None:
            weight = weight * self.present[:, None]
        return weight


class Layer(AbstractLayer):
    """A layer as it evolves. Its weights and biases are drawn uniformly from ±`spread`.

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

    def received(self, activity: Float[Array, "*steps inputs"]) -> Float[Array, "*steps inputs"]:
        return activity

    def held(self, activity: Float[Array, "*steps units"]) -> Float[Array, "*steps units"]:
        return activity

    def operable(self) -> "OperatedLayer":
        units, inputs = self.weight.shape
        present = jnp.ones(units, bool) if self.present is None else jnp.asarray(self.present)
        return OperatedLayer(self.weight, self.bias, present, Hold.at([None] * inputs), Hold.at([None] * units))


class OperatedLayer(AbstractLayer):
    """A layer of a network that has been lesioned or clamped."""

    weight: Float[Array, "units inputs"]
    bias: Float[Array, " units"]
    present: Bool[Array, " units"]
    input_hold: Hold
    unit_hold: Hold

    def received(self, activity: Float[Array, "*steps inputs"]) -> Float[Array, "*steps inputs"]:
        return self.input_hold(activity)

    def held(self, activity: Float[Array, "*steps units"]) -> Float[Array, "*steps units"]:
        return self.unit_hold(activity)

    def operable(self) -> "OperatedLayer":
        return self
