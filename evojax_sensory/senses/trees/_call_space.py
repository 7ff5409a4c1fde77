"""The space that some calls span, in which a call is a point and every point is a call."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import scipy  # whose slow parts load only when used
from jaxtyping import Float

from ..examples import principal_axes
from ..sound import FrogCall, call_with

_POSITIVE = "start_hz", "end_hz", "duration_s"  # the other parameters have an upper limit too
_HIGHEST_SHARE = 0.9999  # since the logit of 1 is infinite
_LEAST_SPREAD = 1e-9  # a parameter with a smaller standard deviation is constant


class CallSpace(NamedTuple):
    """The principal components of some calls' standardised parameters.

    Frequencies and duration are first taken as logarithms, and times as logits of their share of the duration,
    so that every point of the space is a call that can be made.
    """

    names: tuple[str, ...]
    centre: Float[np.ndarray, " parameters"]
    scale: Float[np.ndarray, " parameters"]
    axes: Float[np.ndarray, "components parameters"]
    explained: Float[np.ndarray, " components"]  # each one's share of the variance

    @classmethod
    def of(cls, calls: Sequence[FrogCall], names: Sequence[str]) -> Self:
        """The space of the named parameters. It has a component for each, even if the calls vary along fewer."""
        values = np.array([_unbounded(call, names) for call in calls])
        centre = values.mean(0)
        deviations = values.std(0, ddof=1)
        scale = np.where(deviations > _LEAST_SPREAD, deviations, 1)
        axes, sums_of_squares = principal_axes((values - centre) / scale, len(names))
        total = sums_of_squares.sum()
        explained = sums_of_squares / total if total > 0 else sums_of_squares
        return cls(tuple(names), centre, scale, axes.T, explained)

    def place(self, call: FrogCall) -> Float[np.ndarray, " components"]:
        """A call's coordinates."""
        standardised = (_unbounded(call, self.names) - self.centre) / self.scale
        return np.asarray(self.axes @ standardised)

    def call_at(self, place: Float[np.ndarray, " components"], name: str = "a point of the call space") -> FrogCall:
        """The call with these coordinates. `name` is for messages."""
        values = self.centre + self.scale * (place @ self.axes)
        return call_with(_bounded(dict(zip(self.names, values, strict=True))), name)


def _unbounded(call: FrogCall, names: Sequence[str]) -> Float[np.ndarray, " parameters"]:
    """A call's parameters, each on a scale without ends."""
    parameters = call.parameters()
    values = []
    for name in names:
        if name in _POSITIVE:
            values.append(np.log(parameters[name]))
        else:
            share = parameters[name] / _upper_limit(name, call.duration_s)
            values.append(scipy.special.logit(min(share, _HIGHEST_SHARE)))
    return np.array(values)


def _bounded(values: dict[str, float]) -> dict[str, float]:
    """The inverse of `_unbounded`."""
    duration_s = np.exp(values["duration_s"]) if "duration_s" in values else FrogCall().duration_s
    parameters = {}
    for name, value in values.items():
        if name in _POSITIVE:
            parameters[name] = np.exp(value)
        else:
            parameters[name] = scipy.special.expit(value) * _upper_limit(name, duration_s)
    return parameters


def _upper_limit(name: str, duration_s: float) -> float:
    """A time lies within the call, and a shape is a share."""
    return duration_s if name.endswith("_s") else 1
