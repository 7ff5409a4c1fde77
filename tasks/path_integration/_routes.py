"""Leading an ant along a route, and seeing which way it then takes to be home."""

from pathlib import Path
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
import pandas as pd
from jaxtyping import Array, Float, PRNGKeyArray

from evojax_sensory import InputError
from evojax_sensory.networks import Circuit, CircuitState

from ._arena import Ant, Journey, compass_and_speed, walk
from ._route_files import read_tracks

_LONGEST_STEPS, _SHORTEST_HOME = 2**16, 0.05


class Route(NamedTuple):
    """Padded in front to a power of two, so that few lengths are compiled."""

    strides: Float[np.ndarray, "steps 2"]
    begun: Float[np.ndarray, " steps"]


def as_route(points: Float[np.ndarray, "points 2"], stride: float) -> Route:
    """Steps of equal length along a path that is at the arena's scale."""
    walked = np.r_[0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()]
    stops = np.linspace(0, walked[-1], 1 + max(1, round(walked[-1] / stride)))
    strides = np.diff([np.interp(stops, walked, axis) for axis in points.T]).T
    spare = max(64, 2 ** (len(strides) - 1).bit_length()) - len(strides)
    return Route(np.pad(strides, ((spare, 0), (0, 0))), np.pad(np.ones(len(strides)), (spare, 0)))


def read_routes(path: Path, stride: float) -> list[Route]:
    """Each is scaled so that its furthest point is 1 from its first, which is taken as the nest."""
    return [_scaled(rows, f"{path}, from line {rows.index.min()}", stride) for rows in read_tracks(path)]


def _scaled(rows: pd.DataFrame, where: str, stride: float) -> Route:
    if len(rows) < 2:
        raise InputError(f"{where}: the route has only one point. Check the spelling of its name, or delete it.")
    places = rows.to_numpy(float)
    points = places - places[0]
    distances = np.linalg.norm(points, axis=1)
    if distances[-1] <= _SHORTEST_HOME * distances.max():
        raise InputError(f"{where}: the route ends where it began, so there is no direction home. Cut it short.")
    if np.linalg.norm(np.diff(points, axis=0), axis=1).sum() > _LONGEST_STEPS * stride * distances.max():
        raise InputError(f"{where}: the route takes more than {_LONGEST_STEPS:,} steps. Cut it short.")
    return as_route(points / distances.max(), stride)


def homing_error(task: Any, circuit: Circuit, route: Route, key: PRNGKeyArray) -> Float[Array, ""]:
    """Degrees to the left of the true direction home, at which the centre of the ant's search lies.

    While it is led, a beacon is always straight ahead.
    """
    strides, (lead_key, walk_key) = jnp.asarray(route.strides), jr.split(key)
    headings = jnp.arctan2(strides[:, 1], strides[:, 0])
    speeds = jnp.linalg.norm(strides, axis=1) / task.top_speed

    def led(state: CircuitState, now: tuple[Array, Array, Array, Array]) -> tuple[CircuitState, None]:
        begun, heading, speed, noise = now
        after, _ = circuit.step(state, jnp.stack([0.5, 0.5, *compass_and_speed(task, heading, speed, noise)]))
        return jax.tree.map(lambda new, old: jnp.where(begun, new, old), after, state), None

    noise = task.noise * jr.normal(lead_key, (3 * len(strides),)).reshape(-1, 3)
    state, _ = jax.lax.scan(led, circuit.start(), (jnp.asarray(route.begun), headings, speeds, noise))
    (x, y), zero = strides.sum(0), jnp.zeros(())
    released = Ant(x, y, headings[-1], *[zero] * 5)
    alone = Journey(jnp.zeros((0, 2)), zero, zero, zero, zero, walk_key)
    ants = walk(task, circuit, alone, trace=True, start=(released, state)).body
    east, north = _busiest(jnp.stack([ants.x - x, ants.y - y])[:, task.steps // 4 :])
    return jnp.degrees(jnp.arctan2(y * east - x * north, -x * east - y * north))


def _busiest(places: Float[Array, "2 steps"]) -> Float[Array, " 2"]:
    """By mean shift with a shrinking reach. The plain mean of a few wide loops would lie off their crossing."""
    centre = places.mean(1)
    for reach in np.geomspace(0.4, 0.05, 8):
        centre = places @ jax.nn.softmax(-0.5 * jnp.square((places - centre[:, None]) / reach).sum(0))
    return centre
