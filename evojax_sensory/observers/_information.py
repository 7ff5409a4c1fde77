"""Information, in bits."""

from collections.abc import Sequence

import jax.numpy as jnp
from jax.scipy.special import entr
from jaxtyping import Array, ArrayLike, Float, Real


def mutual_information(
    joint: Real[ArrayLike, "rows columns"] | Sequence[Sequence[float]], counted: bool = False
) -> Float[Array, ""]:
    """I = H(row) + H(column) − H(row, column). It is NaN if any entry of the table is NaN or negative.

    Args:
        joint: a table of joint probabilities, or any multiple of one.
        counted: the table holds counts, so Miller and Madow's estimate of their upward bias is subtracted.

    Example:
        >>> float(mutual_information(jnp.eye(4)))
        2.0
    """
    table = jnp.asarray(joint, float)
    total = table.sum()
    of_rows = table.sum(1) / total
    of_columns = table.sum(0) / total
    of_cells = table / total
    nats = entr(of_rows).sum() + entr(of_columns).sum() - entr(of_cells).sum()
    if counted:
        cells_seen = jnp.count_nonzero(of_cells)
        degrees_of_freedom = cells_seen - jnp.count_nonzero(of_rows) - jnp.count_nonzero(of_columns) + 1
        nats -= degrees_of_freedom / (2 * total)
    return jnp.where((table >= 0).all(), nats / jnp.log(2), jnp.nan)


def gaussian_information(signal_to_noise: Float[ArrayLike, "*shape"]) -> Float[Array, "*shape"]:
    """The information in a Gaussian channel, ½ log₂(1 + S/N), where S/N is a ratio of variances.

    Example:
        >>> round(float(gaussian_information(3.0)), 3)
        1.0
    """
    return jnp.log1p(signal_to_noise) / (2 * jnp.log(2))
