"""A network of layers without feedback."""

from collections.abc import Sequence
from typing import NamedTuple

import chex
import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
from jaxtyping import Array, ArrayLike, Float, PRNGKeyArray

from ..costs import SignallingCost, Usage, accelerating
from ._base import Response, Spread
from ._inspectable import INPUT, OUTPUT
from ._layer import AbstractLayer, Activation, Layer
from ._layered import AbstractLayered, Projection, Tier


class _Pass(NamedTuple):
    """What a stimulus does on its way to the outputs."""

    hidden: list[Float[Array, " _"]]  # each hidden layer's activity
    signalling: Float[Array, ""]  # of the hidden layers
    drive: Float[Array, " outputs"]  # the outputs' summed input


class FeedForward(AbstractLayered):
    """Layers in a row, each of which turns the activity a of the one before into f(W·a + b).

    Hidden units are called H1, H2, …, counting on from one layer to the next.

    Args:
        sizes: the number of inputs, then of units in each layer, the output last.
        spread: founders' weights and biases are uniform within ± this.
        prunable: genes decide which hidden units are present. Absent ones do nothing and cost nothing.

    Example:
        >>> network = FeedForward((36, 10, 1), key=jax.random.key(0))
        >>> network(jnp.ones(36)).shape
        (1,)
    """

    layers: tuple[AbstractLayer, ...]
    activation: Activation = eqx.field(static=True)

    def __init__(
        self,
        sizes: Sequence[int],
        *,
        key: PRNGKeyArray,
        activation: Activation = jax.nn.sigmoid,
        spread: Spread = 1.0,
        prunable: bool = False,
    ) -> None:
        if len(sizes) < 2 or min(sizes) < 1:
            raise ValueError(f"FeedForward needs two or more positive sizes, such as (36, 10, 1), got {sizes}.")
        inputs, *hidden_sizes, outputs = sizes
        *hidden_keys, output_key = jr.split(key, len(sizes) - 1)
        layers = []
        for units, layer_key in zip(hidden_sizes, hidden_keys, strict=True):
            layers.append(Layer(inputs, units, spread=spread, key=layer_key, prunable=prunable))
            inputs = units
        layers.append(Layer(inputs, outputs, spread=spread, key=output_key))
        self.layers = tuple(layers)
        self.activation = activation

    def respond(
        self, stimulus: Float[ArrayLike, " inputs"], signalling_cost: SignallingCost = accelerating
    ) -> Response:
        _, signalling, drive = self._to_output(stimulus, signalling_cost)
        output = self._read_out(drive)
        return Response(output, signalling + self.layers[-1].of_present(signalling_cost(output)).sum())

    def drive(self, stimulus: Float[ArrayLike, " inputs"]) -> Float[Array, " outputs"]:
        """The outputs' summed input, which still ranks stimuli where the outputs have saturated.

        An output that is lesioned or clamped has the same value here as it has in `respond`.
        """
        return self.layers[-1].emitted(self._to_output(stimulus, accelerating).drive)

    def _read_out(self, drive: Float[Array, " outputs"]) -> Float[Array, " outputs"]:
        return self.layers[-1].emitted(self.activation(drive))

    def _to_output(self, stimulus: Float[ArrayLike, " inputs"], signalling_cost: SignallingCost) -> _Pass:
        chex.assert_shape(stimulus, self.layers[0].weight.shape[1:])
        *hidden_layers, output_layer = self.layers
        activity = jnp.asarray(stimulus)
        signalling = jnp.zeros(())
        hidden = []
        for layer in hidden_layers:
            activity = layer.emitted(self.activation(layer(activity)))
            signalling += layer.of_present(signalling_cost(activity)).sum()
            hidden.append(activity)
        return _Pass(hidden, signalling, output_layer(activity))

    def usage(self, signalling: Float[ArrayLike, "*trials"]) -> Usage:
        neurons = sum(layer.neurons for layer in self.layers)
        sources = (None, *self.layers[:-1])
        weights = [layer.links(layer.weight, source) for layer, source in zip(self.layers, sources, strict=True)]
        return Usage.of(neurons, weights, signalling)

    def _tiers(self) -> list[Tier]:
        *hidden_layers, output_layer = self.layers
        tiers = []
        for number, layer in enumerate(hidden_layers, start=1):
            name = "hidden" if len(hidden_layers) == 1 else f"hidden {number}"
            tiers.append(Tier(name, "H", layer))
        return [*tiers, Tier(OUTPUT, "O", output_layer)]

    def _projections(self) -> list[Projection]:
        tiers = self._tiers()
        sources = [INPUT, *(tier.name for tier in tiers[:-1])]
        return [Projection(source, tier.name, tier.layer.weight) for source, tier in zip(sources, tiers, strict=True)]

    def _activities(self, stimulus: Float[Array, "steps inputs"]) -> list[Float[Array, "steps _"]]:
        """Each row is a stimulus of its own."""
        passes = jax.vmap(lambda row: self._to_output(row, accelerating))(stimulus)
        return [*passes.hidden, jax.vmap(self._read_out)(passes.drive)]
