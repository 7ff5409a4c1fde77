"""An eye and the brain behind it. Each pixel falls on a patch of several cones."""

from typing import NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from evojax_sensory.costs import Usage
from evojax_sensory.networks import FeedForward

MATE_OUTPUT = 0
FOOD_OUTPUT = 1
_CHROMA_GAIN = 4.0  # colour contrasts are smaller than those of brightness


class Look(NamedTuple):
    """What a viewer makes of some scenes."""

    drives: Float[Array, "scenes 2"]  # of the mate and the food output, in the pixel where each is highest
    signalling: Float[Array, " scenes"]

    @property
    def responses(self) -> Float[Array, "scenes 2"]:
        return jax.nn.sigmoid(self.drives)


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
        is_of_class = self.cone_classes[:, None] == jnp.arange(len(self.peaks))[:, None]
        return is_of_class.sum(-1, dtype=float)

    def look(self, signals: Float[Array, "scenes pixels classes"]) -> Look:
        """`signals` are the noisy log catches of the classes, after adaptation."""
        counts = self.counts
        cones_in_patch = self.mosaic.shape[1]
        luminance = (signals * counts).sum(-1, keepdims=True) / cones_in_patch
        is_in_patch = counts > 0
        chroma = _CHROMA_GAIN * is_in_patch * (signals - luminance)
        inputs = jnp.concatenate([luminance, chroma], axis=-1)

        def of_patch(patch: Float[Array, " inputs"]) -> tuple[Float[Array, " 2"], Float[Array, ""]]:
            return self.brain.drive(patch), self.brain.respond(patch).signalling

        drives, signalling = jax.vmap(jax.vmap(of_patch))(inputs)
        return Look(drives.max(1), signalling.mean(1))

    def usage(self, signalling: Float[Array, " scenes"]) -> Usage:
        """That of one patch's network."""
        return self.brain.usage(signalling)
