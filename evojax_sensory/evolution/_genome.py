"""How named arrays are packed into three flat ones, so that each genetic operator is a few kernels."""

import dataclasses
import functools
import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, Float, Int, UInt32
from numpy.typing import NDArray

from ..genes import Bits, Choice, Real

_KINDS = Real, Bits, Choice


class Genes(NamedTuple):
    """The packed genes of one individual, or of many on leading axes."""

    reals: Float[Array, "*population reals"]
    words: UInt32[Array, "*population words"]
    choices: Int[Array, "*population choices"]

    def of(self, index: Any) -> "Genes":
        return Genes(*(array[index] for array in self))


@dataclasses.dataclass(frozen=True)
class Segment:
    """One array of an individual."""

    name: str
    shape: tuple[int, ...]
    dtype: str
    kind: Any  # Real, Bits or Choice

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def packed_size(self) -> int:
        return -(-self.size // self.kind.per_word) if isinstance(self.kind, Bits) else self.size

    def loci(self) -> NDArray[np.int32]:
        """How many loci each packed element holds. A locus is one real, one choice or one bit."""
        if not isinstance(self.kind, Bits):
            return np.ones(self.size, np.int32)
        left = self.size - self.kind.per_word * np.arange(self.packed_size, dtype=np.int32)
        return np.minimum(left, self.kind.per_word) * np.int32(self.kind.bits)

    def pack(self, array: Array) -> Array:
        kind = self.kind
        if isinstance(kind, Real):
            return jnp.clip(array.astype(float), kind.low, kind.high).ravel()
        if isinstance(kind, Choice):
            return jnp.clip(array.astype(jnp.int32), 0, kind.options - 1).ravel()
        top = 2**kind.bits - 1
        levels = jnp.clip(jnp.round((array.astype(float) - kind.low) / (kind.high - kind.low) * top), 0, top)
        levels = jnp.pad(levels.astype(jnp.uint32).ravel(), (0, -self.size % kind.per_word))
        return (levels.reshape(-1, kind.per_word) << _shifts(kind)).sum(1, dtype=jnp.uint32)

    def unpack(self, packed: Any) -> Any:
        """The array itself. Only operators are used, so that NumPy can read stored genes without compiling."""
        kind, leading = self.kind, packed.shape[:-1]
        if not isinstance(kind, Bits):
            return packed.reshape((*leading, *self.shape)).astype(self.dtype)
        top = 2**kind.bits - 1
        levels = (packed[..., None] >> _shifts(kind)) & np.uint32(top)
        levels = levels.reshape(*leading, self.packed_size * kind.per_word)[..., : self.size]
        values = levels.reshape((*leading, *self.shape)).astype(np.int32).astype(np.float32)
        values = kind.low + values * ((kind.high - kind.low) / top)
        return (values if "float" in self.dtype else values.round()).astype(self.dtype)


def _shifts(kind: Bits) -> NDArray[np.uint32]:
    return np.arange(kind.per_word, dtype=np.uint32) * np.uint32(kind.bits)


@dataclasses.dataclass(frozen=True)
class Genome:
    """The evolving arrays of an individual, in their order along one chromosome."""

    segments: tuple[Segment, ...]
    on_accelerator: bool = False  # where operators find random numbers cheap, and loops dear

    def of_kind(self, kind: type) -> list[Segment]:
        return [segment for segment in self.segments if isinstance(segment.kind, kind)]

    def pack(self, arrays: Mapping[str, Array]) -> Genes:
        def joined(kind: type, dtype: Any) -> Array:
            return jnp.concatenate(
                [jnp.zeros(0, dtype), *(each.pack(arrays[each.name]) for each in self.of_kind(kind))]
            )

        return Genes(joined(Real, float), joined(Bits, jnp.uint32), joined(Choice, jnp.int32))

    def unpack(self, genes: Genes) -> dict[str, Any]:
        arrays = {}
        for kind, packed in zip(_KINDS, genes, strict=True):
            start = 0
            for segment in self.of_kind(kind):
                arrays[segment.name] = segment.unpack(packed[..., start : start + segment.packed_size])
                start += segment.packed_size
        return {segment.name: arrays[segment.name] for segment in self.segments}

    def for_each(self, kind: type, attribute: Callable[[Any], Any]) -> Array:
        """An attribute of the declared kind, for each real or each choice."""
        parts = [jnp.broadcast_to(attribute(each.kind), each.shape).ravel() for each in self.of_kind(kind)]
        return jnp.concatenate(parts) if parts else jnp.zeros(0)

    def real_scales(self) -> Float[Array, " reals"]:
        return self.for_each(Real, lambda kind: kind.step)

    @functools.cached_property
    def bits_per_word(self) -> NDArray[np.int32]:
        return np.concatenate([np.zeros(0, np.int32), *(segment.loci() for segment in self.of_kind(Bits))])

    @functools.cached_property
    def length(self) -> int:
        """The number of loci."""
        return sum(each.size * getattr(each.kind, "bits", 1) for each in self.segments)

    def first_loci(self) -> list[NDArray[np.int32]]:
        """Where along the chromosome each real, each word and each choice begins."""
        starts = {kind: [np.zeros(0, np.int32)] for kind in _KINDS}
        place = 0
        for segment in self.segments:
            loci = segment.loci()
            starts[type(segment.kind)].append(place + np.cumsum(loci, dtype=np.int32) - loci)
            place += int(loci.sum())
        return [np.concatenate(parts) for parts in starts.values()]

    def diversity(self, population: Genes) -> Float[Array, ""]:
        """How much two individuals differ at a locus, on average: by 1 if a bit or choice does, else in scales.

        Neighbours in a population are independent draws, so they stand in for all pairs.
        """
        one, other = population.of(slice(1, None)), population.of(slice(-1))
        differences = (
            jnp.sum(jnp.abs(one.reals - other.reals).sum(0) / self.real_scales())
            + lax.population_count(one.words ^ other.words).sum(0).sum(dtype=float)
            + jnp.sum(one.choices != other.choices, dtype=float)
        )
        return differences / float(len(one.reals) * self.length)
