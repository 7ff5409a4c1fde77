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
from ._base import Response, Spread, random_weights
from ._inspectable import INPUT, OUTPUT
from ._layer import AbstractLayer, Activation, Layer
from ._layered import AbstractLayered, Projection, Tier


class ElmanState(NamedTuple):
    """The activities of the two layers."""

    features: Float[Array, " features"]
    context: Float[Array, " context"]


class _Carry(NamedTuple):
    state: ElmanState
    spent: Float[Array, " slots"]  # the signalling cost so far. Unit i of either layer adds to slot i


class Elman(AbstractLayered):
    """The recurrent network of Phelps and Ryan: a feature layer, reciprocally connected with a context layer.

    Both layers start silent. For each row x of the stimulus,

        features ← f(W_x·x + W_c·context + b_f)
        context  ← f(W_f·features + b_c)

    and after the last the output is f(W_o·features + b_o). The layers' units are called F1, F2, … and C1, C2, ….

    Args:
        spread: founders' weights and biases are uniform within ± this.
        prunable: genes decide which feature and context units are present. Absent ones do nothing and cost nothing.

    Example:
        >>> network = Elman(15, 12, 12, 1, key=jax.random.key(0))
        >>> network(jnp.zeros((70, 15))).shape
        (1,)
    """

    features: AbstractLayer
    feedback: Float[Array, "features context"]
    context: AbstractLayer
    output: AbstractLayer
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
        """The state in which both layers are silent, but for any units that are clamped."""
        features = self.features.held(jnp.zeros_like(self.features.bias))
        context = self.context.held(jnp.zeros_like(self.context.bias))
        return ElmanState(features, context)

    def step(self, state: ElmanState, row: Float[Array, " inputs"]) -> ElmanState:
        """The activities after one more row of a stimulus."""
        # Absent units lose their links, and are not silenced: XLA can then mask once, outside the loop over time.
        feedback = self.context.of_present(self.feedback)
        to_context = self.features.of_present(self.context.weight)
        features = self.features.held(self.activation(self.features(row) + feedback @ state.context))
        context = self.context.held(self.activation(to_context @ features + self.context.bias))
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

        def spent_by(layer: AbstractLayer, activity: Float[Array, " units"]) -> Float[Array, " slots"]:
            costs = layer.of_present(signalling_cost(activity))
            return jnp.pad(costs, (0, slots - len(activity)))

        def take_row(carry: _Carry, row: Float[Array, " inputs"]) -> tuple[_Carry, None]:
            state = self.step(carry.state, row)
            spent = carry.spent + spent_by(self.features, state.features) + spent_by(self.context, state.context)
            return _Carry(state, spent), None

        first = _Carry(self.at_rest() if start is None else start, jnp.zeros(slots))
        last, _ = lax.scan(take_row, first, jnp.asarray(stimulus))
        output = self._read_out(last.state)
        return Response(output, last.spent.sum() + self.output.of_present(signalling_cost(output)).sum())

    def usage(self, signalling: Float[ArrayLike, "*trials"]) -> Usage:
        neurons = sum(layer.neurons for layer in (self.features, self.context, self.output))
        weights = [
            self.features.links(self.feedback, source=self.context),
            self.features.links(self.features.weight, source=None),
            self.context.links(self.context.weight, source=self.features),
            self.output.links(self.output.weight, source=self.features),
        ]
        return Usage.of(neurons, weights, signalling)

    def _read_out(self, state: ElmanState) -> Float[Array, " outputs"]:
        features = self.features.of_present(state.features)
        return self.output.emitted(self.activation(self.output(features)))

    def _tiers(self) -> list[Tier]:
        return [Tier("feature", "F", self.features), Tier("context", "C", self.context), Tier(OUTPUT, "O", self.output)]

    def _projections(self) -> list[Projection]:
        return [
            Projection(INPUT, "feature", self.features.weight),
            Projection("context", "feature", self.feedback),
            Projection("feature", "context", self.context.weight),
            Projection("feature", OUTPUT, self.output.weight),
        ]

    def _activities(self, stimulus: Float[Array, "steps inputs"]) -> list[Float[Array, "steps _"]]:
        """The output at each step is the answer that it would give if the stimulus ended there."""

        def take_row(state: ElmanState, row: Float[Array, " inputs"]) -> tuple[ElmanState, ElmanState]:
            state = self.step(state, row)
            return state, state

        _, states = lax.scan(take_row, self.at_rest(), stimulus)
        outputs = jax.vmap(self._read_out)(states)
        return [self.features.of_present(states.features), self.context.of_present(states.context), outputs]
