"""Reading pictures, as the greys that a screen shows or as light."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from ...._user_paths import user_path
from ....errors import InputError
from ...files import MediaKind, StrPath, has_suffix
from .._contrast import DARKEST
from .._encoding import SRGB, Encoding, srgb_grey
from ._decoding import RAW_SUFFIXES, Picture, decode

_DARKEST_WHEN_DEEP = 10 / 65_535  # ten levels, as DARKEST is of 8-bit sRGB
_PICTURES = MediaKind(
    "pictures",
    "PNG, JPEG or TIFF",
    readable=".png .jpg .jpeg .jpe .jfif .tif .tiff .gif .bmp .pbm .pgm .ppm .pnm .webp",
    unreadable=f".heic .heif .avif .jxl .jp2 .exr .psd {RAW_SUFFIXES}",
)


class Luminance(NamedTuple):
    """Light from 0 to 1, and the level below which the file's steps are too coarse to tell contrasts."""

    light: Float[np.ndarray, "height width"]
    darkest: float


def read_image(path: StrPath) -> Float[np.ndarray, "height width"]:
    """A PNG, JPEG, TIFF, GIF, BMP, PPM or WebP picture as sRGB greys of the same luminance, upright and from 0 to 1.

    What is transparent is white, or black if what is drawn is light.
    """
    picture = decode(user_path(path))
    encoding = SRGB if picture.encoding is None else picture.encoding
    grey = srgb_grey(encoding.luminance(picture.values))
    if encoding == SRGB:  # greys keep their exact values
        grey = np.where(np.ptp(picture.values, axis=-1) == 0, picture.values[..., 0], grey)
    opacity = picture.opacity
    is_light = (grey * opacity).sum() > 0.5 * opacity.sum()
    ground = 0.0 if is_light else 1.0
    return np.asarray(grey * opacity + ground * (1 - opacity))


def read_luminance(path: StrPath, linear: bool | None = None) -> Luminance:
    """The light in a photograph, upright and at full depth.

    Args:
        linear: whether its values are in proportion to light. If not, the curve is the file's own, or else sRGB's.
            It must be given for a file of over 8 bits that declares no curve, since both kinds are common.
    """
    picture = decode(user_path(path))
    if picture.is_ink:
        raise InputError(f"{path} holds CMYK inks, which do not tell the light. Give the photograph in RGB.")
    if picture.opacity.min() < 1:
        raise InputError(f"{path} has transparent parts, where the light is unknown. Crop them off.")
    light = _encoding(picture, linear, path).luminance(picture.values)
    return Luminance(light, _DARKEST_WHEN_DEEP if picture.is_deep else DARKEST)


def _encoding(picture: Picture, linear: bool | None, path: StrPath) -> Encoding:
    if linear is None and picture.encoding is None and (picture.is_deep or picture.has_profile):
        cause = "a colour profile that cannot be used" if picture.has_profile else "over 8 bits and no colour profile"
        raise InputError(
            f"{path} has {cause}, so its gamma is unknown. "
            "Set linear=true if its values are in proportion to light, or linear=false if they are sRGB."
        )
    encoding = SRGB if picture.encoding is None else picture.encoding
    return encoding.with_gamma(1) if linear else encoding


def is_picture(path: Path) -> bool:
    """By its name, and whether or not its format can be read."""
    return has_suffix(path, _PICTURES.readable) or has_suffix(path, _PICTURES.unreadable)


def image_files(path: Path) -> list[Path]:
    """The file itself, or the pictures in a folder and its subfolders, without hidden ones."""
    return _PICTURES.files_in(path)
