"""What all maps that organise themselves within a lifetime share."""

import abc
from collections.abc import Collection, Sequence
from typing import NamedTuple, Self

import chex
import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, ArrayLike, Bool, Float, Int, Real

from ..costs import Usage
from ..errors import InputError
from ._inspectable import INPUT, OUTPUT, AbstractInspectable, Recording, Unit, links_of_matrix, numbered
from ._links import Link
from ._schedule import LearningSchedule
from ._tracing import is_concrete
from ._vectors import TINY, first_smallest, squared_distances

LOWEST_EXPONENT = -40.0
"""The logarithm of the faintest activity. Products of fainter ones would be subnormal floats, which are far slower."""


_CANNOT_OPERATE = "A map cannot be lesioned, clamped or edited by name. Give it other weights with with_grid."


class _Lesson(NamedTuple):
    stimulus: Float[Array, " features"]
    rate: Float[Array, ""]
    radius: Float[Array, ""]


class AbstractMap(AbstractInspectable):
    """A rectangle of units, or a line, each tuned to one vector. Units are numbered row by row, and called M1, M2, ….

    Only the first `size` rows and columns are present, so size can evolve within a fixed `shape`.
    A subclass gives its rule of learning, in `bubble` and `step`.
    """

    weights: eqx.AbstractVar[Float[Array, "features units"]]  # units last, where they fill vector registers
    size: eqx.AbstractVar[Int[Array, "2"]]
    shape: eqx.AbstractVar[tuple[int, int]]

    @abc.abstractmethod
    def bubble(self, stimulus: Float[ArrayLike, " features"], radius: Float[ArrayLike, ""]) -> Float[Array, " units"]:
        """The activity, up to about 1, that the units are left with once they have competed."""

    @abc.abstractmethod
    def step(
        self, stimulus: Float[Array, " features"], rate: Float[ArrayLike, ""], radius: Float[ArrayLike, ""]
    ) -> Self:
        """The map after one stimulus."""

    def learn(self, stimuli: Float[ArrayLike, "steps features"], schedule: LearningSchedule) -> Self:
        """The map after these stimuli, one at a time and in order."""
        chex.assert_shape(stimuli, (len(schedule.rates), len(self.weights)))
        _require_finite(stimuli)

        def step(weights: Float[Array, "features units"], lesson: _Lesson) -> tuple[Array, None]:
            before = self._with_weights(weights)
            after = before.step(lesson.stimulus, lesson.rate, lesson.radius)
            return after.weights, None

        lessons = _Lesson(jnp.asarray(stimuli), schedule.rates, schedule.radii)
        weights, _ = lax.scan(step, self.weights, lessons)
        return self._with_weights(weights)

    @property
    def grid(self) -> Float[Array, "rows columns features"]:
        """The weights, laid out as the units are."""
        return self.weights.T.reshape(*self.shape, -1)

    def with_grid(self, grid: Real[ArrayLike, "rows columns features"]) -> Self:
        """The same map with other weights, which are laid out as in `grid`."""
        features = len(self.weights)
        chex.assert_shape(grid, (*self.shape, features))
        return self._with_weights(jnp.asarray(grid, float).reshape(-1, features).T)

    @property
    def cells(self) -> Float[np.ndarray, "2 units"]:
        """Each unit's row and column."""
        return np.indices(self.shape, np.float32).reshape(2, -1)

    @property
    def present(self) -> Bool[Array, " units"]:
        """Whether each unit lies within `size`."""
        rows, columns = self.cells
        return jnp.logical_and(rows < self.size[0], columns < self.size[1])

    def distances(self, stimulus: Float[ArrayLike, " features"]) -> Float[Array, " units"]:
        """How far the stimulus lies from each unit's weights. It is infinite for units that are absent."""
        squared = squared_distances(self.weights, stimulus)
        return jnp.sqrt(jnp.where(self.present, squared, jnp.inf))

    def activity(self, stimulus: Float[ArrayLike, " features"]) -> Float[Array, " units"]:
        """Each unit's dot product with the stimulus. On the unit sphere the winner has the highest."""
        return jnp.where(self.present, jnp.asarray(stimulus) @ self.weights, 0)

    def winner(self, stimulus: Float[ArrayLike, " features"]) -> Int[Array, ""]:
        """The nearest unit; of equals, the first."""
        _require_finite(stimulus)
        return first_smallest(self.distances(stimulus))

    def cell(self, unit: Int[ArrayLike, "*trials"]) -> Int[Array, "*trials 2"]:
        """A unit's row and column."""
        return jnp.stack(jnp.divmod(unit, self.shape[1]), axis=-1)

    def place(self, unit: Int[ArrayLike, "*trials"]) -> Float[Array, "*trials 2"]:
        """Where the centre of a unit lies, as shares of the map's sides."""
        return (self.cell(unit) + 0.5) / self.size

    def __call__(self, stimulus: Float[ArrayLike, " features"]) -> Int[Array, "2"]:
        """The winner's row and column."""
        return self.cell(self.winner(stimulus))

    def usage(self, signalling: Float[ArrayLike, "*trials"]) -> Usage:
        """What `Costs` charges for, given the cost of one or more bubbles."""
        return Usage.of(self.size.prod(), [self.weights * self.present], signalling)

    def units(self) -> list[Unit]:
        inputs, own = self._names()
        present = [own[index] for index in np.flatnonzero(self.present)]
        return [Unit(name, INPUT) for name in inputs] + [Unit(name, OUTPUT) for name in present]

    def links(self) -> list[Link]:
        inputs, own = self._names()
        return links_of_matrix((self.weights * self.present).T, inputs, own)

    def _names(self) -> tuple[list[str], list[str]]:
        features, units = self.weights.shape
        return numbered("I", features), numbered("M", units)

    def _recording(self, stimulus: Float[Array, "steps inputs"]) -> Recording:
        """A unit's activity is 1 if it is the winner, and otherwise 0. The map learns nothing meanwhile."""
        inputs, own = self._names()
        wins = jax.nn.one_hot(jax.vmap(self.winner)(stimulus), len(own))
        return Recording((*inputs, *own), jnp.concatenate([stimulus, wins], axis=1))

    def _without(self, names: Collection[str]) -> Self:
        if names:
            raise InputError(_CANNOT_OPERATE)
        return self

    def _with(self, units: Sequence[Unit], links: Sequence[Link]) -> Self:
        raise InputError(_CANNOT_OPERATE)

    def _first_activity(self, unit: Unit) -> float:
        return 0.0

    def _with_weights(self, weights: Float[Array, "features units"]) -> Self:
        changed: Self = eqx.tree_at(lambda map_: map_.weights, self, weights)
        return changed


def checked_shape(shape: Sequence[int]) -> tuple[int, int]:
    if len(shape) != 2 or min(shape) < 1:
        raise ValueError(f"A map's shape is its rows and columns, such as (10, 10) or (1, 50), not {shape}.")
    rows, columns = shape
    return rows, columns


def size_within(shape: tuple[int, int], size: Int[ArrayLike, "2"] | Sequence[int] | None) -> Int[Array, "2"]:
    """The rows and columns that are present: at least one, and at most all, which is the default."""
    wanted = shape if size is None else size
    return jnp.clip(jnp.asarray(wanted, int), 1, jnp.asarray(shape))


def gaussian_exponent(
    squared_offsets: Real[Array | np.ndarray, "*shape"], radius: Float[ArrayLike, ""]
) -> Float[Array, "*shape"]:
    """−d² / 2 radius², which a radius of zero does not make NaN."""
    exponent: Array = squared_offsets * (-0.5 / jnp.maximum(jnp.square(radius), TINY))
    return exponent


def _require_finite(stimuli: Float[ArrayLike, "*steps features"]) -> None:
    """Compiled code cannot refuse anything. There, a spoilt map's measures and its usage are NaN instead."""
    if not is_concrete(stimuli):
        return
    is_finite = np.isfinite(np.asarray(stimuli)).all(-1)
    bad_rows = np.flatnonzero(~is_finite)
    if bad_rows.size > 0:
        raise InputError(
            f"A map takes only finite stimuli, but row {bad_rows[0]} holds NaN or infinity ({len(bad_rows):,} in all). "
            "Leave such rows out, or fill their gaps."
        )
