"""OpenImageIO's types, for annotations. The library itself is slow to import, so it waits until a picture is read."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from OpenImageIO import ImageInput as ImageInput, ImageSpec as ImageSpec
else:
    ImageInput = object
    ImageSpec = object
