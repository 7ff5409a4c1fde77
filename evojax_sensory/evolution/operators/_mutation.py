"""What a mutation does to each kind of gene."""

import math

import jax.numpy as jnp
import jax.random as jr
import numpy as np
from jax import lax
from jaxtyping import Array, Float, Int, PRNGKeyArray, Shaped, UInt32

from ..._clipping import clipped
from ...genes import WORD_BITS
from ...settings import Configurable, setting
from ..genes import Genes, Genome
from ._mutation_sites import UNIFORM_RESOLUTION, Changes, Rate, biased_bits, dense_changes, sparse_changes

_HIGHEST_DEFAULT_RATE = 0.05
_LOG2_WORD_BITS = WORD_BITS.bit_length() - 1


class Mutation(Configurable):
    """Every locus mutates independently: a real takes a Gaussian step, a bit flips, a choice becomes another."""

    rate: float = setting(0.1, "chance that a real gene mutates", ge=0, le=1)
    size: float = setting(0.1, "standard deviation of its step", unit="gene scales", ge=0)
    bit_rate: float | None = setting(None, "chance that a bit flips; none: one a genome, at most 0.05", ge=0, le=1)
    choice_rate: float | None = setting(None, "chance that a choice changes; none: as for bits", ge=0, le=1)

    def __call__(self, children: Genes, genome: Genome, key: PRNGKeyArray, *, reflect: bool = True) -> Genes:
        """The children after mutation.

        Args:
            reflect: a real that passes a bound is reflected in it. Otherwise it stops on the bound, which piles genes
                up there even under drift.
        """
        reals, words, choices = children
        reals_key, bits_key, choices_key = jr.split(key, 3)
        if reals.size > 0:
            reals = self._mutate_reals(reals, genome, reals_key, reflect)
        if words.size > 0:
            words = self._mutate_bits(words, genome, bits_key)
        if choices.size > 0:
            choices = self._mutate_choices(choices, genome, choices_key)
        return Genes(reals, words, choices)

    def _mutate_reals(
        self, reals: Float[Array, "children reals"], genome: Genome, key: PRNGKeyArray, reflect: bool
    ) -> Float[Array, "children reals"]:
        def gaussian_steps(loci: Int[Array, "..."], uniforms: Float[Array, "..."]) -> Changes:
            return Changes(loci, _as_standard_normal(uniforms))

        draw_changes = dense_changes if genome.on_accelerator else sparse_changes
        steps = draw_changes(reals, reals.shape[1], self.rate, gaussian_steps, key)
        moved = reals + self.size * genome.real_scales() * steps
        low, high = genome.real_bounds()
        if reflect:
            moved = _reflected(moved, low, high)
        return clipped(moved, low, high)

    def _mutate_bits(
        self, words: UInt32[Array, "children words"], genome: Genome, key: PRNGKeyArray
    ) -> UInt32[Array, "children words"]:
        bits_per_word = genome.bits_per_word()
        locus_count = int(bits_per_word.sum())
        rate = _given_or_default(self.bit_rate, locus_count)
        if genome.on_accelerator:
            masks_of_used_bits = (2 ** bits_per_word.astype(np.int64) - 1).astype(np.uint32)
            return words ^ (biased_bits(words.shape, rate, key) & masks_of_used_bits)

        # For each locus, its place among all the bits of all the words, of which some are unused.
        is_used = np.arange(WORD_BITS) < bits_per_word[:, None]
        place_of_locus = np.flatnonzero(is_used)

        def flips(loci: Int[Array, "..."], uniforms: Float[Array, "..."]) -> Changes:
            places = jnp.asarray(place_of_locus)[loci]
            word = places >> _LOG2_WORD_BITS
            bit = (places & (WORD_BITS - 1)).astype(jnp.uint32)
            return Changes(word, jnp.uint32(1) << bit)

        return words ^ sparse_changes(words, locus_count, rate, flips, key)

    def _mutate_choices(
        self, choices: Int[Array, "children choices"], genome: Genome, key: PRNGKeyArray
    ) -> Int[Array, "children choices"]:
        options = genome.choice_options()
        locus_count = choices.shape[1]
        rate = _given_or_default(self.choice_rate, locus_count)

        def shifts_to_another_option(loci: Int[Array, "..."], uniforms: Float[Array, "..."]) -> Changes:
            alternatives = options[loci] - 1
            return Changes(loci, 1 + (uniforms * alternatives).astype(choices.dtype))

        draw_changes = dense_changes if genome.on_accelerator else sparse_changes
        shifted = choices + draw_changes(choices, locus_count, rate, shifts_to_another_option, key)
        return (shifted % options).astype(choices.dtype)


def _given_or_default(rate: Rate | None, locus_count: int) -> Rate:
    """By default one locus of a genome mutates, unless it has very few."""
    if rate is None:
        return min(1 / locus_count, _HIGHEST_DEFAULT_RATE)
    return rate


def _as_standard_normal(uniforms: Float[Array, "*shape"]) -> Float[Array, "*shape"]:
    """The normal quantiles of numbers from 0 up to 1. They are nudged, so that 0 does not give -inf."""
    return math.sqrt(2) * lax.erf_inv(2 * uniforms - 1 + UNIFORM_RESOLUTION)


def _reflected(
    reals: Float[Array, "children reals"], low: Shaped[Array, " reals"], high: Shaped[Array, " reals"]
) -> Float[Array, "children reals"]:
    reflected_in_high = jnp.where(reals > high, 2 * high - reals, reals)
    return jnp.where(reals < low, 2 * low - reals, reflected_in_high)
