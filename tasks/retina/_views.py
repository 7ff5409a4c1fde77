"""The places where a signal can fall on a retina, and what the receptors then see.

A view says which of the signal's pixels each receptor sees. Pixels are numbered row by row, and one number past
the last stands for the dark ground.
"""

import functools
import itertools
from typing import NamedTuple

import jax.numpy as jnp
import jax.random as jr
import numpy as np
from jaxtyping import Array, ArrayLike, Float, Int, PRNGKeyArray

ORIENTATIONS = 8
"""The views at each place: four quarter turns of the signal, and then four of its mirror image."""


class Placement(NamedTuple):
    """How a signal of some size falls on a square retina.

    Attributes:
        fitting_rows: the first rows of the signal, which always lie on the retina. The rest may reach over its edge.
    """

    rows: int
    columns: int
    fitting_rows: int
    side: int

    def every_view(self) -> Int[np.ndarray, "views receptors"]:
        """At every place, turn and reflection. The array is read-only."""
        return _every_view(self)

    def random_views(self, count: int, key: PRNGKeyArray) -> Int[Array, "count receptors"]:
        views = jnp.asarray(self.every_view())
        chosen = (jr.uniform(key, (count,)) * len(views)).astype(int)
        return views[chosen]


@functools.cache
def _every_view(placement: Placement) -> Int[np.ndarray, "views receptors"]:
    rows, columns, fitting_rows, side = placement
    pixels = np.arange(rows * columns).reshape(rows, columns)
    ground = pixels.size
    views = []
    for down, across in itertools.product(range(side - fitting_rows + 1), range(side - columns + 1)):
        upright = np.pad(pixels, ((down, side), (across, side)), constant_values=ground)[:side, :side]
        for face in (upright, np.fliplr(upright)):
            views += [np.rot90(face, turns).ravel() for turns in range(4)]
    table = np.array(views)
    table.setflags(write=False)
    return table


def seen(
    signal: Float[ArrayLike, "rows columns"], views: Int[ArrayLike, "*views receptors"]
) -> Float[Array, "*views receptors"]:
    """The light on each receptor in each view."""
    return jnp.append(signal, 0)[views]


def seen_in_numpy(
    signal: ArrayLike, views: Int[np.ndarray, "*views receptors"]
) -> Float[np.ndarray, "*views receptors"]:
    """The same as `seen`, for use outside compiled code, where it needs no compilation for each size of signal."""
    return np.take(np.append(signal, np.float32(0)), views)


def seen_as_product(
    signal: Float[Array, "rows columns"], views: Int[Array, "*views receptors"]
) -> Float[Array, "*views receptors"]:
    """The same as `seen`, and quicker for a population of signals, which then share one routing matrix."""
    routing = views[..., None] == jnp.arange(signal.size)
    return routing @ signal.ravel()
