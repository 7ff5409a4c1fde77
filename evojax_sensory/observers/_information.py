"""Information, in bits."""

import jax.numpy as jnp
from jax.scipy.special import entr
from jaxtyping import Array, ArrayLike, Float


def mutual_information(joint: Float[ArrayLike, "rows columns"], counted: bool = False) -> Float[Array, ""]:
    """Of a table of joint probabilities, or of any multiple of one. NaN if any entry is NaN or negative.

    With `counted`, the table holds counts, and Miller and Madow's estimate of their upward bias is taken off.

    Example:
        >>> float(mutual_information(jnp.eye(4)))
        2.0
    """
    table = jnp.asarray(joint, float)
    rows, columns, both = parts = [each / table.sum() for each in (table.sum(1), table.sum(0), table)]
    nats = entr(rows).sum() + entr(columns).sum() - entr(both).sum()
    if counted:
        seen = [jnp.count_nonzero(part) for part in parts]
        nats -= (seen[2] - seen[0] - seen[1] + 1) / (2 * table.sum())
    return jnp.where((table >= 0).all(), nats / jnp.log(2), jnp.nan)


def gaussian_information(signal_to_noise: Float[ArrayLike, "*shape"]) -> Float[Array, "*shape"]:
    """½ log₂(1 + S/N), for a ratio of variances."""
    return jnp.log1p(signal_to_noise) / (2 * jnp.log(2))
