"""Mutation, in which every locus tosses its own coin.

A CPU draws random numbers only for the loci that mutate, in a loop. An accelerator would launch a dozen kernels for
each pass of that, so it draws for all loci at once. The two agree in distribution.
"""

import functools
import itertools
from collections.abc import Callable
from typing import Any

import jax.numpy as jnp
import jax.random as jr
import numpy as np
from jax import lax
from jaxtyping import Array, Float, Int, PRNGKeyArray, UInt32

from .._clipping import clipped
from ..genes import Choice, Real
from ..settings import Configurable, setting
from ._genome import Genes, Genome

_DRAWS = 8  # mutations placed in each individual at a time
_HIGHEST_DEFAULT_RATE = 0.05

Hit = Callable[[Int[Array, "draws children"], Float[Array, "draws children"]], tuple[Array, Array]]
"""From loci and a uniform number for each, the columns to change and the values to put there."""


class Mutation(Configurable):
    """Every locus mutates independently: a real takes a Gaussian step, a bit flips, a choice becomes another."""

    rate: float = setting(0.1, "chance that a real gene mutates", ge=0, le=1)
    size: float = setting(0.1, "standard deviation of its step", unit="gene scales", ge=0)
    bit_rate: float | None = setting(None, "chance that a bit flips; none: one a genome, at most 0.05", ge=0, le=1)
    choice_rate: float | None = setting(None, "chance that a choice changes; none: as for bits", ge=0, le=1)

    def __call__(self, children: Genes, genome: Genome, key: PRNGKeyArray, *, reflect: bool = True) -> Genes:
        """A real that passes a bound is reflected, or else stops on it, which piles genes up there even under drift."""
        operators: tuple[Callable[..., Array], ...] = (
            functools.partial(self._reals, reflect=reflect),
            self._bits,
            self._choices,
        )
        kinds = zip(operators, children, jr.split(key, 3), strict=True)
        return Genes(*(mutate(genes, genome, own_key) if genes.size else genes for mutate, genes, own_key in kinds))

    def _reals(self, reals: Array, genome: Genome, key: PRNGKeyArray, reflect: bool) -> Array:
        def step(loci: Array, uniform: Array) -> tuple[Array, Array]:
            return loci, np.sqrt(2).item() * lax.erf_inv(2 * uniform - 1 + 2.0**-24)

        changes = _at_every_locus if genome.on_accelerator else _sprinkle
        steps = changes(reals, reals.shape[1], self.rate, step, key)
        moved = reals + self.size * genome.real_scales() * steps
        low = genome.for_each(Real, lambda kind: kind.low)
        high = genome.for_each(Real, lambda kind: kind.high)
        reflected = jnp.where(moved < low, 2 * low - moved, jnp.where(moved > high, 2 * high - moved, moved))
        return clipped(reflected if reflect else moved, low, high)

    def _bits(self, words: Array, genome: Genome, key: PRNGKeyArray) -> Array:
        counts = genome.bits_per_word
        # For each locus, its place among all the bits of all the words, of which some are unused.
        places = np.flatnonzero(np.arange(32) < counts[:, None])
        rate = _or_default(self.bit_rate, len(places))
        if genome.on_accelerator:
            used_bits = (2 ** counts.astype(np.int64) - 1).astype(np.uint32)
            return words ^ (_biased_bits(words.shape, rate, key) & used_bits)

        def flip(loci: Array, uniform: Array) -> tuple[Array, Array]:
            place = jnp.asarray(places)[loci]
            return place >> 5, jnp.uint32(1) << (place & 31).astype(jnp.uint32)

        return words ^ _sprinkle(words, len(places), rate, flip, key)

    def _choices(self, choices: Array, genome: Genome, key: PRNGKeyArray) -> Array:
        options, loci = genome.for_each(Choice, lambda kind: kind.options), choices.shape[1]

        def shift(loci: Array, uniform: Array) -> tuple[Array, Array]:
            return loci, 1 + (uniform * (options[loci] - 1)).astype(choices.dtype)

        changes = _at_every_locus if genome.on_accelerator else _sprinkle
        moved = choices + changes(choices, loci, _or_default(self.choice_rate, loci), shift, key)
        return (moved % options).astype(choices.dtype)


def _or_default(rate: float | None, loci: int) -> float:
    return min(1 / loci, _HIGHEST_DEFAULT_RATE) if rate is None else rate


def _at_every_locus(like: Array, loci: int, rate: float, hit: Hit, key: PRNGKeyArray) -> Array:
    """Zeros, except where a locus mutates. A number below the rate is uniform up to it, and is used again."""
    uniform = jr.uniform(key, like.shape)
    _, values = hit(jnp.arange(loci), jnp.minimum(uniform / rate, 1 - 2.0**-24))
    return jnp.where(uniform < rate, values, 0)


def _biased_bits(shape: tuple[int, ...], rate: float, key: PRNGKeyArray) -> UInt32[Array, "*shape"]:
    """Words in which each bit is set with the chance `rate`, independently.

    A draw for every bit would take as long as the lives themselves. So one draw decides 16 bits: for each, the range
    that it lies in is cut in two in the ratio of the chances, and it is still uniform in the part that holds it.
    """
    draws = jr.bits(key, (2, *shape), jnp.uint32)
    span = jnp.full_like(draws, 2**32 - 1)
    bits = jnp.zeros_like(draws)
    for _ in range(16):
        cut = jnp.minimum((span.astype(float) * rate).astype(jnp.uint32), span)
        is_set = draws < cut
        bits = (bits << 1) | is_set
        draws = jnp.where(is_set, draws, draws - cut)
        span = jnp.where(is_set, cut, span - cut)
    return (bits[0] << 16) | bits[1]


def _sprinkle(like: Array, loci: int, rate: float, hit: Hit, key: PRNGKeyArray) -> Array:
    """Zeros, except where a locus mutates. Geometric gaps between loci are exactly a coin toss at each."""
    children, draws = len(like), min(_DRAWS, loci)

    def place_some(state: tuple[Array, Array, Any]) -> tuple[Array, Array, Any]:
        changes, last, turn = state
        for_gaps, for_values = jr.uniform(jr.fold_in(key, turn), (2 * draws * children,)).reshape(2, draws, -1)
        gaps = 1 + jnp.minimum(jnp.log(1 - for_gaps) / jnp.log1p(-rate), loci).astype(jnp.int32)
        places = jnp.stack(list(itertools.accumulate(gaps, lambda a, b: jnp.minimum(a + b, loci), initial=last))[1:])
        columns, values = hit(places, for_values)
        # Adding zeros is quicker than skipping the loci past the end, which a processor cannot foresee.
        columns, values = jnp.minimum(columns, like.shape[1] - 1), jnp.where(places < loci, values, 0)
        return changes.at[jnp.arange(children), columns].add(values), places[-1], turn + 1

    start = jnp.zeros_like(like), jnp.full(children, -1, jnp.int32), 0
    return lax.while_loop(lambda state: (rate > 0) & (state[1].min() < loci - 1), place_some, start)[0]
