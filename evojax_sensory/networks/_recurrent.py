import chex
import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
from jaxtyping import Array, ArrayLike, Float, PRNGKeyArray

from ..costs import SignallingCost, Usage, accelerating
from ._base import AbstractNetwork, Activation, Layer, Response, random_weights


class Recurrent(AbstractNetwork):
    """One layer that feeds back on itself, h ← f(W·x + U·h + b), and a linear output at every step.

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
        spread: float = 0.5,
    ) -> None:
        hidden_key, feedback_key, output_key = jr.split(key, 3)
        self.hidden = Layer(inputs, units, spread=spread, key=hidden_key)
        self.feedback = random_weights(units, units, spread, feedback_key)
        self.output, self.activation = Layer(units, outputs, spread=spread, key=output_key), activation

    def states(self, stimulus: Float[Array, "steps inputs"]) -> Float[Array, "steps units"]:
        """The layer's activity after each step. It starts silent."""
        chex.assert_shape(stimulus, (None, self.hidden.weight.shape[1]))

        def step(state: Float[Array, " units"], now: Float[Array, " inputs"]) -> tuple[Array, Array]:
            state = self.activation(self.hidden(now) + self.feedback @ state)
            return state, state

        return jax.lax.scan(step, jnp.zeros_like(self.hidden.bias), stimulus)[1]

    def respond(
        self, stimulus: Float[Array, "steps inputs"], signalling_cost: SignallingCost = accelerating
    ) -> Response:
        states = self.states(stimulus)
        return Response(jax.vmap(self.output)(states), jax.vmap(signalling_cost)(states).sum())

    def usage(self, signalling: Float[ArrayLike, "*trials"]) -> Usage:
        weights = self.hidden.weight, self.feedback, self.output.weight
        return Usage.of(self.hidden.neurons + self.output.neurons, weights, signalling)
