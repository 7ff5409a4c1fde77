"""Pictures: the light and the contrasts in them, and the files that hold them."""

from ._contrast import equivalent_contrasts
from ._encoding import linear_light
from ._glyphs import as_glyph
from ._pictures import Luminance, image_files, is_picture, read_image, read_luminance

__all__ = [
    "Luminance",
    "as_glyph",
    "equivalent_contrasts",
    "image_files",
    "is_picture",
    "linear_light",
    "read_image",
    "read_luminance",
]
