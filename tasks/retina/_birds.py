"""The built-in signal: a bird with a tail of any length."""

import jax.numpy as jnp
from jaxtyping import Array, Float, ScalarLike

BODY_ROWS = 2
"""The rows of a bird that are not its tail: its head, and its wings."""


def bird(tail: ScalarLike, rows: int) -> Float[Array, "rows 3"]:
    """A cross, head up. A tail that is not a whole number of pixels ends in a grey one.

    Example:
        >>> bird(1.5, 4).tolist()
        [[0.0, 1.0, 0.0], [1.0, 1.0, 1.0], [0.0, 1.0, 0.0], [0.0, 0.5, 0.0]]
    """
    length = BODY_ROWS + jnp.asarray(tail, float)
    spine = jnp.clip(length - jnp.arange(rows), 0, 1)
    wing = jnp.arange(rows) == 1
    return jnp.stack([wing, spine, wing], axis=1)
