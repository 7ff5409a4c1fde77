"""What all networks share."""

import abc
from collections.abc import Callable
from typing import NamedTuple

import equinox as eqx
import jax.numpy as jnp
import jax.random as jr
from jaxtyping import Array, ArrayLike, Bool, Float, PRNGKeyArray

from ..costs import SignallingCost, Usage, accelerating

Activation = Callable[[Float[Array, " units"]], Float[Array, " units"]]


class Response(NamedTuple):
    output: Float[Array, "*steps outputs"]
    signalling: Float[Array, ""]  # the signalling cost, summed over neurons and steps


def random_weights(units: int, inputs: int, spread: float, key: PRNGKeyArray) -> Float[Array, "units inputs"]:
    # Drawn flat, because a draw with a short last axis is many times slower to compile.
    return jr.uniform(key, (units * inputs,), minval=-spread, maxval=spread).reshape(units, inputs)


class Layer(eqx.Module):
    """Weights and biases, drawn uniformly from ±`spread`. Calling it gives each unit's summed input.

    A `prunable` layer has a gene for whether each unit is present. Founders have them all.
    """

    weight: Float[Array, "units inputs"]
    bias: Float[Array, " units"]
    present: Bool[Array, " units"] | None

    def __init__(self, inputs: int, units: int, *, spread: float, key: PRNGKeyArray, prunable: bool = False) -> None:
        drawn = random_weights(units, inputs + 1, spread, key)
        self.weight, self.bias = drawn[:, :-1], drawn[:, -1]
        self.present = jnp.ones(units, bool) if prunable else None

    def __call__(self, activity: Float[Array, " inputs"]) -> Float[Array, " units"]:
        return self.weight @ activity + self.bias

    @property
    def neurons(self) -> Float[ArrayLike, ""]:
        return len(self.bias) if self.present is None else self.present.sum(dtype=float)

    def of_present(self, values: Float[Array, "*rows units"]) -> Float[Array, "*rows units"]:
        """Zero for the units that are absent."""
        return values if self.present is None else values * self.present

    def links(self, weight: Float[Array, "units inputs"], source: "Layer | None") -> Float[Array, "units inputs"]:
        """Weights onto this layer, without those that lack a unit at either end."""
        weight = weight if source is None else source.of_present(weight)
        return weight if self.present is None else weight * self.present[:, None]


class AbstractNetwork(eqx.Module):
    """A network that can be called on a stimulus, and charged for what it uses."""

    @abc.abstractmethod
    def respond(self, stimulus: Float[Array, "..."], signalling_cost: SignallingCost = accelerating) -> Response:
        """The output, and what signalling cost on the way."""

    @abc.abstractmethod
    def usage(self, signalling: Float[ArrayLike, "*trials"]) -> Usage:
        """What `Costs` charges for, given the signalling of one or more responses. Inputs are not neurons."""

    def __call__(self, stimulus: Float[Array, "..."]) -> Float[Array, " outputs"]:
        return self.respond(stimulus).output
