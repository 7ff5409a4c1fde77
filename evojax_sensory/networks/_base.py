"""What all networks share."""

import abc
from collections.abc import Callable
from typing import NamedTuple

import equinox as eqx
import jax.random as jr
from jaxtyping import Array, ArrayLike, Float, PRNGKeyArray

from ..costs import SignallingCost, Usage, accelerating

Activation = Callable[[Float[Array, " units"]], Float[Array, " units"]]


class Response(NamedTuple):
    output: Float[Array, " outputs"]
    signalling: Float[Array, ""]  # the signalling cost, summed over neurons and steps


def random_weights(units: int, inputs: int, spread: float, key: PRNGKeyArray) -> Float[Array, "units inputs"]:
    # Drawn flat, because a draw with a short last axis is many times slower to compile.
    return jr.uniform(key, (units * inputs,), minval=-spread, maxval=spread).reshape(units, inputs)


class Layer(eqx.Module):
    """Weights and biases, drawn uniformly from ±`spread`. Calling it gives each unit's summed input."""

    weight: Float[Array, "units inputs"]
    bias: Float[Array, " units"]

    def __init__(self, inputs: int, units: int, *, spread: float, key: PRNGKeyArray) -> None:
        drawn = random_weights(units, inputs + 1, spread, key)
        self.weight, self.bias = drawn[:, :-1], drawn[:, -1]

    def __call__(self, activity: Float[Array, " inputs"]) -> Float[Array, " units"]:
        return self.weight @ activity + self.bias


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
