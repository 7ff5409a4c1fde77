"""How the values in a picture stand for light."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

Values = Float[np.ndarray, "*shape"]
Curve = Callable[[Values], Values]
"""From values to light, both from 0 to 1."""


def linear_light(grey: Values) -> Values:
    """Undoes the sRGB curve."""
    return np.asarray(np.where(grey <= 0.04045, grey / 12.92, ((grey + 0.055) / 1.055) ** 2.4))


def srgb_grey(light: Values) -> Values:
    """Applies the sRGB curve."""
    return np.asarray(np.where(light <= 0.04045 / 12.92, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055))


def power_curve(gamma: float) -> Curve:
    return lambda values: values**gamma


class Encoding(NamedTuple):
    """The curves of red, green and blue, and the share of each in the luminance of white."""

    curves: tuple[Curve, ...]
    weights: tuple[float, ...] = (0.2126, 0.7152, 0.0722)

    def with_gamma(self, gamma: float) -> "Encoding":
        return self._replace(curves=(power_curve(gamma),) * 3)

    def luminance(self, values: Float[np.ndarray, "height width colours"]) -> Float[np.ndarray, "height width"]:
        """Of one grey or of three colours. Light adds up and values do not, so the curves are undone first."""
        if values.shape[-1] == 1:
            return self.curves[1](values[..., 0]).astype(np.float32).clip(0, 1)
        light = np.zeros(values.shape[:2], np.float32)
        for colour, (curve, weight) in enumerate(zip(self.curves, self.weights, strict=True)):
            light += weight * curve(values[..., colour])
        return light.clip(0, 1)


SRGB = Encoding((linear_light,) * 3)
ADOBE_RGB = Encoding((power_curve(563 / 256),) * 3, (0.2974, 0.6273, 0.0753))
