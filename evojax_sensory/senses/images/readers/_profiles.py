"""The luminance that an ICC profile gives to a picture's values.

Pillow's colour management works in 8 bits, too few for linear light, and luminance needs only six of the tags.
"""

import struct

import numpy as np

from .._encoding import Curve, Encoding, Values, power_curve

_TAG_TABLE = 128
_PARAMETER_COUNTS = (1, 3, 4, 5, 7)  # for each type of parametric curve
_ONE = 65_536  # in the profile's fixed-point numbers
_D65_LUMINANCE = (-0.0284, 1.0100, 0.0210)  # from the X, Y and Z under D50 that profiles hold, by Bradford's matrix


def profile_encoding(profile: bytes) -> Encoding | None:
    """None if the profile is damaged, or does not consist of curves and primaries."""
    try:
        tags = _tags(profile)
        if b"kTRC" in tags:
            return Encoding((_curve(tags[b"kTRC"]),) * 3)
        curves = tuple(_curve(tags[name]) for name in (b"rTRC", b"gTRC", b"bTRC"))
        primaries = np.array([_numbers(tags[name], 8, 3) for name in (b"rXYZ", b"gXYZ", b"bXYZ")])
    except (struct.error, LookupError, ValueError):
        return None
    # Under D65, sRGB's profile has the same weights as sRGB without one.
    weights = primaries @ _D65_LUMINANCE
    if weights.sum() <= 0:
        return None
    return Encoding(curves, tuple((weights / weights.sum()).tolist()))


def _tags(profile: bytes) -> dict[bytes, memoryview]:
    (count,) = struct.unpack_from(">I", profile, _TAG_TABLE)
    entries = struct.iter_unpack(">4sII", profile[_TAG_TABLE + 4 :][: 12 * count])
    return {name: memoryview(profile)[start : start + size] for name, start, size in entries}


def _numbers(tag: memoryview, start: int, count: int) -> list[float]:
    return [number / _ONE for number in struct.unpack_from(f">{count}i", tag, start)]


def _curve(tag: memoryview) -> Curve:
    if bytes(tag[:4]) == b"para":
        return _parametric_curve(tag)
    (count,) = struct.unpack_from(">I", tag, 8)
    table = np.frombuffer(tag, ">u2", count, offset=12)
    if count == 0:
        return power_curve(1)
    if count == 1:
        return power_curve(float(table[0]) / 256)
    return lambda values: np.interp(values, np.linspace(0, 1, count), table / 65_535)


def _parametric_curve(tag: memoryview) -> Curve:
    """The five types, with the standard's letters, as cases of: (a·x + b)^γ + e from x = d on, and c·x + f below."""
    (kind,) = struct.unpack_from(">H", tag, 8)
    given = _numbers(tag, 12, _PARAMETER_COUNTS[kind])
    defaults = [1.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0]
    gamma, a, b, c, d, e, f = given + defaults[len(given) :]
    if kind == 2:
        e = c  # this type calls its offset c, and has no straight part

    def curve(values: Values) -> Values:
        curved = np.maximum(a * values + b, 0) ** gamma + e
        return np.asarray(np.where(values >= d, curved, c * values + f))

    return curve
