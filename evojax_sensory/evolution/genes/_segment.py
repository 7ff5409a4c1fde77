"""One array of an individual, and how each kind of gene is packed."""

import dataclasses
import math
from collections.abc import Iterable
from typing import Any

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Int, Shaped, UInt32

from ...genes import Bits, Choice, Real

NumPyOrJAX = Any
"""An array of either library, or the scalar that NumPy gives for one without axes."""


@dataclasses.dataclass(frozen=True)
class Segment:
    """The stretch of a chromosome that holds one array. A locus is one real, one choice or one bit."""

    name: str
    shape: tuple[int, ...]
    dtype: str
    kind: Real | Bits | Choice

    @property
    def size(self) -> int:
        """The number of genes, which is that of the array's elements."""
        return math.prod(self.shape)

    @property
    def packed_size(self) -> int:
        """The number of packed elements: one for each real or choice, and one for each word of bit strings."""
        if isinstance(self.kind, Bits):
            return math.ceil(self.size / self.kind.per_word)
        return self.size

    @property
    def length(self) -> int:
        """The number of loci."""
        if isinstance(self.kind, Bits):
            return self.size * self.kind.bits
        return self.size

    @property
    def holds_floats(self) -> bool:
        return "float" in self.dtype

    def loci_per_element(self) -> Int[np.ndarray, " packed"]:
        """How many loci each packed element holds. The last word of a segment may be partly empty."""
        if not isinstance(self.kind, Bits):
            return np.ones(self.size, np.int32)
        genes_before = self.kind.per_word * np.arange(self.packed_size, dtype=np.int32)
        genes_per_word = np.minimum(self.size - genes_before, self.kind.per_word)
        return np.asarray(genes_per_word * self.kind.bits, np.int32)

    def pack(self, array: Shaped[Array, "..."]) -> Shaped[Array, " packed"]:
        """The array as flat genes. Each value becomes the nearest that its kind allows."""
        if isinstance(self.kind, Real):
            return jnp.clip(array.astype(float), self.kind.low, self.kind.high).ravel()
        if isinstance(self.kind, Choice):
            return jnp.clip(array.astype(jnp.int32), 0, self.kind.options - 1).ravel()
        return self._pack_bits(array, self.kind)

    def unpack(self, packed: NumPyOrJAX) -> NumPyOrJAX:
        """The array of one individual, or of many on leading axes.

        It calls only operators and methods, so that NumPy can read stored genes without compiling anything.
        """
        if isinstance(self.kind, Bits):
            return self._unpack_bits(packed, self.kind)
        population = packed.shape[:-1]
        return packed.reshape((*population, *self.shape)).astype(self.dtype)

    def _pack_bits(self, array: Shaped[Array, "..."], kind: Bits) -> UInt32[Array, " words"]:
        share_of_range = (array.astype(float) - kind.low) / (kind.high - kind.low)
        levels = jnp.clip(jnp.round(share_of_range * kind.top_level), 0, kind.top_level)
        levels = levels.astype(jnp.uint32).ravel()
        spare_places = self.packed_size * kind.per_word - self.size
        levels_by_word = jnp.pad(levels, (0, spare_places)).reshape(-1, kind.per_word)
        return (levels_by_word << _shifts(kind)).sum(1, dtype=jnp.uint32)

    def _unpack_bits(self, words: NumPyOrJAX, kind: Bits) -> NumPyOrJAX:
        population = words.shape[:-1]
        levels_by_word = (words[..., None] >> _shifts(kind)) & np.uint32(kind.top_level)
        padded = levels_by_word.reshape(*population, self.packed_size * kind.per_word)
        levels = padded[..., : self.size].reshape((*population, *self.shape))
        spacing = (kind.high - kind.low) / kind.top_level
        values = kind.low + levels.astype(np.int32).astype(np.float32) * spacing
        if not self.holds_floats:
            values = values.round()
        return values.astype(self.dtype)


def per_gene(segments: Iterable[Segment], attribute: str) -> Shaped[Array, " genes"]:
    """An attribute of the segments' kinds, such as `low`, with a value for each of their genes."""
    parts = [jnp.broadcast_to(getattr(segment.kind, attribute), segment.shape).ravel() for segment in segments]
    return jnp.concatenate(parts) if parts else jnp.zeros(0)


def _shifts(kind: Bits) -> UInt32[np.ndarray, " per_word"]:
    """The lowest bit of each gene in a word."""
    return np.arange(kind.per_word, dtype=np.uint32) * np.uint32(kind.bits)
