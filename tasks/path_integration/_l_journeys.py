"""Homing errors after journeys with one turn, in ants and in a network that leaks."""

import functools
from typing import Any, NamedTuple

import equinox as eqx
import jax
import jax.random as jr
import numpy as np
from jaxtyping import Float

from ._published import published_network
from ._routes import as_route, homing_error

TURNS = np.linspace(15, 165, 11)
LEGS_M, METRES_PER_UNIT = (10.0, 5.0), 10.0
LENGTH_CONSTANTS_M = np.r_[np.geomspace(8, 40, 33), 1e4]
_STRIDE = 0.01


def mueller_wehner(turn: float, step_m: float = 0.01) -> float:
    """The direction of the release point, from the first leg, by their 1988 fit to ants' errors. It is no raw data."""
    direction, distance = 0.0, LEGS_M[0]
    for _ in range(round(LEGS_M[1] / step_m)):
        off = turn - direction
        direction += step_m * 4.009e-5 * (180 + off) * (180 - off) * off / distance
        distance += step_m * (1 - abs(off) / 90)
    return direction


def true_direction(turns: Float[np.ndarray, " turns"]) -> Float[np.ndarray, " turns"]:
    return np.asarray(np.angle(LEGS_M[0] + LEGS_M[1] * np.exp(1j * np.radians(turns)), deg=True))


class Fit(NamedTuple):
    """Directions by leak, replicate and turn. The leak is chosen on some journeys, and scored on others."""

    choosing: Float[np.ndarray, "leaks replicates turns"]
    scoring: Float[np.ndarray, "leaks replicates turns"]
    ants: Float[np.ndarray, " turns"]

    def misses(self, directions: Float[np.ndarray, "leaks replicates turns"], some: Any) -> Float[np.ndarray, " leaks"]:
        """Degrees RMS, for the mean over some replicates, since the ants' directions are means too."""
        return np.asarray(np.sqrt(np.square(directions[:, np.asarray(some, int)].mean(1) - self.ants).mean(-1)))

    def best(self, some: Any) -> int:
        return int(self.misses(self.choosing, some).argmin())


def fit_leak(task: Any, replicates: int, seed: int) -> Fit:
    """Each replicate has its own noise and headings."""
    leaks = LENGTH_CONSTANTS_M / METRES_PER_UNIT / _STRIDE
    networks = _stacked([published_network(leak, compensated=False, gain=0.15, speed_bias=-1.0) for leak in leaks])
    headings = np.random.default_rng(seed).uniform(0, 2 * np.pi, (2 * replicates, len(TURNS)))
    routes = _stacked([_route(turn, heading) for row in headings for turn, heading in zip(TURNS, row, strict=True)])
    errors = np.asarray(_errors(task, networks, routes, jr.split(jr.key(seed), headings.size)), float)
    directions = true_direction(TURNS) + errors.reshape(len(leaks), 2, replicates, -1)
    return Fit(directions[:, 0], directions[:, 1], np.array(list(map(mueller_wehner, TURNS))))


def _route(turn: float, heading: float) -> Any:
    corners = np.cumsum([0, *(np.array(LEGS_M) * np.exp(1j * (heading + np.radians([0, turn]))))]) / METRES_PER_UNIT
    return as_route(np.c_[corners.real, corners.imag], _STRIDE)


def _stacked(trees: list[Any]) -> Any:
    return jax.tree.map(lambda *arrays: np.stack(arrays), *trees)


@eqx.filter_jit
def _errors(task: Any, networks: Any, routes: Any, keys: Any) -> Any:
    return jax.lax.map(
        lambda one: jax.vmap(functools.partial(homing_error, task, one.circuit()))(routes, keys), networks
    )
