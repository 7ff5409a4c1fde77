"""Elman's recurrent network, which answers once a whole sequence has passed."""

from typing import NamedTuple

import chex
import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
from jax import lax
from jaxtyping import Array, ArrayLike, Float, PRNGKeyArray

from ..costs import SignallingCost, Usage, accelerating
from ._base import AbstractNetwork, Response, Spread, random_weights
from ._layer import Activation, Layer


class ElmanState(NamedTuple):
    """The activities of the two layers."""

    features: Float[Array, " features"]
    context: Float[Array, " context"]


class _Carry(NamedTuple):
    state: ElmanState
    spent: Float[Array, " slots"]  # the signalling cost so far. Unit i of either layer adds to slot i


class Elman(AbstractNetwork):
    """The recurrent network of Phelps and Ryan: a feature layer, reciprocally connected with a context layer.

    Both layers start silent. For each row x of the stimulus,

        features ← f(W_x·x + W_c·context + b_f)
        context  ← f(W_f·features + b_c)

    and after the last the output is f(W_o·features + b_o).

    Args:
        spread: founders' weights and biases are uniform within ± this.
        prunable: genes decide which feature and context units are present. Absent ones do nothing and cost nothing.

    Example:
        >>> network = Elman(15, 12, 12, 1, key=jax.random.key(0))
        >>> network(jnp.zeros((70, 15))).shape
        (1,)
    """

    features: Layer
    feedback: Float[Array, "features context"]
    context: Layer
    output: Layer
    activation: Activation = eqx.field(static=True)

    def __init__(
        self,
        inputs: int,
        features: int,
        context: int,
        outputs: int,
        *,
        key: PRNGKeyArray,
        activation: Activation = jax.nn.sigmoid,
        spread: Spread = 1.0,
        prunable: bool = False,
    ) -> None:
        sizes = inputs, features, context, outputs
        if min(sizes) < 1:
            raise ValueError(f"Every layer of an Elman network needs at least one unit, got {sizes}.")
        feature_key, feedback_key, context_key, output_key = jr.split(key, 4)
        self.features = Layer(inputs, features, spread=spread, key=feature_key, prunable=prunable)
        self.feedback = random_weights(features, context, spread, feedback_key)
        self.context = Layer(features, context, spread=spread, key=context_key, prunable=prunable)
        self.output = Layer(features, outputs, spread=spread, key=output_key)
        self.activation = activation

    def at_rest(self) -> ElmanState:
        """The state in which both layers are silent."""
        return ElmanState(jnp.zeros_like(self.features.bias), jnp.zeros_like(self.context.bias))

    def step(self, state: ElmanState, row: Float[Array, " inputs"]) -> ElmanState:
        """The activities after one more row of a stimulus."""
        # Absent units lose their links, and are not silenced: XLA can then mask once, outside the loop over time.
        feedback = self.context.of_present(self.feedback)
        to_context = self.features.of_present(self.context.weight)
        features = self.activation(self.features(row) + feedback @ state.context)
        context = self.activation(to_context @ features + self.context.bias)
        return ElmanState(features, context)

    def respond(
        self,
        stimulus: Float[ArrayLike, "steps inputs"],
        signalling_cost: SignallingCost = accelerating,
        *,
        start: ElmanState | None = None,
    ) -> Response:
        """The output after the last row of the stimulus, from rest or from the state `start`."""
        chex.assert_shape(stimulus, (None, self.features.weight.shape[1]))
        # The cost is summed over steps unit by unit, and over units only once, at the end.
        slots = max(self.feedback.shape)

        def spent_by(layer: Layer, activity: Float[Array, " units"]) -> Float[Array, " slots"]:
            costs = layer.of_present(signalling_cost(activity))
            return jnp.pad(costs, (0, slots - len(activity)))

        def take_row(carry: _Carry, row: Float[Array, " inputs"]) -> tuple[_Carry, None]:
            state = self.step(carry.state, row)
            spent = carry.spent + spent_by(self.features, state.features) + spent_by(self.context, state.context)
            return _Carry(state, spent), None

        first = _Carry(self.at_rest() if start is None else start, jnp.zeros(slots))
        last, _ = lax.scan(take_row, first, jnp.asarray(stimulus))
        features = self.features.of_present(last.state.features)
        output = self.activation(self.output(features))
        return Response(output, last.spent.sum() + signalling_cost(output).sum())

    def usage(self, signalling: Float[ArrayLike, "*trials"]) -> Usage:
        neurons = sum(layer.neurons for layer in (self.features, self.context, self.output))
        weights = [
            self.features.links(self.feedback, source=self.context),
            self.features.links(self.features.weight, source=None),
            self.context.links(self.context.weight, source=self.features),
            self.output.links(self.output.weight, source=self.features),
        ]
        return Usage.of(neurons, weights, signalling)
