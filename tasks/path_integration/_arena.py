"""The salt pan: journeys, and what an ant senses and does on one. The nest is at the origin."""

import functools
from typing import NamedTuple

import jax.numpy as jnp
import jax.random as jr
from jaxtyping import Array, Bool, Float, PRNGKeyArray

from evojax_sensory.networks import Circuit, CircuitState, Moment, closed_loop

SENSORS = "B_L", "B_R", "C_L", "C_R", "S"  # two for the beacon, two for the compass, and one for speed
MOTORS = "R_L", "R_R", "F"  # to turn left, to turn right, and to go forward
_LEFT, _RIGHT, _FORWARD = range(len(MOTORS))

NEAREST_BEACON = 0.75  # from the nest
FURTHEST_BEACON = 1.25

# The ground slows the ant by a factor that rises and falls, so that a clock cannot serve as an odometer.
_SLOWEST_GROUND = 0.5
_SHORTEST_PERIOD = 40  # steps
_LONGEST_PERIOD = 200

_FAR = 100.0  # a squared distance that any real approach beats
_TINY = 1e-12

_Setting = float | Float[Array, ""]  # which is traced inside compiled code


class Arena(NamedTuple):
    """The rules of a walk. Each is the task's setting of the same name."""

    compass: _Setting
    noise: _Setting
    top_speed: _Setting
    top_turn: _Setting
    beacon_radius: _Setting
    homing_time: _Setting
    steps: int


class Journey(NamedTuple):
    beacons: Float[Array, "beacons 2"]
    used: Float[Array, ""]  # how many of them
    heading: Float[Array, ""]  # in which the ant leaves the nest
    frequency: Float[Array, ""]  # of the ground's rise and fall, in radians a step
    phase: Float[Array, ""]
    key: PRNGKeyArray  # for the noise on sensors and motors


class Ant(NamedTuple):
    """Where the ant is, and the running account of its journey."""

    x: Float[Array, ""]
    y: Float[Array, ""]
    heading: Float[Array, ""]
    speed: Float[Array, ""]  # as a share of the top speed
    reached: Float[Array, ""]  # beacons
    outward: Float[Array, ""]  # steps on the way out
    nearest: Float[Array, ""]  # the square of its closest approach to its present goal
    walked: Float[Array, ""]  # on the way out

    @classmethod
    def at_rest(cls, x: Float[Array, ""], y: Float[Array, ""], heading: Float[Array, ""]) -> "Ant":
        zero = jnp.zeros(())
        return cls(x, y, heading, speed=zero, reached=zero, outward=zero, nearest=zero + _FAR, walked=zero)


class _Goal(NamedTuple):
    """The beacon that is lit, or else the nest, as it lies from the ant."""

    is_lit: Bool[Array, ""]
    ahead: Float[Array, ""]
    left: Float[Array, ""]


class _Noise(NamedTuple):
    """One step's noise on each sensor and motor."""

    left_eye: Float[Array, ""]
    right_eye: Float[Array, ""]
    compass_and_speed: Float[Array, "3"]
    left_turn: Float[Array, ""]
    right_turn: Float[Array, ""]
    forward: Float[Array, ""]


def draw_journeys(count: int, most_beacons: int, key: PRNGKeyArray) -> Journey:
    """Journeys on a first axis. Their numbers of beacons count down from the most to one, again and again."""
    uniform_key, noise_key = jr.split(key)
    uniforms = jr.uniform(uniform_key, ((3 + 2 * most_beacons) * count,)).reshape(-1, count)
    heading_draws, period_draws, phase_draws = uniforms[:3]
    angle_draws, distance_draws = uniforms[3:].reshape(2, most_beacons, -1).swapaxes(1, 2)

    angles = 2 * jnp.pi * angle_draws
    distances = NEAREST_BEACON + (FURTHEST_BEACON - NEAREST_BEACON) * distance_draws
    periods = _SHORTEST_PERIOD + (_LONGEST_PERIOD - _SHORTEST_PERIOD) * period_draws
    return Journey(
        beacons=distances[..., None] * jnp.stack([jnp.cos(angles), jnp.sin(angles)], axis=-1),
        used=1.0 + (most_beacons - 1 - jnp.arange(count)) % most_beacons,
        heading=2 * jnp.pi * heading_draws,
        frequency=2 * jnp.pi / periods,
        phase=2 * jnp.pi * phase_draws,
        key=jr.split(noise_key, count),
    )


def walk(
    arena: Arena,
    circuit: Circuit,
    journey: Journey,
    *,
    trace: bool = False,
    ant: Ant | None = None,
    state: CircuitState | None = None,
) -> tuple[Ant, CircuitState]:
    """The ant and its circuit's state after a journey or, with `trace`, after each step of it.

    It starts at the nest with a fresh circuit, unless an `ant` and a `state` are given.
    """
    if ant is None:
        ant = Ant.at_rest(x=jnp.zeros(()), y=jnp.zeros(()), heading=journey.heading)
    return closed_loop(
        circuit,
        ant,
        sense=functools.partial(_sense, arena, journey),
        move=functools.partial(_move, arena, journey),
        steps=arena.steps,
        noises=len(SENSORS) + len(MOTORS),
        key=journey.key,
        trace=trace,
        state=state,
    )


def _sense(arena: Arena, journey: Journey, ant: Ant, now: Moment) -> Float[Array, "5"]:
    """A lit beacon excites the eye on its side more than the other. With none lit, both read exactly zero."""
    goal = _goal(journey, ant)
    noise = _noise(arena, now)
    leftness = 0.5 * goal.left / jnp.sqrt(goal.ahead**2 + goal.left**2 + _TINY)
    light = goal.is_lit.astype(float)
    left_eye = light * (0.5 + leftness + noise.left_eye)
    right_eye = light * (0.5 - leftness + noise.right_eye)
    return jnp.stack([left_eye, right_eye, *compass_and_speed(arena, ant.heading, ant.speed, noise.compass_and_speed)])


def compass_and_speed(
    arena: Arena, heading: Float[Array, ""], speed: Float[Array, ""], noise: Float[Array, "3"]
) -> list[Float[Array, ""]]:
    """The sensors C_L, C_R and S."""
    cosine = arena.compass * jnp.cos(heading) + noise[0]
    sine = arena.compass * jnp.sin(heading) + noise[1]
    return [cosine, sine, speed + noise[2]]


def _move(arena: Arena, journey: Journey, ant: Ant, motors: Float[Array, "3"], now: Moment) -> Ant:
    """The ant strides along its heading. Its motors then set the heading and the speed of the next stride."""
    goal = _goal(journey, ant)
    noise = _noise(arena, now)
    stride = arena.top_speed * ant.speed

    # The closest approach is taken anywhere along the stride, so that the ant cannot step over its goal.
    beyond_stride = goal.ahead - jnp.clip(goal.ahead, 0, stride)
    squared_approach = jnp.square(beyond_stride) + goal.left**2
    arrives = goal.is_lit & (squared_approach < arena.beacon_radius**2)
    has_time_left = now.step < (1 + arena.homing_time) * ant.outward
    nearest = jnp.where(goal.is_lit | has_time_left, jnp.minimum(ant.nearest, squared_approach), ant.nearest)

    turn = motors[_LEFT] + noise.left_turn - motors[_RIGHT] - noise.right_turn
    effort = jnp.clip(motors[_FORWARD] + noise.forward, 0, 1)
    wave = 1 + jnp.sin(journey.frequency * now.step + journey.phase)
    ground = _SLOWEST_GROUND + (1 - _SLOWEST_GROUND) * wave / 2
    outward_steps = goal.is_lit.astype(float)
    return Ant(
        x=ant.x + stride * jnp.cos(ant.heading),
        y=ant.y + stride * jnp.sin(ant.heading),
        heading=ant.heading + arena.top_turn * turn,
        speed=ground * effort,
        reached=ant.reached + arrives.astype(float),
        outward=ant.outward + outward_steps,
        nearest=jnp.where(arrives, _FAR, nearest),  # a new goal starts a new account
        walked=ant.walked + outward_steps * stride,
    )


def _goal(journey: Journey, ant: Ant) -> _Goal:
    is_lit = ant.reached < journey.used
    east = -ant.x
    north = -ant.y
    # The lit beacon is picked by a weighted sum, since an index would need a gather for each ant at each step.
    for number, (beacon_x, beacon_y) in enumerate(journey.beacons):
        weight = (is_lit & (ant.reached == number)).astype(float)
        east += weight * beacon_x
        north += weight * beacon_y
    cosine = jnp.cos(ant.heading)
    sine = jnp.sin(ant.heading)
    return _Goal(is_lit, ahead=east * cosine + north * sine, left=north * cosine - east * sine)


def _noise(arena: Arena, now: Moment) -> _Noise:
    draws = arena.noise * now.noise
    return _Noise(draws[0], draws[1], draws[2:5], draws[5], draws[6], draws[7])
