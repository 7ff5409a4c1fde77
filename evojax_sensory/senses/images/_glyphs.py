"""A drawn mark, freed of its place, its size and its ink."""

import numpy as np
from jaxtyping import Float, Real

from ._ground import light_share_of_border

GLYPH_SIDE = 32


def as_glyph(picture: Real[np.ndarray, "height width"]) -> Float[np.ndarray, "32 32"]:
    """A mark on a plain ground, made light on dark, cropped, and centred at full size in a square. Blank stays so."""
    from PIL import Image

    middle_grey = float(picture.min() + picture.max()) / 2
    is_on_paper = light_share_of_border(picture, middle_grey) > 0.5
    ink = picture.max() - picture if is_on_paper else picture - picture.min()
    if not ink.any():
        return np.zeros((GLYPH_SIDE, GLYPH_SIDE), np.float32)
    rows, columns = np.nonzero(ink > ink.max() / 2)
    mark = ink[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1] / ink.max()
    side = max(mark.shape)
    gaps = [side - size for size in mark.shape]
    square = np.pad(mark, [(gap // 2, gap - gap // 2) for gap in gaps])
    image = Image.fromarray(square.astype(np.float32))
    return np.asarray(image.resize((GLYPH_SIDE, GLYPH_SIDE), Image.Resampling.BILINEAR))
