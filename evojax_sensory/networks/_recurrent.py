"""A plain recurrent network, which answers at every step."""

import chex
import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
from jaxtyping import Array, ArrayLike, Float, PRNGKeyArray

from ..costs import SignallingCost, Usage, accelerating
from ._base import AbstractNetwork, Response, Spread, random_weights
from ._layer import Activation, Layer


class Recurrent(AbstractNetwork):
    """One layer that feeds back on itself, and a linear output at every step.

    The layer starts silent. For each row x of the stimulus, h ← f(W·x + U·h + b), and the output is W_o·h + b_o.

    Args:
        spread: founders' weights and biases are uniform within ± this.

    Example:
        >>> Recurrent(3, 8, 2, key=jax.random.key(0))(jnp.zeros((20, 3))).shape
        (20, 2)
    """

    hidden: Layer
    feedback: Float[Array, "units units"]
    output: Layer
    activation: Activation = eqx.field(static=True)

    def __init__(
        self,
        inputs: int,
        units: int,
        outputs: int,
        *,
        key: PRNGKeyArray,
        activation: Activation = jnp.tanh,
        spread: Spread = 0.5,
    ) -> None:
        hidden_key, feedback_key, output_key = jr.split(key, 3)
        self.hidden = Layer(inputs, units, spread=spread, key=hidden_key)
        self.feedback = random_weights(units, units, spread, feedback_key)
        self.output = Layer(units, outputs, spread=spread, key=output_key)
        self.activation = activation

    def states(self, stimulus: Float[ArrayLike, "steps inputs"]) -> Float[Array, "steps units"]:
        """The layer's activity after each step."""
        chex.assert_shape(stimulus, (None, self.hidden.weight.shape[1]))

        def step(state: Float[Array, " units"], row: Float[Array, " inputs"]) -> tuple[Array, Array]:
            state = self.activation(self.hidden(row) + self.feedback @ state)
            return state, state

        silent = jnp.zeros_like(self.hidden.bias)
        _, states = jax.lax.scan(step, silent, jnp.asarray(stimulus))
        return states

    def respond(
        self, stimulus: Float[ArrayLike, "steps inputs"], signalling_cost: SignallingCost = accelerating
    ) -> Response:
        states = self.states(stimulus)
        outputs = jax.vmap(self.output)(states)
        signalling = jax.vmap(signalling_cost)(states).sum()
        return Response(outputs, signalling)

    def usage(self, signalling: Float[ArrayLike, "*trials"]) -> Usage:
        weights = self.hidden.weight, self.feedback, self.output.weight
        return Usage.of(self.hidden.neurons + self.output.neurons, weights, signalling)
