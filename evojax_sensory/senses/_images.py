"""Reading pictures."""

import os
from pathlib import Path

import numpy as np
from jaxtyping import Float

from ..errors import InputError
from ._files import visible_files

MOST_PIXELS = 2**26

_SUFFIXES = {".png", ".jpg", ".jpeg", ".tif", ".tiff", ".gif", ".bmp", ".pgm", ".ppm", ".webp"}


def read_image(path: str | os.PathLike[str]) -> Float[np.ndarray, "height width"]:
    """The grey levels of a PNG, JPEG, TIFF, GIF or BMP picture, upright, from 0 to 1 and with its gamma left in.

    What is transparent is white, or black if what is drawn is light.
    """
    from PIL import Image, ImageOps

    try:
        with Image.open(Path(path), formats=("PNG", "JPEG", "TIFF", "GIF", "BMP", "PPM", "WEBP")) as file:
            if file.width * file.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            image = ImageOps.exif_transpose(file)
    except Image.DecompressionBombError:
        raise InputError(f"{path} has more than the limit of {MOST_PIXELS:,} pixels. Shrink it.") from None
    except OSError as error:
        raise InputError(
            f"{path} cannot be read as a picture: {error.strerror or 'give a whole PNG, JPEG or TIFF'}."
        ) from None
    if image.mode[0] in "IF":
        levels = np.asarray(image, np.float32) / (1 if image.mode == "F" else 65_535)
        if not 0 <= levels.min() <= levels.max() <= 1:
            raise InputError(f"{path} has values beyond black and white. Save it with 8 or 16 bits.")
        return levels
    grey, opacity = np.moveaxis(np.asarray(image.convert("RGBA").convert("LA"), np.float32) / 255, -1, 0)
    is_light = (grey * opacity).sum() > 0.5 * opacity.sum()
    return np.asarray(grey * opacity + (1 - opacity) * (not is_light))


def is_picture(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES


def image_files(path: Path) -> list[Path]:
    """The file itself, or the pictures in a folder and its subfolders, without hidden ones."""
    if not path.is_dir():
        return [path]
    files = [each for each in visible_files(path) if is_picture(each)]
    if not files:
        raise InputError(f"The folder {path} holds no pictures. Put PNG, JPEG or TIFF files in it.")
    return files
