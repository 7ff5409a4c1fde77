"""What all networks share."""

import abc
from typing import NamedTuple

import equinox as eqx
import jax.numpy as jnp
import jax.random as jr
from jaxtyping import Array, ArrayLike, Float, PRNGKeyArray

from ..costs import SignallingCost, Usage, accelerating

Spread = float | Float[Array, ""]
"""How far from zero a founder's weights may lie. It may be a traced setting."""


class Response(NamedTuple):
    """A network's answer to one stimulus, and what it spent on the way."""

    output: Float[Array, "*steps outputs"]
    signalling: Float[Array, ""]  # the signalling cost, summed over neurons and steps


class AbstractNetwork(eqx.Module):
    """A network that can be called on a stimulus, and charged for what it uses. Its arrays are its genes."""

    @abc.abstractmethod
    def respond(self, stimulus: Float[Array, "..."], signalling_cost: SignallingCost = accelerating) -> Response:
        """The output, and what signalling cost on the way."""

    @abc.abstractmethod
    def usage(self, signalling: Float[ArrayLike, "*trials"]) -> Usage:
        """What `Costs` charges for, given the signalling of one or more responses. Inputs are not neurons."""

    def __call__(self, stimulus: Float[ArrayLike, "..."]) -> Float[Array, "*steps outputs"]:
        """The output alone."""
        return self.respond(jnp.asarray(stimulus)).output


def random_weights(rows: int, columns: int, spread: Spread, key: PRNGKeyArray) -> Float[Array, "rows columns"]:
    """A matrix that is uniform within ±`spread`."""
    # Drawn flat, because a draw with a short last axis is many times slower to compile.
    return jr.uniform(key, (rows * columns,), minval=-spread, maxval=spread).reshape(rows, columns)
