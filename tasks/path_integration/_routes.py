"""Leading an ant along a route, and seeing which way it then takes to be home."""

from pathlib import Path
from typing import NamedTuple

import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
import pandas as pd
from jaxtyping import Array, Float, PRNGKeyArray, Real

from evojax_sensory import InputError, NamedStimuli
from evojax_sensory.networks import Circuit, CircuitState

from ._arena import Ant, Arena, Journey, compass_and_speed, walk
from ._route_files import read_tracks

_FEWEST_STEPS = 64  # to which a route is padded
_MOST_STEPS = 2**16
_SHORTEST_WAY_HOME = 0.05  # as a share of a route's furthest distance from its start
_STRAIGHT_AHEAD = 0.5  # what each eye reads of such a beacon
_REACHES = np.geomspace(0.4, 0.05, 8)  # of the steps of mean shift


class Route(NamedTuple):
    """Strides that are padded in front to a power of two, so that few lengths are compiled."""

    strides: Float[np.ndarray | Array, "steps 2"]
    begun: Float[np.ndarray | Array, " steps"]  # 0 for padding, and then 1


def as_route(points: Real[np.ndarray, "points 2"], stride: float) -> Route:
    """Steps of equal length along a path that is at the arena's scale."""
    walked = np.append(0, _leg_lengths(points).cumsum())
    steps = max(1, round(walked[-1] / stride))
    stops = np.linspace(0, walked[-1], steps + 1)
    strides = np.diff([np.interp(stops, walked, coordinates) for coordinates in points.T]).T

    next_power_of_two = 2 ** (steps - 1).bit_length()
    padding = max(_FEWEST_STEPS, next_power_of_two) - steps
    return Route(strides=np.pad(strides, ((padding, 0), (0, 0))), begun=np.pad(np.ones(steps), (padding, 0)))


def read_routes(path: Path, stride: float) -> list[Route]:
    """Each is scaled so that its furthest point is 1 from its first, which is taken as the nest."""
    return NamedStimuli((name, _scaled_route(path, track, stride)) for name, track in read_tracks(path))


def _scaled_route(path: Path, track: pd.DataFrame, stride: float) -> Route:
    where = f"{path}, from line {track.index.min()}"
    if len(track) < 2:
        raise InputError(f"{where}: the route has only one point. Check the spelling of its name, or delete it.")
    places = track.to_numpy(float)
    points = places - places[0]
    distances = np.linalg.norm(points, axis=1)
    furthest = distances.max()
    if distances[-1] <= _SHORTEST_WAY_HOME * furthest:
        raise InputError(f"{where}: the route ends where it began, so there is no direction home. Cut it short.")
    if _leg_lengths(points).sum() > _MOST_STEPS * stride * furthest:
        raise InputError(f"{where}: the route takes more than {_MOST_STEPS:,} steps. Cut it short.")
    return as_route(points / furthest, stride)


def _leg_lengths(points: Real[np.ndarray, "points 2"]) -> Float[np.ndarray, " points-1"]:
    return np.asarray(np.linalg.norm(np.diff(points, axis=0), axis=1))


def homing_error(arena: Arena, circuit: Circuit, route: Route, key: PRNGKeyArray) -> Float[Array, ""]:
    """Degrees to the left of the true direction home, at which the centre of the ant's search lies."""
    lead_key, walk_key = jr.split(key)
    released, state = _lead(arena, circuit, route, lead_key)

    zero = jnp.zeros(())
    no_beacons = Journey(jnp.zeros((0, 2)), used=zero, heading=zero, frequency=zero, phase=zero, key=walk_key)
    ants, _ = walk(arena, circuit, no_beacons, trace=True, ant=released, state=state)
    from_release = jnp.stack([ants.x - released.x, ants.y - released.y])
    search = from_release[:, arena.steps // 4 :]  # the first quarter is left for the way there
    east, north = _busiest(search)

    leftward = released.y * east - released.x * north
    homeward = -released.x * east - released.y * north
    return jnp.degrees(jnp.arctan2(leftward, homeward))


def _lead(arena: Arena, circuit: Circuit, route: Route, key: PRNGKeyArray) -> tuple[Ant, CircuitState]:
    """The ant and its circuit's state at the end of the route. On the way, a beacon is always straight ahead."""
    strides = jnp.asarray(route.strides)
    headings = jnp.arctan2(strides[:, 1], strides[:, 0])
    speeds = jnp.linalg.norm(strides, axis=1) / arena.top_speed
    noises = arena.noise * jr.normal(key, (3 * len(strides),)).reshape(-1, 3)

    def step(before: CircuitState, now: tuple[Array, Array, Array, Array]) -> tuple[CircuitState, None]:
        has_begun, heading, speed, noise = now
        senses = jnp.stack([_STRAIGHT_AHEAD, _STRAIGHT_AHEAD, *compass_and_speed(arena, heading, speed, noise)])
        after, _ = circuit.step(before, senses)
        return jax.tree.map(lambda new, old: jnp.where(has_begun, new, old), after, before), None

    state, _ = jax.lax.scan(step, circuit.start(), (jnp.asarray(route.begun), headings, speeds, noises))
    x, y = strides.sum(axis=0)
    return Ant.at_rest(x, y, heading=headings[-1]), state


def _busiest(places: Float[Array, "2 steps"]) -> Float[Array, "2"]:
    """Where a search is densest, by mean shift. The plain mean of a few wide loops would lie off their crossing."""
    centre = places.mean(axis=1)
    for reach in _REACHES:
        squared_distances = jnp.square((places - centre[:, None]) / reach).sum(axis=0)
        centre = places @ jax.nn.softmax(-0.5 * squared_distances)
    return centre
