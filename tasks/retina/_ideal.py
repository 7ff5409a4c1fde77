"""The ideal receiver, who knows both signals and every place where they can fall."""

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int, UInt32

_GREY_BITS = 20


def ideal_accepts(
    scenes: Float[Array, "scenes receptors"],
    every_wanted: Float[Array, "views receptors"],
    every_unwanted: Float[Array, "views receptors"],
) -> Bool[Array, " scenes"]:
    """A scene is accepted if more views of the wanted signal give it than views of the unwanted one."""
    hashes = _hashes(scenes)

    def views_that_match(views: Float[Array, "views receptors"]) -> Int[Array, " scenes"]:
        return (_hashes(views) == hashes[:, None]).sum(1)

    return views_that_match(every_wanted) > views_that_match(every_unwanted)


def _hashes(scenes: Float[Array, "scenes receptors"]) -> UInt32[Array, " scenes"]:
    """Numbers that are equal for scenes with the same greys, to 20 bits, and otherwise once in billions."""
    odd_numbers = np.random.default_rng(0).integers(2**32, size=scenes.shape[1], dtype=np.uint32) | 1
    greys = jnp.round(scenes * (2**_GREY_BITS - 1)).astype(jnp.uint32)
    return (greys * odd_numbers).sum(1, dtype=jnp.uint32)
