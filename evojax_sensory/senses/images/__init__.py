"""Pictures: the light and the contrasts in them, and the files that hold them."""

from ._contrast import equivalent_contrasts as equivalent_contrasts
from ._encoding import linear_light as linear_light
from ._glyphs import as_glyph as as_glyph
from ._ground import light_share_of_border as light_share_of_border
from ._pictures import (
    Luminance as Luminance,
    image_files as image_files,
    is_picture as is_picture,
    read_image as read_image,
    read_luminance as read_luminance,
)
