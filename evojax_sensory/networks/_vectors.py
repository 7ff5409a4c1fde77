"""The arithmetic in a map's innermost loop, written so that XLA vectorises it."""

import chex
import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, ArrayLike, Float, Int

TINY = 1e-20
"""What keeps a divisor from being zero."""
_MOST_UNROLLED_FEATURES = 96


def on_sphere(vectors: Float[ArrayLike, "*rows features"]) -> Float[Array, "*rows features"]:
    """The vectors, scaled to unit length. One of zeros stays as it is."""
    squared_lengths = jnp.square(vectors).sum(-1, keepdims=True)
    return jnp.asarray(vectors) * lax.rsqrt(squared_lengths + TINY)


def with_unit_columns(weights: Float[Array, "features units"]) -> Float[Array, "features units"]:
    """As `on_sphere`, for a map's weights, whose vectors are columns."""
    origin = jnp.zeros(len(weights))
    return weights * lax.rsqrt(squared_distances(weights, origin) + TINY)


@jax.jit  # so that it is traced once for each shape
def squared_distances(
    weights: Float[Array, "features units"], vector: Float[ArrayLike, " _"]
) -> Float[Array, " units"]:
    """The squared distance from each column of `weights` to the vector."""
    vector = jnp.asarray(vector)
    chex.assert_shape(vector, weights.shape[:1])
    if len(vector) > _MOST_UNROLLED_FEATURES:
        return jnp.square(weights - vector[:, None]).sum(0)
    # Written out feature by feature, the sum becomes one vectorised pass over the units.
    total = jnp.square(weights[0] - vector[0])
    for feature in range(1, len(vector)):
        total += jnp.square(weights[feature] - vector[feature])
    return total


def first_smallest(values: Float[Array, " units"]) -> Int[Array, ""]:
    """A quicker `argmin`, of values that are not negative: their bits order as integers, whose minimum vectorises."""
    as_integers = lax.stop_gradient(values).view(f"int{8 * values.dtype.itemsize}")
    count = len(as_integers)

    def by_two_minima() -> Int[Array, ""]:
        is_smallest = as_integers == as_integers.min()
        return jnp.where(is_smallest, np.arange(count, dtype=np.int32), count).min()

    def by_argmin() -> Int[Array, ""]:
        return lax.argmin(as_integers, 0, np.int32)

    # For a GPU, XLA takes the two minima for a softmax, and spends many minutes looking for a way to tile it.
    index: Array = lax.platform_dependent(cpu=by_two_minima, default=by_argmin)
    return index
