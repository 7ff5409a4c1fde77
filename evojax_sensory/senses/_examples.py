"""Labelled examples, and how a lifetime draws some to learn from and others to be tested on."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import jax.numpy as jnp
import jax.random as jr
import numpy as np
import pandas as pd
from jaxtyping import Array, ArrayLike, Bool, Float, Int, PRNGKeyArray


class Examples(NamedTuple):
    """Vectors in the order of their labels.

    Attributes:
        labels: places in `names`.
        turns: when each example is held out, from 0 to 1. Those of one speaker or individual share their turn.
        groups: how many speakers or individuals there are; 0 if they are not known.
        order: where each example was among those given.
    """

    vectors: Float[np.ndarray, "examples features"]
    labels: Int[np.ndarray, " examples"]
    names: tuple[str, ...]
    turns: Float[np.ndarray, " examples"]
    groups: int
    order: Int[np.ndarray, " examples"]

    @classmethod
    def of(
        cls, vectors: Float[np.ndarray, "examples features"], labels: Sequence[str], groups: Sequence[str] | None = None
    ) -> Self:
        names, numbers = np.unique(labels, return_inverse=True)
        order, shuffled = np.argsort(numbers, kind="stable"), np.random.default_rng(0).permutation
        known, member = np.unique(groups or [""], return_inverse=True)
        if len(known) > 1:
            turns = (shuffled(len(known))[member] + 0.5) / len(known)
        else:  # each label gives up the same share
            within = pd.Series(shuffled(len(numbers))).groupby(numbers)
            turns = ((within.rank() - 0.5) / within.transform("size")).to_numpy()
        parts = np.float32(vectors[order]), np.int32(numbers[order]), tuple(names.tolist()), np.float32(turns[order])
        return cls(*parts, len(known) * (len(known) > 1), order)  # type: ignore[arg-type]


def held_out(
    turns: Float[ArrayLike, " examples"], share: float, key: PRNGKeyArray
) -> tuple[Bool[Array, " examples"], Bool[Array, " examples"]]:
    """Which examples are learned from, and which are tested. With a share of 0, all are both."""
    tested = (turns + jr.uniform(key)) % 1 < share
    return ~tested, tested | (share == 0)


def draw_rows(
    allowed: Bool[Array, " examples"],
    labels: Int[ArrayLike, " examples"],
    wanted: Int[Array, " draws"] | int,
    key: PRNGKeyArray,
    besides: Int[Array, " draws"] | None = None,
) -> tuple[Int[Array, " draws"], Bool[Array, " draws"]]:
    """An allowed example of each wanted label, or `wanted` of any, and whether there was one to draw.

    `besides` gives allowed examples, of those labels, that must not be drawn again.
    """
    before = jnp.pad(jnp.cumsum(allowed), (1, 0))
    if isinstance(wanted, int):
        first, count = jnp.zeros(wanted, int), jnp.full(wanted, before[-1])
    else:
        first, last = (before[jnp.searchsorted(labels, wanted, side)] for side in ("left", "right"))
        count = last - first
    count -= besides is not None
    rank = first + (jr.bits(key, count.shape, jnp.uint32) % jnp.maximum(count, 1).astype(jnp.uint32)).astype(int)
    rank += 0 if besides is None else rank >= before[besides]
    return jnp.minimum(jnp.searchsorted(before, rank, "right") - 1, len(allowed) - 1), count > 0
