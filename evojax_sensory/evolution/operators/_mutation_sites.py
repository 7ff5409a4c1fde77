"""Which loci mutate, when each does so independently with the same chance.

A CPU draws random numbers only for the loci that mutate, in a loop: `sparse_changes`. An accelerator would launch a
dozen kernels for each pass of that, so it draws for all loci at once: `dense_changes` and `biased_bits`. The two ways
agree in distribution.
"""

from collections.abc import Callable
from typing import NamedTuple

import jax.numpy as jnp
import jax.random as jr
from jax import lax
from jaxtyping import Array, Bool, Float, Int, PRNGKeyArray, Shaped, UInt32

from ...genes import WORD_BITS

UNIFORM_RESOLUTION = 2.0**-24
"""The gap between 1 and the float32 below it."""
_SITES_PER_PASS = 8  # in each child
_BITS_PER_DRAW = WORD_BITS // 2


Rate = float | Float[Array, ""]
"""The chance that a locus mutates. It is traced in compiled code."""


class Changes(NamedTuple):
    """What mutations add to the packed genes, and in which of their columns."""

    columns: Int[Array, "..."]
    amounts: Shaped[Array, "..."]


Effect = Callable[[Int[Array, "..."], Float[Array, "..."]], Changes]
"""The changes that mutations make, given their loci and a uniform number for each."""


def dense_changes(
    genes: Shaped[Array, "children columns"], loci: int, rate: Rate, effect: Effect, key: PRNGKeyArray
) -> Shaped[Array, "children columns"]:
    """Zeros, except where a locus mutates. Each column of `genes` must be one locus."""
    uniforms = jr.uniform(key, genes.shape)
    mutates = uniforms < rate
    # A number below the rate is uniform up to it, so it can also decide the effect.
    rescaled = jnp.minimum(uniforms / rate, 1 - UNIFORM_RESOLUTION)
    amounts = effect(jnp.arange(loci), rescaled).amounts
    return jnp.where(mutates, amounts, 0)


class _Walk(NamedTuple):
    """A walk along each child's chromosome, from one mutation to the next."""

    changes: Shaped[Array, "children columns"]
    last_sites: Int[Array, " children"]
    passes: int | Int[Array, ""]


def sparse_changes(
    genes: Shaped[Array, "children columns"], loci: int, rate: Rate, effect: Effect, key: PRNGKeyArray
) -> Shaped[Array, "children columns"]:
    """Zeros, except where a locus mutates. Geometric gaps between mutations are exactly a coin toss at each locus."""
    children, column_count = genes.shape
    sites_per_pass = min(_SITES_PER_PASS, loci)

    def has_loci_left(walk: _Walk) -> Bool[Array, ""]:
        return (rate > 0) & (walk.last_sites.min() < loci - 1)

    def walk_on(walk: _Walk) -> _Walk:
        uniforms = jr.uniform(jr.fold_in(key, walk.passes), (2 * sites_per_pass * children,))
        for_gaps, for_effects = uniforms.reshape(2, sites_per_pass, -1)
        sites = _next_sites(walk.last_sites, for_gaps, rate, loci)
        columns, amounts = effect(sites, for_effects)
        # Adding zeros is quicker than skipping the sites past the end, which a processor cannot foresee.
        columns = jnp.minimum(columns, column_count - 1)
        amounts = jnp.where(sites < loci, amounts, 0)
        changes = walk.changes.at[jnp.arange(children), columns].add(amounts)
        return _Walk(changes, sites[-1], walk.passes + 1)

    start = _Walk(changes=jnp.zeros_like(genes), last_sites=jnp.full(children, -1, jnp.int32), passes=0)
    return lax.while_loop(has_loci_left, walk_on, start).changes


def _next_sites(
    last_sites: Int[Array, " children"], uniforms: Float[Array, "sites children"], rate: Rate, loci: int
) -> Int[Array, "sites children"]:
    """The loci of each child's next mutations. Any that fall past the end are given as `loci`."""
    spared = jnp.log(1 - uniforms) / jnp.log1p(-rate)  # its whole part is geometric
    gaps = 1 + jnp.minimum(spared, loci).astype(jnp.int32)
    sites = []
    site = last_sites
    for gap in gaps:
        site = jnp.minimum(site + gap, loci)
        sites.append(site)
    return jnp.stack(sites)


def biased_bits(shape: tuple[int, ...], rate: Rate, key: PRNGKeyArray) -> UInt32[Array, "*shape"]:
    """Words in which each bit is set with the chance `rate`, independently.

    A draw for every bit would take as long as the lives themselves. So one draw decides half a word: for each bit, the
    range that the draw lies in is cut in two in the ratio of the chances, and it is still uniform in its part.
    """
    draws = jr.bits(key, (2, *shape), jnp.uint32)
    span = jnp.full_like(draws, 2**WORD_BITS - 1)
    half_words = jnp.zeros_like(draws)
    for _ in range(_BITS_PER_DRAW):
        cut = jnp.minimum((span.astype(float) * rate).astype(jnp.uint32), span)
        is_set = draws < cut
        half_words = (half_words << 1) | is_set
        draws = jnp.where(is_set, draws, draws - cut)
        span = jnp.where(is_set, cut, span - cut)
    return (half_words[0] << _BITS_PER_DRAW) | half_words[1]
