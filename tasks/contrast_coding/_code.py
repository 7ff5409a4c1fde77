"""Neurons with Naka–Rushton responses, and the likelihood of each contrast given their spikes.

Contrasts and half-saturation constants ρ lie on one logarithmic grid. A response then depends only on their
difference, so one table serves every neuron.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
import scipy  # whose slow parts load only when used
from jaxtyping import Array, ArrayLike, Float, Int, PRNGKeyArray, Real

# The grid, in log₁₀ contrast.
STEP = 0.01
LOWEST = -3.0
HIGHEST = 0.1
HIGHEST_RHO = 0.5  # that a user's table may hold
CONTRASTS = 1 + round((HIGHEST - LOWEST) / STEP)
LOG_CONTRASTS = np.linspace(LOWEST, HIGHEST, CONTRASTS, dtype=np.float32)

_RHO_STEPS = round((HIGHEST_RHO - LOWEST) / STEP)
_SMALLEST_MEAN = 1e-300  # so that its logarithm is finite


def count_table(exponent: float, most_spikes: float) -> Float[np.ndarray, "counts differences"]:
    """log P(spike count), for each difference on the grid between log contrast and log ρ.

    The mean count is R·cⁿ / (cⁿ + ρⁿ). A hidden Poisson count with that mean is the mean of the Poisson count of
    spikes, whose variance is therefore twice its mean.
    """
    differences = STEP * (np.arange(_RHO_STEPS + CONTRASTS) - _RHO_STEPS)
    saturation = scipy.special.expit(exponent * np.log(10) * differences)
    means = np.maximum(most_spikes * saturation, _SMALLEST_MEAN)

    largest_sd = (2 * most_spikes) ** 0.5
    counts = np.arange(round(most_spikes + 7 * largest_sd + 5))  # higher ones all but never occur
    hidden_given_mean = _log_poisson(counts, means)
    spikes_given_hidden = _log_poisson(counts, counts)
    rows = [scipy.special.logsumexp(row[:, None] + hidden_given_mean, axis=0) for row in spikes_given_hidden]
    return np.array(rows, np.float32)


def _log_poisson(
    counts: Int[np.ndarray, " counts"], means: Real[np.ndarray, " means"]
) -> Float[np.ndarray, "counts means"]:
    column = counts[:, None]
    return np.asarray(scipy.special.xlogy(column, means) - means - scipy.special.gammaln(column + 1))


class Trials(NamedTuple):
    shown: Int[Array, " trials"]  # contrasts, as places on the grid
    uniforms: Float[Array, "trials neurons"]  # which decide the spike counts


def draw_trials(chances: Float[ArrayLike, " contrasts"], trials: int, neurons: int, key: PRNGKeyArray) -> Trials:
    """Contrasts lie at even quantiles from a random start, which is steadier than independent draws."""
    uniforms = jr.uniform(key, (1 + trials * neurons,))
    quantiles = (jnp.arange(trials) + uniforms[0]) / trials
    shown = jnp.searchsorted(jnp.cumsum(chances)[:-1], quantiles)
    return Trials(shown, uniforms[1:].reshape(trials, neurons))


def log_likelihoods(
    table: Float[ArrayLike, "counts differences"], log_rhos: Float[Array, " neurons"], trials: Trials
) -> Float[Array, "trials contrasts"]:
    """The log likelihood of every contrast, given the spikes that these neurons fire in each trial."""
    table = jnp.asarray(table)
    rho_places = jnp.round((log_rhos - LOWEST) / STEP).astype(int)
    first_columns = _RHO_STEPS - rho_places  # each neuron's column of the table for the lowest contrast
    counts = _spike_counts(table, trials.shown[:, None] + first_columns, trials.uniforms)

    def add_neuron(total: Array, neuron: tuple[Array, Array]) -> tuple[Array, None]:
        first_column, own_counts = neuron
        own_table = jax.lax.dynamic_slice_in_dim(table, first_column, CONTRASTS, axis=1)
        return total + own_table.at[own_counts].get(mode="promise_in_bounds"), None

    total, _ = jax.lax.scan(add_neuron, jnp.zeros((len(counts), CONTRASTS)), (first_columns, counts.T))
    return total


def _spike_counts(
    table: Float[Array, "counts differences"],
    columns: Int[Array, "trials neurons"],
    uniforms: Float[Array, "trials neurons"],
) -> Int[Array, "trials neurons"]:
    """A draw from each of these columns of the table, by inverting its cumulative distribution."""
    cumulative = jnp.cumsum(jnp.exp(table), axis=0)[:-1].T
    return (cumulative[columns] < uniforms[..., None]).sum(axis=-1)
