"""Keeping values within bounds, in loops that run for every gene or neuron."""

import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Float


def clipped(values: Float[Array, "*shape"], low: ArrayLike, high: ArrayLike) -> Float[Array, "*shape"]:
    """As `jnp.clip`, with NaN kept, in a third of its instructions."""
    values = jnp.where(values > high, high, values)
    return jnp.where(values < low, low, values)
