"""The individual: a few auditory neurons that share the coding of a sound's level."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Bool, Float

from evojax_sensory.costs import SignallingCost, Usage, accelerating
from evojax_sensory.networks import AbstractNetwork, Response

_TINY = 1e-12  # keeps a coder with no neurons from dividing by zero


class LevelCoder(AbstractNetwork):
    """Auditory neurons with sigmoid rate–level curves, and an output that sums their rates.

    Neuron i fires at peakᵢ · σ(gainᵢ · (level − thresholdᵢ)), as a share of the highest possible rate.

    Example:
        >>> ones = jnp.ones(2)
        >>> coder = LevelCoder(jnp.array([40.0, 80.0]), gain=ones, peak=ones, weight=ones, present=ones > 0)
        >>> coder.rates(80.0).tolist()
        [1.0, 0.5]
    """

    threshold: Float[Array, " neurons"]  # dB, where the rate is half its peak
    gain: Float[Array, " neurons"]  # per dB
    peak: Float[Array, " neurons"]
    weight: Float[Array, " neurons"]
    present: Bool[Array, " neurons"]

    def rates(self, level: Float[ArrayLike, ""]) -> Float[Array, " neurons"]:
        """Each neuron's mean rate. That of an absent neuron is zero."""
        return self.present * self.peak * jax.nn.sigmoid(self.gain * (level - self.threshold))

    def respond(self, stimulus: Float[ArrayLike, ""], signalling_cost: SignallingCost = accelerating) -> Response:
        rates = self.rates(stimulus)
        output = self.weight @ rates
        signalling = (self.present * signalling_cost(rates)).sum()
        return Response(output[None], signalling)

    def spike_variance(self, level: Float[ArrayLike, ""], spikes: Float[ArrayLike, ""]) -> Float[Array, ""]:
        """The output's variance, if a neuron at the highest rate fires a Poisson number of spikes with this mean."""
        return jnp.square(self.weight) @ self.rates(level) / spikes

    def usage(self, signalling: Float[ArrayLike, "*trials"]) -> Usage:
        return Usage.of(self.present.sum(), [self.present * self.weight], signalling)

    def coding_shares(self) -> Float[Array, " neurons"]:
        """Each neuron's share of how far the output can move. One that is present but idle has none."""
        reach = self.present * self.peak * jnp.abs(self.weight)
        return reach / (reach.sum() + _TINY)

    def coding_neurons(self) -> Float[Array, ""]:
        """The effective number of neurons: n, if n of them have equal shares."""
        shares = self.coding_shares()
        return shares.sum() / (shares @ shares + _TINY)

    def threshold_spread(self) -> Float[Array, ""]:
        """The standard deviation of the thresholds in dB, with each neuron weighted by its share."""
        shares = self.coding_shares()
        mean_threshold = shares @ self.threshold
        return jnp.sqrt(shares @ jnp.square(self.threshold - mean_threshold))
