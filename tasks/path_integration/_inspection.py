"""Watching a network on fresh journeys: its routes and its search."""

from collections.abc import Sequence
from typing import NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
from jaxtyping import Array, Bool, Float, PRNGKeyArray

from evojax_sensory.networks import AbstractContinuous, clamp

from ._arena import Ant, draw_journeys, walk
from ._task import PathIntegration

JOURNEYS = 48  # on which a network is usually watched
_ARRIVED = 0.1  # the distance from the nest at which its search begins


class Watched(NamedTuple):
    """The record of some journeys."""

    beacons: Float[np.ndarray, "journeys beacons 2"]
    used: Float[np.ndarray, " journeys"]  # how many of them
    ants: Ant  # each field by journey and step
    states: Float[np.ndarray, "journeys steps states"]  # the links' weights, and then the neurons' potentials

    @property
    def places(self) -> Float[np.ndarray, "journeys steps 2"]:
        return np.stack([self.ants.x, self.ants.y], axis=-1)

    @property
    def homeward(self) -> Bool[np.ndarray, "journeys steps"]:
        """Whether the ant has reached its last beacon."""
        return np.asarray(self.ants.reached == self.used[:, None])

    @property
    def searching(self) -> Bool[np.ndarray, "journeys steps"]:
        """Whether the ant has yet come near the nest on its way home."""
        is_near = np.linalg.norm(self.places, axis=-1) < _ARRIVED
        return np.asarray(np.logical_or.accumulate(self.homeward & is_near, axis=1))

    @property
    def searched_places(self) -> Float[np.ndarray, "points 2"]:
        return np.asarray(self.places[self.searching])

    def homed(self, radius: float) -> Bool[np.ndarray, " journeys"]:
        """Whether the ant came this near to the nest in the time that it had."""
        return np.asarray(self.homeward[:, -1] & (self.ants.nearest[:, -1] < radius**2))

    def straightness(self) -> Float[np.ndarray, " journeys"]:
        """The distance from the last beacon to near the nest, over the way walked. 0 if it never gets there."""
        turning_steps = self.homeward.argmax(axis=1)
        turning_places = self.places[np.arange(len(turning_steps)), turning_steps]
        needed = np.linalg.norm(turning_places, axis=-1) - _ARRIVED

        strides = np.linalg.norm(np.diff(self.places, axis=1), axis=-1)
        is_returning = self.homeward & ~self.searching
        walked = np.where(is_returning[:, :-1], strides, 0).sum(axis=1)
        return np.where(self.searching[:, -1], needed / np.maximum(walked, 1e-9), 0)

    def search_densities(self, rings: Float[np.ndarray, " edges"]) -> Float[np.ndarray, " edges-1"]:
        """The share of the search that is spent in each ring about the nest, over the ring's area."""
        distances = np.linalg.norm(self.searched_places, axis=-1)
        counts, _ = np.histogram(distances, rings)
        areas = np.diff(np.pi * rings**2)
        return np.asarray(counts / max(1, len(distances)) / areas)


def state_names(network: AbstractContinuous) -> tuple[str, ...]:
    """The names of `Watched.states`."""
    return *network.plan.link_names, *network.plan.neurons


def with_states_clamped(network: AbstractContinuous, states: Sequence[int]) -> AbstractContinuous:
    """The network in which these of `Watched.states` stay as they begin."""
    names = [state_names(network)[state] for state in states]
    # A link that is absent has a state too, but nothing depends on it.
    present = {*network.plan.neurons, *(link.name for link in network.links())}
    return clamp(network, {name: None for name in names if name in present})


def watch(task: PathIntegration, network: AbstractContinuous, journeys: int = JOURNEYS, seed: int = 0) -> Watched:
    """Send a network on fresh journeys."""
    return Watched(*jax.device_get(_watch(task, network, journeys, jr.key(seed))))


@eqx.filter_jit
def _watch(
    task: PathIntegration, network: AbstractContinuous, count: int, key: PRNGKeyArray
) -> tuple[Array, Array, Ant, Array]:
    """The fields of `Watched`."""
    circuit = network.circuit()
    journeys = draw_journeys(count, task.beacons, key)
    ants, brains = jax.vmap(lambda journey: walk(task.arena, circuit, journey, trace=True))(journeys)
    states = jnp.concatenate([brains.weights, brains.potentials], axis=-1)
    return journeys.beacons, journeys.used, ants, states
