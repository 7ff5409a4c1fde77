"""Reading a user's picture as a signal."""

from pathlib import Path

import numpy as np
from jaxtyping import Float

from evojax_sensory import InputError, notify
from evojax_sensory.senses import read_image
from evojax_sensory.senses.images import light_share_of_border

_PLAIN_GROUND = 0.8  # a picture with this share of its border light has a light ground


def read_signal(path: Path, side: int) -> Float[np.ndarray, "rows columns"]:
    """A picture, shrunk to the retina if it is larger. Its ground, the grey of its border, should be dark."""
    from PIL import Image  # slow to import

    picture = read_image(path)
    if _is_on_paper(picture, side, path):
        notify(f"{path} has a light ground, so it is shown as its negative: signals are light on dark.")
        picture = 1 - picture
    longer_side = max(picture.shape)
    if longer_side <= side:
        return picture
    rows, columns = (max(1, round(length * side / longer_side)) for length in picture.shape)
    return np.asarray(Image.fromarray(picture).resize((columns, rows), Image.Resampling.BOX))


def padded_alike(
    first: Float[np.ndarray, "_ _"], second: Float[np.ndarray, "_ _"]
) -> tuple[Float[np.ndarray, "rows columns"], Float[np.ndarray, "rows columns"]]:
    """Two signals of one size, made so with dark ground below and to the right."""
    rows, columns = np.maximum(first.shape, second.shape)

    def padded(signal: Float[np.ndarray, "_ _"]) -> Float[np.ndarray, "rows columns"]:
        return np.pad(signal, ((0, rows - signal.shape[0]), (0, columns - signal.shape[1])))

    return padded(first), padded(second)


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
