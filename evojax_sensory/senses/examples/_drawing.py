"""How a lifetime draws some examples to learn from, and others to be tested on. All of it can be compiled."""

import jax.numpy as jnp
import jax.random as jr
from jaxtyping import Array, ArrayLike, Bool, Float, Int, PRNGKeyArray, ScalarLike


def held_out(
    turns: Float[ArrayLike, " examples"], share: ScalarLike, key: PRNGKeyArray
) -> tuple[Bool[Array, " examples"], Bool[Array, " examples"]]:
    """Masks of the examples that are learned from, and of those that are tested.

    The tested ones have their `Examples.turns` in a random arc of length `share`. With a share of 0, all are both
    learned from and tested.
    """
    in_arc = (turns + jr.uniform(key)) % 1 < share
    return ~in_arc, in_arc | (share == 0)


def draw_rows(
    allowed: Bool[ArrayLike, " examples"],
    labels: Int[ArrayLike, " examples"],
    wanted: Int[ArrayLike, " draws"] | int,
    key: PRNGKeyArray,
    besides: Int[ArrayLike, " draws"] | None = None,
) -> tuple[Int[Array, " draws"], Bool[Array, " draws"]]:
    """The rows of examples drawn with replacement, and for each draw whether there was any example to choose.

    Args:
        allowed: a mask of the examples that may be drawn.
        labels: the examples' labels, which must be sorted, as `Examples.labels` are.
        wanted: the label of each draw, or just the number of draws if any label will do.
        besides: for each draw, the row of an allowed example with the wanted label, which must not be drawn.
    """
    # A draw picks a rank among the allowed examples. Labels are sorted, so each has an unbroken range of ranks.
    allowed_before = jnp.pad(jnp.cumsum(allowed), (1, 0))
    if isinstance(wanted, int):
        first_rank = jnp.zeros(wanted, int)
        choices = jnp.full(wanted, allowed_before[-1])
    else:
        first_rank = allowed_before[jnp.searchsorted(labels, wanted, "left")]
        end_rank = allowed_before[jnp.searchsorted(labels, wanted, "right")]
        choices = end_rank - first_rank

    if besides is None:
        rank = first_rank + _random_below(choices, key)
    else:
        choices = choices - 1
        rank = first_rank + _random_below(choices, key)
        rank = jnp.where(rank >= allowed_before[besides], rank + 1, rank)

    rows = jnp.searchsorted(allowed_before, rank, "right") - 1
    last_row = jnp.size(allowed) - 1
    return jnp.minimum(rows, last_row), choices > 0


def _random_below(limits: Int[Array, " draws"], key: PRNGKeyArray) -> Int[Array, " draws"]:
    """A random whole number below each limit, or 0 where there is none."""
    bits = jr.bits(key, limits.shape, jnp.uint32)
    return (bits % jnp.maximum(limits, 1).astype(jnp.uint32)).astype(int)
