"""Pictures: the light and the contrasts in them, and in `readers` the files that hold them."""

from ._contrast import equivalent_contrasts as equivalent_contrasts
from ._glyphs import as_glyph as as_glyph
from ._ground import light_share_of_border as light_share_of_border
from .readers import (
    image_files as image_files,
    is_picture as is_picture,
    read_image as read_image,
    read_luminance as read_luminance,
)
