import jax
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Bool, Float

from evojax_sensory.costs import SignallingCost, Usage, accelerating
from evojax_sensory.networks import AbstractNetwork, Response


class LevelCoder(AbstractNetwork):
    """Auditory neurons with sigmoid rate–level curves, and an output that sums their rates.

    Neuron i fires at peakᵢ · σ(gainᵢ · (level − thresholdᵢ)), as a share of the highest possible rate.
    """

    threshold: Float[Array, " neurons"]  # dB, where the rate is half its peak
    gain: Float[Array, " neurons"]  # per dB
    peak: Float[Array, " neurons"]
    weight: Float[Array, " neurons"]
    present: Bool[Array, " neurons"]

    def rates(self, level: Float[ArrayLike, ""]) -> Float[Array, " neurons"]:
        return self.present * self.peak * jax.nn.sigmoid(self.gain * (level - self.threshold))

    def respond(self, stimulus: Float[Array, ""], signalling_cost: SignallingCost = accelerating) -> Response:
        rates = self.rates(stimulus)
        return Response((self.weight @ rates)[None], (self.present * signalling_cost(rates)).sum())

    def spike_variance(self, level: Float[ArrayLike, ""], spikes: float) -> Float[Array, ""]:
        """Of the output, if a neuron at the highest rate fires a Poisson number of spikes with this mean."""
        return jnp.square(self.weight) @ self.rates(level) / spikes

    def usage(self, signalling: Float[ArrayLike, "*trials"]) -> Usage:
        return Usage.of(self.present.sum(), [self.present * self.weight], signalling)
