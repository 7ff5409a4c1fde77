"""What keeps clamped units at their values."""

from collections.abc import Sequence
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, Bool, Float


class Hold(NamedTuple):
    """Which of a group of units are clamped, and at what activity."""

    is_held: Bool[Array, " units"]
    value: Float[Array, " units"]

    @classmethod
    def at(cls, values: Sequence[float | None]) -> "Hold":
        """A unit whose value is None is free."""
        is_held = np.array([value is not None for value in values], bool)
        numbers = np.array([0.0 if value is None else value for value in values], float)
        return cls(jnp.asarray(is_held), jnp.asarray(numbers))

    def values(self) -> list[float | None]:
        """The inverse of `at`."""
        pairs = zip(self.is_held.tolist(), self.value.tolist(), strict=True)
        return [value if is_held else None for is_held, value in pairs]

    def __call__(self, activity: Float[Array, "*steps units"]) -> Float[Array, "*steps units"]:
        unlearnable = lax.stop_gradient(self.value)
        return jnp.where(self.is_held, unlearnable, activity)
