"""A network of layers without feedback."""

from collections.abc import Sequence

import chex
import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
from jaxtyping import Array, ArrayLike, Float, PRNGKeyArray

from ..costs import SignallingCost, Usage, accelerating
from ._base import AbstractNetwork, Response, Spread
from ._layer import Activation, Layer


class FeedForward(AbstractNetwork):
    """Layers in a row, each of which turns the activity a of the one before into f(W·a + b).

    Args:
        sizes: the number of inputs, then of units in each layer, the output last.
        spread: founders' weights and biases are uniform within ± this.
        prunable: genes decide which hidden units are present. Absent ones do nothing and cost nothing.

    Example:
        >>> network = FeedForward((36, 10, 1), key=jax.random.key(0))
        >>> network(jnp.ones(36)).shape
        (1,)
    """

    layers: tuple[Layer, ...]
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
        drive, signalling = self._to_output(stimulus, signalling_cost)
        output = self.activation(drive)
        return Response(output, signalling + signalling_cost(output).sum())

    def drive(self, stimulus: Float[ArrayLike, " inputs"]) -> Float[Array, " outputs"]:
        """The outputs' summed input, which still ranks stimuli where the outputs have saturated."""
        drive, _ = self._to_output(stimulus, accelerating)
        return drive

    def _to_output(
        self, stimulus: Float[ArrayLike, " inputs"], signalling_cost: SignallingCost
    ) -> tuple[Float[Array, " outputs"], Float[Array, ""]]:
        """The outputs' summed input, and the signalling cost of the hidden layers."""
        chex.assert_shape(stimulus, self.layers[0].weight.shape[1:])
        *hidden_layers, output_layer = self.layers
        activity = jnp.asarray(stimulus)
        signalling = jnp.zeros(())
        for layer in hidden_layers:
            activity = layer.of_present(self.activation(layer(activity)))
            signalling += layer.of_present(signalling_cost(activity)).sum()
        return output_layer(activity), signalling

    def usage(self, signalling: Float[ArrayLike, "*trials"]) -> Usage:
        neurons = sum(layer.neurons for layer in self.layers)
        sources = (None, *self.layers[:-1])
        weights = [layer.links(layer.weight, source) for layer, source in zip(self.layers, sources, strict=True)]
        return Usage.of(neurons, weights, signalling)
