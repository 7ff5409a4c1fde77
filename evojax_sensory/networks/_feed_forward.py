import itertools
from collections.abc import Sequence

import chex
import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
from jaxtyping import Array, ArrayLike, Float, PRNGKeyArray

from ..costs import SignallingCost, Usage, accelerating
from ._base import AbstractNetwork, Activation, Layer, Response


class FeedForward(AbstractNetwork):
    """Layers in a row: a ← f(W·a + b).

    Args:
        sizes: the number of inputs, then of units in each layer, the output last.
        spread: founders' weights and biases are uniform within ± this.
        prunable: genes decide which hidden units are present. Absent ones do nothing and cost nothing.

    Example:
        >>> retina = FeedForward((36, 10, 1), key=jax.random.key(0))
        >>> retina(jnp.ones(36)).shape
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
        spread: float = 1.0,
        prunable: bool = False,
    ) -> None:
        if len(sizes) < 2 or min(sizes) < 1:
            raise ValueError(f"FeedForward needs two or more positive sizes, such as (36, 10, 1), got {sizes}.")
        hidden = [prunable] * (len(sizes) - 2) + [False]
        plans = zip(itertools.pairwise(sizes), jr.split(key, len(sizes) - 1), hidden, strict=True)
        self.layers = tuple(Layer(*shape, spread=spread, key=own, prunable=masked) for shape, own, masked in plans)
        self.activation = activation

    def respond(self, stimulus: Float[Array, " inputs"], signalling_cost: SignallingCost = accelerating) -> Response:
        drive, signalling = self._to_output(stimulus, signalling_cost)
        output = self.activation(drive)
        return Response(output, signalling + signalling_cost(output).sum())

    def drive(self, stimulus: Float[Array, " inputs"]) -> Float[Array, " outputs"]:
        """The outputs' summed input, which still ranks stimuli where the outputs have saturated."""
        return self._to_output(stimulus, accelerating)[0]

    def _to_output(
        self, stimulus: Float[Array, " inputs"], signalling_cost: SignallingCost
    ) -> tuple[Float[Array, " outputs"], Float[Array, ""]]:
        chex.assert_shape(stimulus, self.layers[0].weight.shape[1:])
        activity, signalling = stimulus, jnp.zeros(())
        for layer in self.layers[:-1]:
            activity = layer.of_present(self.activation(layer(activity)))
            signalling += layer.of_present(signalling_cost(activity)).sum()
        return self.layers[-1](activity), signalling

    def usage(self, signalling: Float[ArrayLike, "*trials"]) -> Usage:
        pairs = zip(self.layers, (None, *self.layers), strict=False)
        weights = [layer.links(layer.weight, source) for layer, source in pairs]
        return Usage.of(sum(layer.neurons for layer in self.layers), weights, signalling)
