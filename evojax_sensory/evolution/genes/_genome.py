"""How named arrays are packed into three flat ones, so that each genetic operator is a few kernels."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.typing import DTypeLike
from jaxtyping import Array, ArrayLike, Float, Int, Shaped, UInt32

from ...genes import Bits, Choice, Real
from ._segment import NumPyOrJAX, Segment, per_gene


class Genes(NamedTuple):
    """The packed genes of one individual, or of many on leading axes."""

    reals: Float[Array, "*population reals"]
    words: UInt32[Array, "*population words"]
    choices: Int[Array, "*population choices"]

    @property
    def population_size(self) -> int:
        return len(self.reals)

    def of(self, index: ArrayLike | Sequence[int] | slice) -> "Genes":
        """The genes of the individual, or individuals, at this index."""
        return Genes(self.reals[index], self.words[index], self.choices[index])


class FirstLoci(NamedTuple):
    """Where along the chromosome each real, each word and each choice begins."""

    reals: Int[np.ndarray, " reals"]
    words: Int[np.ndarray, " words"]
    choices: Int[np.ndarray, " choices"]


@dataclasses.dataclass(frozen=True)
class Genome:
    """The evolving arrays of an individual, in their order along one chromosome.

    Example:
        >>> genome = Genome((Segment("gain", (2,), "float32", Real(0, 1)), Segment("mask", (3,), "bool", Bits())))
        >>> genes = genome.pack({"gain": jnp.array([0.5, 7.0]), "mask": jnp.array([True, False, True])})
        >>> genes.reals.tolist(), bin(genes.words[0])
        ([0.5, 1.0], '0b101')
    """

    segments: tuple[Segment, ...]
    on_accelerator: bool = False  # where random numbers are cheap and loops are slow, so that mutation draws otherwise

    @property
    def length(self) -> int:
        """The number of loci."""
        return sum(segment.length for segment in self.segments)

    def of_kind(self, kind: type[Real | Bits | Choice]) -> list[Segment]:
        return [segment for segment in self.segments if isinstance(segment.kind, kind)]

    def pack(self, arrays: Mapping[str, Array]) -> Genes:
        """The genes of one individual, from its arrays by name."""

        def packed(kind: type[Real | Bits | Choice], dtype: DTypeLike) -> Shaped[Array, " packed"]:
            parts = [segment.pack(arrays[segment.name]) for segment in self.of_kind(kind)]
            return jnp.concatenate([jnp.zeros(0, dtype), *parts])

        return Genes(packed(Real, float), packed(Bits, jnp.uint32), packed(Choice, jnp.int32))

    def unpack(self, genes: Genes) -> dict[str, NumPyOrJAX]:
        """The arrays by name, of one individual or of many."""
        packed = {Real: genes.reals, Bits: genes.words, Choice: genes.choices}
        starts = dict.fromkeys(packed, 0)
        arrays = {}
        for segment in self.segments:
            kind = type(segment.kind)
            end = starts[kind] + segment.packed_size
            arrays[segment.name] = segment.unpack(packed[kind][..., starts[kind] : end])
            starts[kind] = end
        return arrays

    def real_scales(self) -> Shaped[Array, " reals"]:
        return per_gene(self.of_kind(Real), "step")

    def real_bounds(self) -> tuple[Shaped[Array, " reals"], Shaped[Array, " reals"]]:
        """The lowest and the highest value of each real."""
        reals = self.of_kind(Real)
        return per_gene(reals, "low"), per_gene(reals, "high")

    def choice_options(self) -> Shaped[Array, " choices"]:
        """How many options each choice has."""
        return per_gene(self.of_kind(Choice), "options")

    def bits_per_word(self) -> Int[np.ndarray, " words"]:
        """How many bits of each word are in use, counting from its lowest."""
        return _joined([segment.loci_per_element() for segment in self.of_kind(Bits)])

    def first_loci(self) -> FirstLoci:
        starts: dict[type, list[np.ndarray]] = {Real: [], Bits: [], Choice: []}
        segment_start = 0
        for segment in self.segments:
            loci = segment.loci_per_element()
            loci_before = np.cumsum(loci, dtype=np.int32) - loci
            starts[type(segment.kind)].append(segment_start + loci_before)
            segment_start += segment.length
        return FirstLoci(_joined(starts[Real]), _joined(starts[Bits]), _joined(starts[Choice]))

    def diversity(self, population: Genes) -> Float[Array, ""]:
        """The mean difference between two individuals at a locus: in scales for a real, and else 0 or 1.

        Neighbours in a population are independent draws, so they stand in for all pairs.
        """
        later = population.of(slice(1, None))
        earlier = population.of(slice(None, -1))
        in_reals = jnp.sum(jnp.abs(later.reals - earlier.reals).sum(0) / self.real_scales())
        in_bits = lax.population_count(later.words ^ earlier.words).sum(0).sum(dtype=float)
        in_choices = jnp.sum(later.choices != earlier.choices, dtype=float)
        comparisons = later.population_size * self.length
        return (in_reals + in_bits + in_choices) / float(comparisons)


def _joined(parts: list[np.ndarray]) -> Int[np.ndarray, " joined"]:
    """As `np.concatenate`, but there may be no parts."""
    return np.concatenate([np.zeros(0, np.int32), *parts])
