"""A plain recurrent network, which answers at every step."""

import chex
import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
from jaxtyping import Array, ArrayLike, Float, PRNGKeyArray

from ..costs import SignallingCost, Usage, accelerating
from ._base import Response, Spread, random_weights
from ._inspectable import INPUT, OUTPUT
from ._layer import AbstractLayer, Activation, Layer
from ._layered import AbstractLayered, Projection, Tier


class Recurrent(AbstractLayered):
    """One layer that feeds back on itself, and a linear output at every step.

    The layer starts silent. For each row x of the stimulus, h ← f(W·x + U·h + b), and the output is W_o·h + b_o.
    Its units are called H1, H2, ….

    Args:
        spread: founders' weights and biases are uniform within ± this.

    Example:
        >>> Recurrent(3, 8, 2, key=jax.random.key(0))(jnp.zeros((20, 3))).shape
        (20, 2)
    """

    hidden: AbstractLayer
    feedback: Float[Array, "units units"]
    output: AbstractLayer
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
            state = self.hidden.emitted(self.activation(self.hidden(row) + self.feedback @ state))
            return state, state

        silent = self.hidden.emitted(jnp.zeros_like(self.hidden.bias))
        _, states = jax.lax.scan(step, silent, jnp.asarray(stimulus))
        return states

    def respond(
        self, stimulus: Float[ArrayLike, "steps inputs"], signalling_cost: SignallingCost = accelerating
    ) -> Response:
        states = self.states(stimulus)
        outputs = self._read_out(states)
        signalling = self.hidden.of_present(jax.vmap(signalling_cost)(states)).sum()
        return Response(outputs, signalling)

    def usage(self, signalling: Float[ArrayLike, "*trials"]) -> Usage:
        weights = [
            self.hidden.links(self.hidden.weight, source=None),
            self.hidden.links(self.feedback, source=self.hidden),
            self.output.links(self.output.weight, source=self.hidden),
        ]
        return Usage.of(self.hidden.neurons + self.output.neurons, weights, signalling)

    def _read_out(self, states: Float[Array, "steps units"]) -> Float[Array, "steps outputs"]:
        return self.output.emitted(jax.vmap(self.output)(states))

    def _tiers(self) -> list[Tier]:
        return [Tier("hidden", "H", self.hidden), Tier(OUTPUT, "O", self.output)]

    def _projections(self) -> list[Projection]:
        return [
            Projection(INPUT, "hidden", self.hidden.weight),
            Projection("hidden", "hidden", self.feedback),
            Projection("hidden", OUTPUT, self.output.weight),
        ]

    def _activities(self, stimulus: Float[Array, "steps inputs"]) -> list[Float[Array, "steps _"]]:
        states = self.states(stimulus)
        return [states, self._read_out(states)]
