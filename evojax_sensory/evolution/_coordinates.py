"""A genome as a point in space, for algorithms that move through one."""

from collections.abc import Mapping

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from ..errors import InputError
from ..genes import Bits, Choice
from ._genome import Genes, Genome


class Coordinates:
    """Every gene in units of its scale. Numbers that are written in bits are rounded when they become genes."""

    def __init__(self, genome: Genome, algorithm: str) -> None:
        for each in genome.segments:
            if (
                isinstance(each.kind, Choice)
                or "float" not in each.dtype
                or (isinstance(each.kind, Bits) and each.kind.bits == 1)
            ):
                raise InputError(
                    f"{algorithm} moves genes by small steps, but {each.name} holds choices, whole numbers or single "
                    "bits. Use the algorithm ga, nsga2 or map-elites."
                )
        self.genome = genome
        self.scales, low, high = (
            jnp.concatenate(
                [jnp.broadcast_to(getattr(each.kind, name), each.shape).ravel() for each in genome.segments]
            )
            for name in ("step", "low", "high")
        )
        self.low, self.high = low / self.scales, high / self.scales

    def of(self, genes: Genes) -> Float[Array, "*population genes"]:
        return self._joined(self.genome.unpack(genes)) / self.scales

    def gradients(self, by_array: Mapping[str, Array]) -> Float[Array, "*population genes"]:
        return self._joined(by_array) * self.scales

    def genes(self, points: Float[Array, "population genes"]) -> Genes:
        """What lies beyond a bound is mirrored in it, so that fitness still guides a search that has strayed."""
        width = self.high - self.low
        folded = self.high - abs((points - self.low) % (2 * width) - width)
        mirrored = jnp.where(points < self.low, 2 * self.low - points, 2 * self.high - points)
        inside = jnp.where(
            (points >= self.low) & (points <= self.high), points, jnp.where(jnp.isfinite(width), folded, mirrored)
        )
        arrays, start = {}, 0
        for each in self.genome.segments:
            arrays[each.name], start = (inside * self.scales)[:, start : start + each.size], start + each.size
        return jax.vmap(self.genome.pack)(arrays)

    def _joined(self, arrays: Mapping[str, Array]) -> Float[Array, "*population genes"]:
        rows = [(arrays[each.name], len(each.shape)) for each in self.genome.segments]
        return jnp.concatenate(
            [array.reshape(*array.shape[: array.ndim - axes], -1) for array, axes in rows], axis=-1, dtype=float
        )
