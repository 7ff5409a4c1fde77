"""Reading pictures, as the greys that a screen shows or as light."""

from ._pictures import (
    image_files as image_files,
    is_picture as is_picture,
    read_image as read_image,
    read_luminance as read_luminance,
)
