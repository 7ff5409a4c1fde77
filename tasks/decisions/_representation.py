"""Worden's argument (§53) that a good brain represents the world: can the ideal's estimate be read from it?"""

from typing import NamedTuple

import equinox as eqx
import jax
import jax.random as jr
import numpy as np
from jaxtyping import Array, Float, PRNGKeyArray

from evojax_sensory import Results
from evojax_sensory.networks import Recurrent

from ._tracking import AbstractTracking

_JOURNEYS = 512


class Readability(NamedTuple):
    """R² of the posterior mean as it is read from the last hidden state, in whichever of its parts is read worst."""

    champions: Float[np.ndarray, " runs"]
    founders: Float[np.ndarray, " runs"]  # random networks


def readability(results: Results, seed: int) -> Readability:
    """For the finished runs of a tracking task."""
    task: AbstractTracking = eqx.tree_at(lambda task: task.trials, results.task(), _JOURNEYS)

    @eqx.filter_jit
    @eqx.filter_vmap
    def record(champion: Recurrent, key: PRNGKeyArray) -> tuple[Array, Array, Array]:
        founder_key, trial_key = jr.split(key)
        trials = task.stimuli(trial_key)

        def last_states(network: Recurrent) -> Float[Array, "walks units"]:
            return jax.vmap(network.states)(task.inputs(trials))[:, -1]

        return task.posterior_means(trials), last_states(champion), last_states(task.individual(founder_key))

    keys = jr.split(jr.key(seed), len(results.finished))
    means, champion_states, founder_states = jax.device_get(record(results.champions().stacked, keys))
    return Readability(
        champions=np.array([_worst_r_squared(means[run], states) for run, states in enumerate(champion_states)]),
        founders=np.array([_worst_r_squared(means[run], states) for run, states in enumerate(founder_states)]),
    )


def _worst_r_squared(means: Float[np.ndarray, "walks parts"], states: Float[np.ndarray, "walks units"]) -> float:
    """A linear reading is fitted to one half of the walks, and tested on the other."""
    with_intercept = np.column_stack([states, np.ones(len(states))])
    fitted_states, tested_states = np.split(with_intercept, 2)
    fitted_means, tested_means = np.split(means, 2)
    weights, *_ = np.linalg.lstsq(fitted_states, fitted_means)
    errors = tested_states @ weights - tested_means
    unexplained = errors.var(axis=0) / tested_means.var(axis=0)
    return float(1 - unexplained.max())
