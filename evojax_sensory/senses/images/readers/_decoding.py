"""From a picture file to its values at full depth, by OpenImageIO. Pillow cuts colour to 8 bits."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from ....errors import InputError
from ...files import has_suffix
from .._encoding import Encoding
from ._declarations import declared_encoding, is_animated_png
from ._openimageio import ImageInput, ImageSpec

MOST_PIXELS = 2**26
RAW_SUFFIXES = ".dng .cr2 .cr3 .nef .nrw .arw .orf .pef .rw2 .raf"

_FORMATS = {"png", "jpeg", "tiff", "gif", "bmp", "pnm", "webp"}
# TIFF's photometric interpretations.
_WHITE_IS_ZERO = 0
_BLACK_IS_ZERO = 1
_NOT_RAW = {_WHITE_IS_ZERO, _BLACK_IS_ZERO, 2, 3, 5, 6, 8}  # also RGB, palette, CMYK, YCbCr and Lab
_ROUNDING = 1e-4  # by which floats may pass black and white
_LARGEST_THUMBNAIL = 0.6  # of the picture's width
# For each EXIF orientation: whether to mirror, and then how many quarter turns to make anticlockwise.
_UPRIGHT = {2: (True, 0), 3: (False, 2), 4: (True, 2), 5: (True, 1), 6: (False, 3), 7: (True, 3), 8: (False, 1)}


class Picture(NamedTuple):
    """Upright, and from 0 to 1, with one grey or three colours.

    Attributes:
        encoding: what the file declares, if that can be used.
        is_deep: whether it has more than 8 bits.
        is_ink: whether it was stored as CMYK, for print.
    """

    values: Float[np.ndarray, "height width colours"]
    opacity: Float[np.ndarray, "height width"]
    encoding: Encoding | None
    is_deep: bool
    has_profile: bool
    is_ink: bool


def decode(path: Path) -> Picture:
    """The format is told by the contents."""
    file = _opened(path)
    try:
        spec = file.spec()
        format_name = file.format_name()
        _check_layout(spec, path)
        pixels = _pixels(file, path)
        has_more_pages = _has_more_pages(file)
    finally:
        file.close()
    try:
        encoding = declared_encoding(spec, format_name, path)
        is_animated = format_name == "png" and is_animated_png(path)
    except (OSError, ValueError):
        raise _unreadable(path) from None
    if has_more_pages or is_animated:
        raise InputError(f"{path} holds several pages or frames. Save each as a picture of its own.")
    values, opacity = _values_and_opacity(pixels, spec, format_name, path)
    return Picture(
        values,
        opacity,
        encoding,
        is_deep=_is_deep(spec),
        has_profile=spec.getattribute("ICCProfile") is not None,
        is_ink=spec.getattribute(f"{format_name}:ColorSpace") in {"CMYK", "YCbCrK"},
    )


def _pixels(file: ImageInput, path: Path) -> Float[np.ndarray, "rows columns channels"]:
    pixels = file.read_image(file.spec().format)
    complaint = file.geterror()  # a JPEG that is cut short gives pixels all the same, filled up with grey
    if pixels is None or (complaint and not _is_only_padded(complaint, path)):
        raise _unreadable(path)
    white = np.iinfo(pixels.dtype).max if pixels.dtype.kind == "u" else 1
    return np.asarray(np.divide(pixels, white, dtype=np.float32))


def _is_only_padded(complaint: str, path: Path) -> bool:
    """Some cameras leave stray bytes between a JPEG's parts. Only the first complaint is told, so it may hide more."""
    from PIL import Image

    if "extraneous bytes" not in complaint:
        return False
    try:
        with Image.open(path, formats=["JPEG"]) as file:
            file.load()
    except OSError:
        return False
    return True


def _values_and_opacity(
    pixels: Float[np.ndarray, "rows columns channels"], spec: ImageSpec, format_name: str, path: Path
) -> tuple[Float[np.ndarray, "height width colours"], Float[np.ndarray, "height width"]]:
    if not -_ROUNDING <= pixels.min() <= pixels.max() <= 1 + _ROUNDING:
        raise InputError(f"{path} has values that are not from 0 to 1. Scale them to that, or save it with 16 bits.")
    pixels = _upright(pixels.clip(0, 1), spec.get_int_attribute("Orientation"))
    if _photometric(spec) == _WHITE_IS_ZERO and _is_deep(spec):  # OpenImageIO inverts only up to 8 bits
        pixels = 1 - pixels
    if not _has_alpha(spec):
        return pixels, np.ones(pixels.shape[:2], np.float32)
    values = pixels[..., :-1]
    opacity = pixels[..., -1]
    is_premultiplied = format_name == "tiff" and not spec.get_int_attribute("tiff:UnassociatedAlpha")
    if is_premultiplied:
        values = np.minimum(values / np.maximum(opacity[..., None], 1e-9), 1)
    return values, opacity


def _opened(path: Path) -> ImageInput:
    import OpenImageIO

    try:
        path.open("rb").close()
        str(path).encode()
    except UnicodeEncodeError:
        raise InputError(f"The name of {str(path)!a} is not UTF-8, so it cannot be opened. Rename it.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read as a picture: {error.strerror}. Check the path.") from None
    if has_suffix(path, RAW_SUFFIXES):  # most are TIFFs, whose first picture is a thumbnail
        raise _raw(path)
    options = OpenImageIO.ImageSpec()
    options.attribute("oiio:UnassociatedAlpha", 1)
    file = OpenImageIO.ImageInput.open(str(path), options)
    if file is None or file.format_name() not in _FORMATS:
        OpenImageIO.geterror()  # or it is printed when Python exits
        raise _unreadable(path)
    return file


def _check_layout(spec: ImageSpec, path: Path) -> None:
    if spec.width * spec.height > MOST_PIXELS:
        raise InputError(f"{path} has more than the limit of {MOST_PIXELS:,} pixels. Shrink it.")
    if spec.depth > 1:
        raise InputError(f"{path} holds a volume. Save each slice as a picture of its own.")
    if _photometric(spec) not in {None, *_NOT_RAW}:
        raise _raw(path)
    if str(spec.format) not in {"uint8", "uint16", "half", "float", "double"}:
        raise InputError(f"{path} holds signed or 32-bit integers, whose white is unknown. Save it with 16 bits.")
    is_grey = _photometric(spec) in {_WHITE_IS_ZERO, _BLACK_IS_ZERO}
    if _colours(spec) not in ({1} if is_grey else {1, 3}):
        raise InputError(f"{path} has {spec.nchannels} channels, which are not just grey or RGB. Save the one to use.")
    if _photometric(spec) == _WHITE_IS_ZERO and _has_alpha(spec):
        raise InputError(f"{path} is a TIFF with white as zero and with transparency. Save it as a PNG.")


def _has_more_pages(file: ImageInput) -> bool:
    """Thumbnails, and the smaller copies in a pyramid, are no pages."""
    first = file.spec_dimensions(0)
    page = 1
    while file.seek_subimage(page, 0):
        other = file.spec_dimensions(page)
        scale = other.width / first.width
        is_thumbnail = scale < _LARGEST_THUMBNAIL and abs(other.height - scale * first.height) < 2
        if not is_thumbnail:
            return True
        page += 1
    file.geterror()
    return False


def _photometric(spec: ImageSpec) -> int | None:
    return spec.getattribute("tiff:PhotometricInterpretation")  # type: ignore[no-any-return]


def _is_deep(spec: ImageSpec) -> bool:
    return bool(spec.format.size() > 1)


def _has_alpha(spec: ImageSpec) -> bool:
    return bool(spec.channelnames[-1] == "A")


def _colours(spec: ImageSpec) -> int:
    return int(spec.nchannels - 1 if _has_alpha(spec) else spec.nchannels)


def _upright(
    pixels: Float[np.ndarray, "rows columns channels"], orientation: int
) -> Float[np.ndarray, "height width channels"]:
    is_mirrored, turns = _UPRIGHT.get(orientation, (False, 0))
    return np.rot90(pixels[:, ::-1] if is_mirrored else pixels, turns)


def _raw(path: Path) -> InputError:
    return InputError(f"{path} holds a camera's raw data. Develop it into an RGB TIFF.")


def _unreadable(path: Path) -> InputError:
    return InputError(f"{path} cannot be read as a picture: give a whole PNG, JPEG or TIFF.")
