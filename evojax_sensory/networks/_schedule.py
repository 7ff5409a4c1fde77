"""How a map's learning changes over its lifetime."""

from collections.abc import Sequence
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Float, Real

from ..errors import InputError
from ._tracing import is_concrete

_FirstAndLast = Real[ArrayLike, "2"] | Sequence[Real[ArrayLike, ""]]


class LearningSchedule(NamedTuple):
    """The learning rate at each step, and the radius of the neighbourhood in units."""

    rates: Float[Array, " steps"]
    radii: Float[Array, " steps"]

    @classmethod
    def shrinking(cls, steps: int, rate: _FirstAndLast, radius: _FirstAndLast) -> "LearningSchedule":
        """The rate and the radius each go from their first value to their last, by the same factor at every step.

        Example:
            >>> schedule = LearningSchedule.shrinking(3, rate=(0.5, 0.02), radius=(4, 1))
            >>> [round(radius, 3) for radius in schedule.radii.tolist()]
            [4.0, 2.0, 1.0]
        """
        _require_positive(rate, "rate")
        _require_positive(radius, "radius")
        progress = jnp.linspace(0, 1, steps)
        return cls(rates=_geometric(rate, progress), radii=_geometric(radius, progress))


def _geometric(ends: _FirstAndLast, progress: Float[Array, " steps"]) -> Float[Array, " steps"]:
    log_first, log_last = jnp.log(jnp.asarray(ends, float))
    return jnp.exp(log_first + progress * (log_last - log_first))


def _require_positive(ends: _FirstAndLast, name: str) -> None:
    if not is_concrete(ends):
        return
    values = np.asarray(ends)
    if not (np.isfinite(values) & (values > 0)).all():
        raise InputError(f"A shrinking schedule's first and last {name} must be finite and above 0: {ends}.")
