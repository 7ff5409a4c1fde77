"""Mutation, with random numbers drawn only for the loci that mutate."""

import functools
import itertools
from collections.abc import Callable
from typing import Any

import jax.numpy as jnp
import jax.random as jr
import numpy as np
from jax import lax
from jaxtyping import Array, Float, Int, PRNGKeyArray

from .._clipping import clipped
from ..settings import Configurable, setting
from ._genes import Choice, Real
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

        if not genome.on_accelerator:
            steps = _sprinkle(reals, reals.shape[1], self.rate, step, key)
        else:  # where random numbers are cheap, and loops are not; a lot below the rate is uniform up to it
            lots = jr.uniform(key, reals.shape)
            steps = jnp.where(lots < self.rate, step(lots, jnp.minimum(lots / self.rate, 1 - 2.0**-24))[1], 0)
        moved = reals + self.size * genome.real_scales() * steps
        low = genome.for_each(Real, lambda kind: kind.low)
        high = genome.for_each(Real, lambda kind: kind.high)
        reflected = jnp.where(moved < low, 2 * low - moved, jnp.where(moved > high, 2 * high - moved, moved))
        return clipped(reflected if reflect else moved, low, high)

    def _bits(self, words: Array, genome: Genome, key: PRNGKeyArray) -> Array:
        counts = genome.bits_per_word
        # For each locus, its place among all the bits of all the words, of which some are unused.
        places = np.flatnonzero(np.arange(32) < counts[:, None])

        def flip(loci: Array, uniform: Array) -> tuple[Array, Array]:
            place = jnp.asarray(places)[loci]
            return place >> 5, jnp.uint32(1) << (place & 31).astype(jnp.uint32)

        return words ^ _sprinkle(words, len(places), _or_default(self.bit_rate, len(places)), flip, key)

    def _choices(self, choices: Array, genome: Genome, key: PRNGKeyArray) -> Array:
        options, loci = genome.for_each(Choice, lambda kind: kind.options), choices.shape[1]

        def shift(loci: Array, uniform: Array) -> tuple[Array, Array]:
            return loci, 1 + (uniform * (options[loci] - 1)).astype(choices.dtype)

        moved = choices + _sprinkle(choices, loci, _or_default(self.choice_rate, loci), shift, key)
        return (moved % options).astype(choices.dtype)


def _or_default(rate: float | None, loci: int) -> float:
    return min(1 / loci, _HIGHEST_DEFAULT_RATE) if rate is None else rate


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
