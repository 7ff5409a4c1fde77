"""Homing errors after journeys with one turn, in ants and in a network that leaks. Angles are in degrees."""

import functools
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import equinox as eqx
import jax
import jax.random as jr
import numpy as np
from jaxtyping import Array, Float, Key, Real

from evojax_sensory.networks import ModCTRNN

from ._arena import Arena
from ._published import published_network
from ._routes import Route, as_route, homing_error

TURNS = np.linspace(15, 165, 11)
LENGTH_CONSTANTS_M = np.append(np.geomspace(8, 40, 33), 1e4)  # of the leaks that are tried
NO_LEAK = -1  # the last of them

_FIRST_LEG_M = 10.0
_SECOND_LEG_M = 5.0
_METRES_PER_UNIT = 10.0  # of the arena
_STRIDE = 0.01  # of the arena's unit
_MUELLER_WEHNER_K = 4.009e-5  # per square degree

_Tree = TypeVar("_Tree")
_Directions = Float[np.ndarray, "leaks replicates turns"]
_Replicates = Real[np.ndarray, " some"]  # numbers of replicates, which a bootstrap gives as floats


def mueller_wehner(turn: float, step_m: float = 0.01) -> float:
    """The direction of the release point from the nest, relative to the first leg, as ants take it to be.

    This is Müller and Wehner's 1988 fit to the ants' errors, and not their data. A step at δ from the running
    direction φ, at the running distance l, adds k(180 + δ)(180 − δ)δ / l to φ, and 1 − |δ|/90 to l.
    """
    direction = 0.0
    distance = _FIRST_LEG_M
    for _ in range(round(_SECOND_LEG_M / step_m)):
        delta = turn - direction
        direction += step_m * _MUELLER_WEHNER_K * (180 + delta) * (180 - delta) * delta / distance
        distance += step_m * (1 - abs(delta) / 90)
    return direction


def true_direction(turns: Real[np.ndarray, " turns"]) -> Float[np.ndarray, " turns"]:
    """The direction of the release point from the nest, relative to the first leg."""
    release_points = _FIRST_LEG_M + _SECOND_LEG_M * np.exp(1j * np.radians(turns))
    return np.asarray(np.angle(release_points, deg=True))


class LeakFit(NamedTuple):
    """The directions that leaky networks take. The best leak is chosen on some journeys, and scored on others."""

    choosing: _Directions
    scoring: _Directions
    ants: Float[np.ndarray, " turns"]

    @property
    def replicates(self) -> _Replicates:
        return np.arange(self.scoring.shape[1])

    def best_leak(self, replicates: _Replicates) -> int:
        return int(self._misses(self.choosing, replicates).argmin())

    def misses(self, replicates: _Replicates) -> Float[np.ndarray, " leaks"]:
        """The root mean square difference from the ants' directions, with each leak."""
        return self._misses(self.scoring, replicates)

    def _misses(self, directions: _Directions, replicates: _Replicates) -> Float[np.ndarray, " leaks"]:
        means = directions[:, replicates.astype(int)].mean(axis=1)  # since the ants' directions are means too
        return np.asarray(np.sqrt(np.square(means - self.ants).mean(axis=-1)))


def fit_leak(arena: Arena, replicates: int, seed: int) -> LeakFit:
    """Each replicate walks every turn twice, with its own noise and headings: once to choose, and once to score."""
    leaks = LENGTH_CONSTANTS_M / _METRES_PER_UNIT / _STRIDE  # in steps
    networks = [published_network(leak, compensated=False, gain=0.15, speed_bias=-1.0) for leak in leaks]

    turns = np.tile(TURNS, 2 * replicates)
    headings = np.random.default_rng(seed).uniform(0, 2 * np.pi, len(turns))
    routes = [_l_shaped_route(turn, heading) for turn, heading in zip(turns, headings, strict=True)]

    errors = _homing_errors(arena, _stacked(networks), _stacked(routes), jr.split(jr.key(seed), len(routes)))
    directions = true_direction(TURNS) + np.asarray(errors, float).reshape(len(leaks), 2, replicates, len(TURNS))
    choosing, scoring = directions.swapaxes(0, 1)
    return LeakFit(choosing, scoring, ants=np.array([mueller_wehner(turn) for turn in TURNS]))


def _l_shaped_route(turn: float, heading_radians: float) -> Route:
    first_leg = _FIRST_LEG_M * np.exp(1j * heading_radians)
    second_leg = _SECOND_LEG_M * np.exp(1j * (heading_radians + np.radians(turn)))
    corners = np.cumsum([0, first_leg, second_leg]) / _METRES_PER_UNIT
    return as_route(np.column_stack([corners.real, corners.imag]), _STRIDE)


def _stacked(trees: Sequence[_Tree]) -> _Tree:
    stacked: _Tree = jax.tree.map(lambda *arrays: np.stack(arrays), *trees)
    return stacked


@eqx.filter_jit
def _homing_errors(
    arena: Arena, networks: ModCTRNN, routes: Route, keys: Key[Array, " routes"]
) -> Float[Array, "networks routes"]:
    def on_every_route(network: ModCTRNN) -> Float[Array, " routes"]:
        return jax.vmap(functools.partial(homing_error, arena, network.circuit()))(routes, keys)

    errors: Array = jax.lax.map(on_every_route, networks)
    return errors
