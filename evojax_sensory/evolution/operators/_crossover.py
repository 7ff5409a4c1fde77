"""How a child mixes its parents' genes. Each pair has one child, so populations need not be even."""

import abc
import math
from typing import ClassVar, NamedTuple

import jax.numpy as jnp
import jax.random as jr
import numpy as np
from jaxtyping import Array, Bool, Float, PRNGKeyArray, UInt32

from ...genes import WORD_BITS
from ...settings import Configurable, setting
from ..genes import Genes, Genome

_FULL_WORD = np.uint32(2**WORD_BITS - 1)


class PaternalLoci(NamedTuple):
    """Masks of the loci that each child takes from its father. A word's mask has a bit for each of its bits."""

    reals: Bool[Array, "children reals"]
    words: UInt32[Array, "children words"]
    choices: Bool[Array, "children choices"]


class AbstractCrossover(Configurable):
    """A child is a cross with chance `rate`, and otherwise a copy of its mother."""

    rate: float = setting(0.5, "chance that a child has two parents", ge=0, le=1)

    @abc.abstractmethod
    def from_father(self, genome: Genome, children: int, key: PRNGKeyArray) -> PaternalLoci:
        """The loci that each child would take from its father, if it is a cross."""

    def blend(
        self, taken: Float[Array, "children reals"], other: Float[Array, "children reals"], key: PRNGKeyArray
    ) -> Float[Array, "children reals"]:
        """A cross's real genes, from their values in the parent that each was taken from, and in the other one."""
        return taken

    def __call__(self, mothers: Genes, fathers: Genes, genome: Genome, key: PRNGKeyArray) -> Genes:
        """The child of each mother and father."""
        children = mothers.population_size
        cross_key, mask_key = jr.split(key)
        blend_key = jr.fold_in(key, 2)
        is_cross = jr.bernoulli(cross_key, self.rate, (children, 1))
        paternal_reals, paternal_bits, paternal_choices = self.from_father(genome, children, mask_key)

        taken = jnp.where(paternal_reals, fathers.reals, mothers.reals)
        other = jnp.where(paternal_reals, mothers.reals, fathers.reals)
        crossed_reals = self.blend(taken, other, blend_key)
        crossed_words = (fathers.words & paternal_bits) | (mothers.words & ~paternal_bits)
        return Genes(
            reals=jnp.where(is_cross, crossed_reals, mothers.reals),
            words=jnp.where(is_cross, crossed_words, mothers.words),
            choices=jnp.where(is_cross & paternal_choices, fathers.choices, mothers.choices),
        )


class OnePoint(AbstractCrossover):
    """One cut anywhere along the chromosome, even inside a bit string. The loci after it are the father's."""

    kind: ClassVar[str] = "one-point"

    def from_father(self, genome: Genome, children: int, key: PRNGKeyArray) -> PaternalLoci:
        possible_cuts = max(1, genome.length - 1)
        draws = jr.bits(key, (children, 1), jnp.uint32)
        cut = 1 + (draws % possible_cuts).astype(jnp.int32)
        first_loci = genome.first_loci()
        maternal_bits = jnp.clip(cut - first_loci.words, 0, WORD_BITS).astype(jnp.uint32)
        return PaternalLoci(
            reals=cut <= first_loci.reals,
            words=_FULL_WORD << maternal_bits,  # in XLA, a shift by the whole word gives 0
            choices=cut <= first_loci.choices,
        )


class Uniform(AbstractCrossover):
    """Each locus comes from either parent, by the toss of a coin."""

    kind: ClassVar[str] = "uniform"

    def from_father(self, genome: Genome, children: int, key: PRNGKeyArray) -> PaternalLoci:
        return _coin_tosses(genome, children, key)


class SimulatedBinary(AbstractCrossover):
    """Uniform crossover in which half of the reals also move, by a share of the parents' difference (Deb and Agrawal).

    With x from one parent, y from the other and u uniform, such a gene becomes

        (x + y) / 2 + β·(x − y) / 2,  where β^(η + 1) = 2u if u < ½, and else 1 / (2 − 2u).

    Steps therefore shrink as a population converges. A larger `sharpness` keeps children nearer to their parents.
    """

    kind: ClassVar[str] = "simulated-binary"
    sharpness: float = setting(15.0, "the distribution index, η", ge=0)

    def from_father(self, genome: Genome, children: int, key: PRNGKeyArray) -> PaternalLoci:
        return _coin_tosses(genome, children, key)

    def blend(
        self, taken: Float[Array, "children reals"], other: Float[Array, "children reals"], key: PRNGKeyArray
    ) -> Float[Array, "children reals"]:
        # One draw from 0 to 2 serves twice: a gene moves if its draw is below 1, and that draw is then its u.
        uniforms = 2 * jr.uniform(key, (taken.size,)).reshape(taken.shape)
        moves = uniforms < 1
        exponent = 1 / (self.sharpness + 1)
        spread = jnp.where(uniforms < 0.5, 2 * uniforms, 1 / (2 - 2 * uniforms)) ** exponent
        moved = (taken + other) / 2 + spread * (taken - other) / 2
        return jnp.where(moves, moved, taken)


def _coin_tosses(genome: Genome, children: int, key: PRNGKeyArray) -> PaternalLoci:
    """Each toss takes one random bit: a word for each word of genes, and then enough for the reals and choices."""
    first_loci = genome.first_loci()
    reals = len(first_loci.reals)
    words = len(first_loci.words)
    choices = len(first_loci.choices)

    words_per_child = words + math.ceil((reals + choices) / WORD_BITS)
    drawn = jr.bits(key, (children * words_per_child,), jnp.uint32).reshape(children, -1)
    single_bits = (drawn[:, words:, None] >> jnp.arange(WORD_BITS, dtype=jnp.uint32)) & 1
    coins = single_bits.reshape(children, -1) == 1
    return PaternalLoci(reals=coins[:, :reals], words=drawn[:, :words], choices=coins[:, reals : reals + choices])
