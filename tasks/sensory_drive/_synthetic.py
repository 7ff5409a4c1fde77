"""Made-up spectra, which stand in for those that the user does not give."""

from typing import Literal

import numpy as np
from jaxtyping import Float
from scipy.special import expit

Surface = Literal["mate", "food", "background", "rival"]

_SAMPLES = 16
_DAYLIGHT_KELVIN = 6500
_RADIATION_NM_KELVIN = 1.438777e7  # hc/k, the second radiation constant
_HUMP_WIDTH_NM = 35
_FAR_RED_NM = 715


def daylight(nm: Float[np.ndarray, " nm"]) -> Float[np.ndarray, "1 nm"]:
    """The photons of a black body, by Planck's law, in any unit."""
    photons = nm**-4.0 / np.expm1(_RADIATION_NM_KELVIN / (nm * _DAYLIGHT_KELVIN))
    return np.asarray(photons)[None]


def reflectances(kind: Surface, colour_nm: float, nm: Float[np.ndarray, " nm"]) -> Float[np.ndarray, "samples nm"]:
    """A dark floor and a colour at `colour_nm`. Samples vary by 10 nm in hue, and by 30 % in the height of each."""
    generator = np.random.default_rng(list(kind.encode()))
    hue, strength, floor = generator.uniform(-1, 1, (3, _SAMPLES, 1))
    beyond_colour = nm - colour_nm - 10 * hue
    hump = np.exp(-0.5 * (beyond_colour / _HUMP_WIDTH_NM) ** 2)
    if kind == "background":  # leaves: a green hump, and a rise into the far red
        colour = 0.10 * hump + 0.3 * expit((nm - _FAR_RED_NM) / 10)
    elif kind == "food":  # a carotenoid's edge
        colour = 0.10 * expit(beyond_colour / 15)
    else:  # a structural colour's peak
        colour = 0.06 * hump
    return np.asarray(0.05 * (1 + 0.3 * floor) + colour * (1 + 0.3 * strength))
