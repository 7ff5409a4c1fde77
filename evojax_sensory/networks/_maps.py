"""What all maps that organise themselves within a lifetime share."""

import abc
import functools
import operator
from typing import NamedTuple, Self

import chex
import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, ArrayLike, Bool, Float, Int, PyTree

from ..costs import Usage
from ..errors import InputError

_UNROLLED_FEATURES = 96
TINY = 1e-20
FAINTEST = -40.0  # the logarithm of an activity whose products are still normal floats, which are far quicker


class LearningSchedule(NamedTuple):
    """The learning rate at each step, and the radius of the neighbourhood in units."""

    rates: Float[Array, " steps"]
    radii: Float[Array, " steps"]

    @classmethod
    def shrinking(
        cls,
        steps: int,
        rate: Float[ArrayLike, "2"] | tuple[float, float],
        radius: Float[ArrayLike, "2"] | tuple[float, float],
    ) -> "LearningSchedule":
        """Each goes from its first value to its last, by the same factor at every step."""
        for name, pair in {"rate": rate, "radius": radius}.items():
            if _is_known(pair) and not np.all(np.isfinite(pair) & np.greater(pair, 0)):
                raise InputError(f"A shrinking schedule's first and last {name} must be finite and above 0: {pair}.")
        progress = jnp.linspace(0, 1, steps)
        ends = jnp.log(jnp.asarray(rate, float)), jnp.log(jnp.asarray(radius, float))
        return cls(*(jnp.exp(first + progress * (last - first)) for first, last in ends))


def on_sphere(vectors: Float[ArrayLike, "*rows features"]) -> Float[Array, "*rows features"]:
    """Scaled to unit length."""
    return jnp.asarray(vectors) * lax.rsqrt(jnp.square(vectors).sum(-1, keepdims=True) + TINY)


def first_smallest(values: Float[Array, " units"]) -> Int[Array, ""]:
    """A quicker `argmin`, of values that are not negative: their bits order as integers, whose minimum vectorises."""
    bits = lax.stop_gradient(values).view(f"int{8 * values.dtype.itemsize}")

    def by_two_minima() -> Int[Array, ""]:
        return jnp.where(bits == bits.min(), np.arange(len(bits), dtype=np.int32), len(bits)).min()

    # For a GPU, XLA takes the two minima for a softmax, and spends many minutes looking for a way to tile it.
    place: Array = lax.platform_dependent(cpu=by_two_minima, default=lambda: lax.argmin(bits, 0, np.int32))
    return place


@jax.jit  # so that it is traced once for each shape
def squared_distances(
    weights: Float[Array, "features units"], vector: Float[ArrayLike, " features"]
) -> Float[Array, " units"]:
    """Written out feature by feature, the sum becomes one vectorised pass over the units."""
    vector = jnp.asarray(vector)
    chex.assert_shape(vector, weights.shape[:1])
    if len(vector) > _UNROLLED_FEATURES:
        return jnp.square(weights - vector[:, None]).sum(0)
    return functools.reduce(operator.add, (jnp.square(weights[i] - vector[i]) for i in range(len(vector))))


class AbstractMap(eqx.Module):
    """A rectangle of units, or a line, each tuned to one vector. Units are numbered row by row.

    Only the first `size` rows and columns are present, so size can evolve within a fixed `shape`.
    """

    weights: eqx.AbstractVar[Float[Array, "features units"]]  # units last, where they fill vector registers
    size: eqx.AbstractVar[Int[Array, "2"]]
    shape: eqx.AbstractVar[tuple[int, int]]

    @abc.abstractmethod
    def bubble(self, stimulus: Float[Array, " features"], radius: Float[ArrayLike, ""]) -> Float[Array, " units"]:
        """The activity, up to about 1, that the units are left with once they have competed."""

    @abc.abstractmethod
    def step(self, stimulus: Float[Array, " features"], rate: Float[Array, ""], radius: Float[Array, ""]) -> Self:
        """The map after one stimulus."""

    def learn(self, stimuli: Float[ArrayLike, "steps features"], schedule: LearningSchedule) -> Self:
        """The map after these stimuli, one at a time and in order."""
        chex.assert_shape(stimuli, (len(schedule.rates), len(self.weights)))
        _require_finite(stimuli)

        def step(weights: Array, now: tuple[Array, Array, Array]) -> tuple[Array, None]:
            return self._with(weights).step(*now).weights, None

        return self._with(lax.scan(step, self.weights, (jnp.asarray(stimuli), *schedule))[0])

    @property
    def grid(self) -> Float[Array, "rows columns features"]:
        """The weights, as the units lie."""
        return self.weights.T.reshape(*self.shape, -1)

    def with_grid(self, grid: Float[ArrayLike, "rows columns features"]) -> Self:
        chex.assert_shape(grid, (*self.shape, len(self.weights)))
        return self._with(jnp.asarray(grid, float).reshape(-1, len(self.weights)).T)

    @property
    def cells(self) -> Float[np.ndarray, "2 units"]:
        """Each unit's row and column."""
        return np.indices(self.shape, np.float32).reshape(2, -1)

    @property
    def present(self) -> Bool[Array, " units"]:
        return jnp.logical_and(self.cells[0] < self.size[0], self.cells[1] < self.size[1])

    def distances(self, stimulus: Float[ArrayLike, " features"]) -> Float[Array, " units"]:
        """From each unit's weights; infinite for units that are absent."""
        return jnp.sqrt(jnp.where(self.present, squared_distances(self.weights, stimulus), jnp.inf))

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
        """The same, as shares of the map's sides."""
        return (self.cell(unit) + 0.5) / self.size

    def __call__(self, stimulus: Float[ArrayLike, " features"]) -> Int[Array, "2"]:
        """The winner's row and column."""
        return self.cell(self.winner(stimulus))

    def usage(self, signalling: Float[ArrayLike, "*trials"]) -> Usage:
        """What `Costs` charges for, given the cost of one or more bubbles."""
        return Usage.of(self.size.prod(), [self.weights * self.present], signalling)

    def _with(self, weights: Float[Array, "features units"]) -> Self:
        return eqx.tree_at(lambda own: own.weights, self, weights)  # type: ignore[no-any-return]


def _is_known(values: PyTree) -> bool:
    return not any(isinstance(leaf, jax.core.Tracer) for leaf in jax.tree.leaves(values))


def _require_finite(stimuli: Float[ArrayLike, "*steps features"]) -> None:
    """Compiled code cannot refuse. There a spoilt map's measures and its usage are NaN instead."""
    if not _is_known(stimuli):
        return
    spoilt = np.flatnonzero(~np.isfinite(np.asarray(stimuli)).all(-1))
    if len(spoilt):
        raise InputError(
            f"A map takes only finite stimuli, but row {spoilt[0]} holds NaN or infinity ({len(spoilt):,} in all). "
            "Leave such rows out, or fill their gaps."
        )


def size_within(shape: tuple[int, int], size: Int[ArrayLike, "2"] | tuple[int, int] | None) -> Int[Array, "2"]:
    if len(shape) != 2 or min(shape) < 1:
        raise ValueError(f"A map's shape is its rows and columns, such as (10, 10) or (1, 50), not {shape}.")
    return jnp.clip(jnp.asarray(shape if size is None else size, int), 1, jnp.asarray(shape))


def normalised(weights: Float[Array, "features units"]) -> Float[Array, "features units"]:
    return weights * lax.rsqrt(squared_distances(weights, jnp.zeros(len(weights))) + TINY)
