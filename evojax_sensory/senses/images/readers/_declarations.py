"""What a picture file declares about its values. Pillow reads the parts of a header that OpenImageIO leaves out."""

from pathlib import Path

from .._encoding import ADOBE_RGB, SRGB, Encoding
from ._openimageio import ImageSpec
from ._profiles import profile_encoding

_SRGB_STAND_IN = 1 / 2.2  # the gamma that a PNG gives for sRGB, and that many programs write unasked
_EXIF_SRGB = 1
_ADOBE_INDEX = "R03"  # how a camera marks Adobe RGB


def declared_encoding(spec: ImageSpec, format_name: str, path: Path) -> Encoding | None:
    """From OpenImageIO's description of a file. None if the file says nothing that can be used."""
    profile = spec.getattribute("ICCProfile")
    if profile is not None:
        return profile_encoding(bytes(profile))
    if format_name == "png":
        return _from_png(path)
    if format_name == "jpeg" and _is_adobe_rgb(path):
        return ADOBE_RGB
    return SRGB if spec.getattribute("Exif:ColorSpace") == _EXIF_SRGB else None


def is_animated_png(path: Path) -> bool:
    from PIL import Image

    with Image.open(path, formats=["PNG"]) as file:
        return bool(getattr(file, "is_animated", False))


def _from_png(path: Path) -> Encoding | None:
    """OpenImageIO does not tell a PNG that says sRGB from one that says nothing."""
    from PIL import Image

    with Image.open(path, formats=["PNG"]) as file:
        gamma = file.info.get("gamma")
        if "srgb" in file.info:
            return SRGB
    if not gamma:
        return None
    return SRGB if abs(gamma - _SRGB_STAND_IN) < 0.005 else SRGB.with_gamma(1 / gamma)


def _is_adobe_rgb(path: Path) -> bool:
    from PIL import ExifTags, Image

    with Image.open(path, formats=["JPEG"]) as file:
        exif = file.getexif()
        if ExifTags.IFD.Interop not in exif.get_ifd(ExifTags.IFD.Exif):
            return False
        return exif.get_ifd(ExifTags.IFD.Interop).get(ExifTags.Interop.InteropIndex) == _ADOBE_INDEX
