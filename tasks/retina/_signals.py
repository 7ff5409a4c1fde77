"""Signals, as small pictures, and the places where they can fall on a retina."""

import functools
from pathlib import Path

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Float, Int

from evojax_sensory import InputError, notify
from evojax_sensory.senses import read_image
from evojax_sensory.senses.images import light_share_of_border

BODY = 2
"""The rows of a bird that are not its tail: its head, and its wings."""
_PLAIN_GROUND = 0.8  # of a picture's border


def bird(tail: ArrayLike, rows: int) -> Float[Array, "rows 3"]:
    """A cross, head up. A tail that is not a whole number of pixels ends in a grey one.

    Example:
        >>> bird(1.5, 4).tolist()
        [[0.0, 1.0, 0.0], [1.0, 1.0, 1.0], [0.0, 1.0, 0.0], [0.0, 0.5, 0.0]]
    """
    spine = jnp.clip(BODY + jnp.asarray(tail, float) - jnp.arange(rows), 0, 1)
    wing = jnp.arange(rows) == 1
    return jnp.stack([wing, spine, wing], axis=1)


@functools.cache
def views(shape: tuple[int, int], fitting_rows: int, side: int) -> Int[np.ndarray, "views receptors"]:
    """Which pixel each receptor sees, or one past the last for none, at every place, turn and reflection.

    The first `fitting_rows` always lie on the retina. The rest may reach over its edge.
    """
    blank, pixels = shape[0] * shape[1], np.arange(shape[0] * shape[1]).reshape(shape)
    upright = [
        np.pad(pixels, ((down, side), (across, side)), constant_values=blank)[:side, :side]
        for down in range(side - fitting_rows + 1)
        for across in range(side - shape[1] + 1)
    ]
    return np.array(
        [np.rot90(face, turn).ravel() for one in upright for face in (one, one[:, ::-1]) for turn in range(4)]
    )


def seen(
    signal: Float[Array, "rows columns"], where: Int[ArrayLike, "*views receptors"]
) -> Float[Array, "*views receptors"]:
    """As a product, since a population of signals then shares one routing."""
    return (jnp.asarray(where)[..., None] == jnp.arange(signal.size)) @ signal.ravel()


def read_signal(path: Path, side: int) -> Float[np.ndarray, "rows columns"]:
    """A picture, shrunk to the retina if it is larger. Its ground, the grey of its border, should be dark."""
    from PIL import Image

    picture = read_image(path)
    if _is_on_paper(picture, side, path):
        notify(f"{path} has a light ground, so it is shown as its negative: signals are light on dark.")
        picture = 1 - picture
    if max(picture.shape) <= side:
        return picture
    size = [max(1, round(length * side / max(picture.shape))) for length in picture.shape[::-1]]
    return np.asarray(Image.fromarray(picture).resize((size[0], size[1]), Image.Resampling.BOX))


def _is_on_paper(picture: Float[np.ndarray, "height width"], side: int, path: Path) -> bool:
    """A picture that fits the retina may be a pattern of any greys, so only a plain light border makes it a drawing."""
    if max(picture.shape) < side or np.ptp(picture) == 0:
        return False
    light_share = light_share_of_border(picture)
    if max(picture.shape) > side and 0.5 < light_share < _PLAIN_GROUND:
        raise InputError(
            f"The border of {path} is part light and part dark, so its ground is unclear. Give it a plain margin: "
            "black to show it as it is, or white to show its negative."
        )
    return bool(light_share >= _PLAIN_GROUND)
