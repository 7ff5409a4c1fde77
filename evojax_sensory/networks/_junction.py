"""The way of joining maps."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import equinox as eqx
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Float, Int

from ._kohonen import Kohonen
from ._maps import LearningSchedule, first_smallest, squared_distances


class Source(NamedTuple):
    """What one map, or one sense, passes on to a junction."""

    vector: Float[Array, " features"]
    strength: Float[ArrayLike, ""] = 1.0
    width: Float[ArrayLike, ""] = 1.0  # of its field, where fields are summed


class Junction(eqx.Module):
    """A Kohonen map that has learned several sources together, end to end.

    Each source lies at some distance d from each unit. The winner has the least Σ strength · d², as in any Kohonen
    map; or, if `summed`, the most Σ strength · exp(−d² / 2 width²). Sources that disagree then make two peaks,
    where they would otherwise meet halfway.
    """

    map: Kohonen
    lengths: tuple[int, ...] = eqx.field(static=True)
    summed: bool = eqx.field(static=True)

    @classmethod
    def learned(
        cls, map_: Kohonen, vectors: Sequence[Float[Array, "steps _"]], schedule: LearningSchedule, summed: bool = False
    ) -> "Junction":
        lengths = tuple(each.shape[1] for each in vectors)
        return cls(map_.learn(jnp.concatenate(vectors, axis=1), schedule), lengths, summed)

    def weights_of(self, source: int) -> Float[Array, "features units"]:
        edges = [0, *itertools.accumulate(self.lengths)]
        return self.map.weights[edges[source] : edges[source + 1]]

    def field(self, sources: Sequence[Source | None]) -> Float[Array, " units"]:
        """Each unit's activity, up to the mean strength. A source that is None is absent."""
        given = [(number, source) for number, source in enumerate(sources) if source is not None]
        exponents = [
            squared_distances(self.weights_of(number), source.vector) / (2 * source.width**2)
            for number, source in given
        ]
        strengths = [source.strength for _, source in given]
        if self.summed:
            total = sum(
                strength * jnp.exp(-jnp.minimum(x, 40)) for strength, x in zip(strengths, exponents, strict=True)
            )
            return jnp.where(self.map.present, total / len(given), 0)
        mismatch = sum(strength * x for strength, x in zip(strengths, exponents, strict=True))
        return jnp.where(self.map.present, 1 / (1 + mismatch), 0)

    def __call__(self, sources: Sequence[Source | None]) -> tuple[Int[Array, ""], Float[Array, ""]]:
        """The winner and its activity."""
        field = self.field(sources)
        winner = first_smallest(1 / field)
        return winner, field[winner]
