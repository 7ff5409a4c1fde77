"""The two kinds of individual. Their genes are logarithms, so that a mutation changes a frequency by a share."""

from typing import Self

import equinox as eqx
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Float

from evojax_sensory.senses import tuning_curve


class Ear(eqx.Module):
    """One tuning curve. Calling it on frequencies gives its sensitivity, which peaks at 1."""

    log2_hz: Float[Array, ""]
    log2_sharpness: Float[Array, ""]  # of its best frequency over its bandwidth

    @classmethod
    def tuned(cls, best_hz: ArrayLike, bandwidth_hz: ArrayLike) -> Self:
        return cls(jnp.log2(best_hz), jnp.log2(jnp.divide(best_hz, bandwidth_hz)))

    @property
    def best_hz(self) -> Float[Array, ""]:
        return jnp.exp2(self.log2_hz)

    @property
    def bandwidth_hz(self) -> Float[Array, ""]:
        return jnp.exp2(self.log2_hz - self.log2_sharpness)

    def __call__(self, hertz: Float[ArrayLike, " bins"]) -> Float[Array, " bins"]:
        return tuning_curve(self.best_hz, self.bandwidth_hz, hertz)


class Caller(eqx.Module):
    log2_hz: Float[Array, ""]

    @property
    def dominant_hz(self) -> Float[Array, ""]:
        return jnp.exp2(self.log2_hz)
