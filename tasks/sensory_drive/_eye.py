"""An eye and the brain behind it. Each pixel falls on a patch of several cones."""

from typing import NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from evojax_sensory.costs import Usage
from evojax_sensory.networks import FeedForward

_CHROMA_GAIN = 4.0  # colour contrasts are smaller than those of brightness


class Look(NamedTuple):
    drives: Float[Array, "*scenes 2"]  # of the mate and the food output, in the pixel where each is highest
    signalling: Float[Array, "*scenes"]


class Viewer(eqx.Module):
    """Cone classes, the class of each cone, and one network that every patch of the retina repeats.

    The network gets its patch's luminance, the mean log catch of its cones, and each class's difference from that.
    """

    peaks: Float[Array, " classes"]
    expressed: Bool[Array, " classes"]
    mosaic: Int[Array, "pixels cones"]
    brain: FeedForward

    @property
    def cone_classes(self) -> Int[Array, "pixels cones"]:
        """A cone whose class is not expressed takes the last one before it that is. The first always is."""
        classes = jnp.zeros_like(self.mosaic)
        for number in range(1, len(self.peaks)):
            classes = jnp.where(self.expressed[number] & (self.mosaic >= number), number, classes)
        return classes

    @property
    def counts(self) -> Float[Array, "pixels classes"]:
        """The cones of each class in each patch."""
        return (self.cone_classes[:, None] == jnp.arange(len(self.peaks))[:, None]).sum(-1, dtype=float)

    def look(self, signals: Float[Array, "scenes pixels classes"]) -> Look:
        """`signals` are the noisy log catches of the classes, after adaptation."""
        counts = self.counts
        luminance = (signals * counts).sum(-1, keepdims=True) / self.mosaic.shape[1]
        inputs = jnp.concatenate([luminance, _CHROMA_GAIN * (counts > 0) * (signals - luminance)], axis=-1)
        drives, signalling = jax.vmap(jax.vmap(lambda x: (self.brain.drive(x), self.brain.respond(x).signalling)))(
            inputs
        )
        return Look(drives.max(1), signalling.mean(1))

    def usage(self, signalling: Float[Array, " scenes"]) -> Usage:
        """That of one patch's network."""
        return self.brain.usage(signalling)
