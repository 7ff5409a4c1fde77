"""A genome as a point in space, for algorithms that move through one."""

from collections.abc import Mapping

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from ...errors import InputError
from ...genes import Bits, Choice
from ._genome import Genes, Genome
from ._segment import Segment, per_gene


class Coordinates:
    """An axis for every gene, in units of its scale. Numbers that are written in bits are rounded as genes.

    Args:
        algorithm: the name of the one that asks, for the message if some genes are not numbers.
    """

    def __init__(self, genome: Genome, algorithm: str) -> None:
        for segment in genome.segments:
            if not _moves_by_small_steps(segment):
                raise InputError(
                    f"{algorithm} moves genes by small steps, but {segment.name} holds choices, whole numbers or "
                    "single bits. Use the algorithm ga, nsga2 or map-elites."
                )
        self.genome = genome
        self.scales = per_gene(genome.segments, "step")
        self.low = per_gene(genome.segments, "low") / self.scales
        self.high = per_gene(genome.segments, "high") / self.scales

    def of(self, genes: Genes) -> Float[Array, "*population genes"]:
        """The point at which each individual lies."""
        return self._flattened(self.genome.unpack(genes)) / self.scales

    def gradients(self, by_array: Mapping[str, Array]) -> Float[Array, "*population genes"]:
        """Gradients with respect to these coordinates, from those with respect to the named arrays."""
        return self._flattened(by_array) * self.scales

    def genes(self, points: Float[Array, "population genes"]) -> Genes:
        """The genes of the individuals at these points."""
        values = self._within_bounds(points) * self.scales
        arrays = {}
        start = 0
        for segment in self.genome.segments:
            arrays[segment.name] = values[:, start : start + segment.size]
            start += segment.size
        return jax.vmap(self.genome.pack)(arrays)

    def _within_bounds(self, points: Float[Array, "population genes"]) -> Float[Array, "population genes"]:
        """What lies beyond a bound is mirrored in it, so that fitness still guides a search that has strayed."""
        width = self.high - self.low
        between_two_mirrors = self.high - abs((points - self.low) % (2 * width) - width)
        in_one_mirror = jnp.where(points < self.low, 2 * self.low - points, 2 * self.high - points)
        mirrored = jnp.where(jnp.isfinite(width), between_two_mirrors, in_one_mirror)
        is_inside = (points >= self.low) & (points <= self.high)
        return jnp.where(is_inside, points, mirrored)

    def _flattened(self, arrays: Mapping[str, Array]) -> Float[Array, "*population genes"]:
        parts = []
        for segment in self.genome.segments:
            array = arrays[segment.name]
            population = array.shape[: array.ndim - len(segment.shape)]
            parts.append(array.reshape(*population, -1))
        return jnp.concatenate(parts, axis=-1, dtype=float)


def _moves_by_small_steps(segment: Segment) -> bool:
    is_choice = isinstance(segment.kind, Choice)
    is_single_bit = isinstance(segment.kind, Bits) and segment.kind.bits == 1
    return segment.holds_floats and not is_choice and not is_single_bit
