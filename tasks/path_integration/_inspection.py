"""Watching a network on fresh journeys: its routes, its search, and the states that hold its home vector."""

import itertools
from typing import Any, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
from jaxtyping import Bool, Float

from ._arena import Ant, Journey, draw_journeys, walk

RINGS = np.linspace(0, 0.2, 5)
_ARRIVED = 0.1


class Watched(NamedTuple):
    journeys: Journey
    ants: Ant  # by journey and step
    states: Float[np.ndarray, "journeys steps states"]  # the weights, then the potentials

    @property
    def places(self) -> Float[np.ndarray, "journeys steps 2"]:
        return np.stack([self.ants.x, self.ants.y], axis=-1)

    @property
    def homeward(self) -> Bool[np.ndarray, "journeys steps"]:
        return np.asarray(self.ants.reached == self.journeys.used[:, None])

    @property
    def searching(self) -> Bool[np.ndarray, "journeys steps"]:
        """From when the ant first comes near the nest on its way home."""
        return np.asarray(np.cumsum(self.homeward & (np.linalg.norm(self.places, axis=-1) < _ARRIVED), axis=1) > 0)

    def homed(self, radius: float) -> Bool[np.ndarray, " journeys"]:
        return np.asarray(self.homeward[:, -1] & (self.ants.nearest[:, -1] < radius**2))

    def straightness(self) -> Float[np.ndarray, " journeys"]:
        """The distance from the last beacon to near the nest, over the way walked. 0 if it never gets there."""
        first = self.homeward.argmax(1)
        needed = np.linalg.norm(self.places[np.arange(len(first)), first], axis=-1) - _ARRIVED
        strides = np.linalg.norm(np.diff(self.places, axis=1), axis=-1)
        walked = (strides * (self.homeward & ~self.searching)[:, :-1]).sum(1)
        return np.where(self.searching[:, -1], needed / np.maximum(walked, 1e-9), 0)

    def ring_densities(self) -> Float[np.ndarray, " rings"]:
        """The share of the search that is spent in each ring about the nest, over its area."""
        distances = np.linalg.norm(self.places[self.searching], axis=-1)
        return np.asarray(np.histogram(distances, RINGS)[0] / max(1, len(distances)) / np.diff(np.pi * RINGS**2))

    def home_vector(self) -> tuple[tuple[int, int], float, Float[np.ndarray, "journeys steps 2"]]:
        """The two states that best give position linearly, R² on the other half of the journeys, and the reading."""
        places, half = self.places.astype(float), len(self.states) // 2
        states = self.states.astype(float) - self.states[:half].mean((0, 1))
        states = np.dstack([states / np.maximum(states[:half].std((0, 1)), 1e-12), np.ones(states.shape[:2])])
        inputs, wanted = states[:half].reshape(-1, states.shape[-1]), places[:half].reshape(-1, 2)
        products, targets = inputs.T @ inputs, inputs.T @ wanted

        def fitted(pair: tuple[int, int]) -> tuple[float, tuple[int, int], Any]:
            own = [*pair, -1]
            weights = np.linalg.lstsq(products[np.ix_(own, own)], targets[own])[0]
            return float((weights * targets[own]).sum()), pair, weights

        _, pair, weights = max(map(fitted, itertools.combinations(range(states.shape[-1] - 1), 2)), key=lambda x: x[0])
        reading = states[..., [*pair, -1]] @ weights
        missed = np.square(reading - places)[half:].mean() / max(places[half:].var((0, 1)).mean(), 1e-12)
        return pair, max(0.0, 1 - float(missed)), reading


def watch(task: Any, network: Any, journeys: int, seed: int = 0, clamped: tuple[int, ...] = ()) -> Watched:
    """`clamped` states stay as they begin."""
    free = np.ones(network.plan.links + len(network.plan.neurons), np.float32)
    free[list(clamped)] = 0
    task = eqx.tree_at(lambda own: own.journeys, task, journeys)
    journey, ants, states = _watch(task, network, free, jr.key(seed))
    return Watched(*jax.tree.map(np.asarray, (journey._replace(key=None), ants, states)))


@eqx.filter_jit
def _watch(task: Any, network: Any, free: Any, key: Any) -> tuple[Any, ...]:
    circuit, journeys, links = network.circuit(), draw_journeys(task, key), network.plan.links
    link_share = None if circuit.link_share is None else circuit.link_share * free[:links]
    circuit = circuit._replace(link_share=link_share, neuron_share=circuit.neuron_share * free[links:])
    ants, states = jax.vmap(lambda journey: walk(task, circuit, journey, trace=True))(journeys)
    return journeys, ants, jnp.concatenate([states.weights, states.potentials], axis=-1)
