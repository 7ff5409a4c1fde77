"""The two kinds of individual. Their genes are logarithms, so that a mutation changes a frequency by a share."""

from typing import Self

import equinox as eqx
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Float, ScalarLike

from evojax_sensory.senses import tuning_curve


class Ear(eqx.Module):
    """One tuning curve. Calling it on frequencies gives its sensitivity, which peaks at 1.

    Example:
        >>> ear = Ear.tuned(best_hz=2048, bandwidth_hz=512)
        >>> [round(sensitivity, 2) for sensitivity in ear(jnp.array([2048.0, 2304.0])).tolist()]
        [1.0, 0.42]
    """

    log2_hz: Float[Array, "*population"]
    log2_sharpness: Float[Array, "*population"]  # sharpness is the best frequency over the bandwidth

    @classmethod
    def tuned(cls, best_hz: ScalarLike, bandwidth_hz: ScalarLike) -> Self:
        return cls(jnp.log2(best_hz), jnp.log2(jnp.divide(best_hz, bandwidth_hz)))

    @property
    def best_hz(self) -> Float[Array, "*population"]:
        return jnp.exp2(self.log2_hz)

    @property
    def bandwidth_hz(self) -> Float[Array, "*population"]:
        return jnp.exp2(self.log2_hz - self.log2_sharpness)

    def __call__(self, hertz: Float[ArrayLike, " bins"]) -> Float[Array, " bins"]:
        return tuning_curve(self.best_hz, self.bandwidth_hz, hertz)


class Caller(eqx.Module):
    """A male, whose one gene is the dominant frequency of his call."""

    log2_hz: Float[Array, "*population"]

    @property
    def dominant_hz(self) -> Float[Array, "*population"]:
        return jnp.exp2(self.log2_hz)
