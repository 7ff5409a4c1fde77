"""A map that joins what several maps or senses pass on."""

from collections.abc import Sequence
from typing import NamedTuple

import equinox as eqx
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Float, Int

from ._kohonen import Kohonen
from ._maps import LOWEST_EXPONENT
from ._schedule import LearningSchedule
from ._vectors import first_smallest, squared_distances


class Source(NamedTuple):
    """What one map, or one sense, passes on to a junction."""

    vector: Float[Array, " features"]
    strength: Float[ArrayLike, ""] = 1.0
    width: Float[ArrayLike, ""] = 1.0  # of its field, where fields are summed


class Junction(eqx.Module):
    """A Kohonen map that has learned several sources together, end to end.

    Each source lies at some distance d from each unit. The winner has the least Σ strength · d² / 2 width², as in any
    Kohonen map; or, if `summed`, the most Σ strength · exp(−d² / 2 width²). Sources that disagree then make two peaks,
    where they would otherwise meet halfway.

    Example:
        >>> import jax
        >>> line = Kohonen(2, (1, 3), key=jax.random.key(0)).with_grid(jnp.array([[[0, 0], [1, 1], [2, 2]]]))
        >>> disagreeing = [Source(jnp.array([0.0])), Source(jnp.array([2.0]))]
        >>> winner, activity = Junction(line, lengths=(1, 1), summed=False)(disagreeing)
        >>> int(winner), float(activity)
        (1, 0.5)
    """

    map: Kohonen
    lengths: tuple[int, ...] = eqx.field(static=True)  # of each source's vector
    summed: bool = eqx.field(static=True)

    @classmethod
    def learned(
        cls, map_: Kohonen, vectors: Sequence[Float[Array, "steps _"]], schedule: LearningSchedule, summed: bool = False
    ) -> "Junction":
        """The junction that a map becomes by learning each source's `vectors`, a row of all of them at a time."""
        lengths = tuple(of_source.shape[1] for of_source in vectors)
        end_to_end = jnp.concatenate(vectors, axis=1)
        return cls(map_.learn(end_to_end, schedule), lengths, summed)

    def weights_of(self, source: int) -> Float[Array, "features units"]:
        """The part of every unit's weights that belongs to the source with this index."""
        start = sum(self.lengths[:source])
        return self.map.weights[start : start + self.lengths[source]]

    def field(self, sources: Sequence[Source | None]) -> Float[Array, " units"]:
        """Each unit's activity, which is at most 1, or the mean strength if `summed`. A source of None is absent."""
        terms = [self._term(index, source) for index, source in enumerate(sources) if source is not None]
        total = sum(terms)
        activity = total / len(terms) if self.summed else 1 / (1 + total)
        return jnp.where(self.map.present, activity, 0)

    def __call__(self, sources: Sequence[Source | None]) -> tuple[Int[Array, ""], Float[Array, ""]]:
        """The winner and its activity."""
        field = self.field(sources)
        winner = first_smallest(1 / field)
        return winner, field[winner]

    def _term(self, index: int, source: Source) -> Float[Array, " units"]:
        """What one source adds to each unit's sum."""
        mismatch: Array = squared_distances(self.weights_of(index), source.vector) / (2 * source.width**2)
        if self.summed:
            closeness = jnp.exp(-jnp.minimum(mismatch, -LOWEST_EXPONENT))
            return jnp.multiply(source.strength, closeness)
        return jnp.multiply(source.strength, mismatch)
