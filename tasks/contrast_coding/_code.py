"""Neurons with Naka–Rushton responses, and the observer who reads them.

Contrasts and half-saturation constants lie on one logarithmic grid. A response then depends only on their
difference, so one table serves every neuron.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import scipy  # whose slow parts load only when used
from jaxtyping import Array, ArrayLike, Float, Int

STEP, LOWEST, HIGHEST, HIGHEST_RHO = 0.01, -3.0, 0.1, 0.5  # log₁₀
LOG_CONTRASTS = np.linspace(LOWEST, HIGHEST, 311, dtype=np.float32)
_RHO_STEPS = round((HIGHEST_RHO - LOWEST) / STEP)


def count_table(exponent: float, most_spikes: float) -> Float[np.ndarray, "counts differences"]:
    """log P(count), for a Poisson count whose mean is a Poisson count: its variance is twice its mean."""
    differences = STEP * (np.arange(_RHO_STEPS + len(LOG_CONTRASTS)) - _RHO_STEPS)
    means = np.maximum(most_spikes * scipy.special.expit(exponent * np.log(10) * differences), 1e-300)
    counts = np.arange(round(most_spikes + 7 * (2 * most_spikes) ** 0.5 + 5))[:, None]

    def log_poisson(rates: np.ndarray) -> np.ndarray:
        return np.asarray(scipy.special.xlogy(counts, rates) - rates - scipy.special.gammaln(counts + 1))

    hidden = log_poisson(means)
    return np.array(
        [scipy.special.logsumexp(given[:, None] + hidden, axis=0) for given in log_poisson(counts.T)], np.float32
    )


class Trials(NamedTuple):
    shown: Int[Array, " trials"]  # places on the grid
    lots: Float[Array, "trials neurons"]  # uniform numbers, which decide the spike counts


def log_likelihoods(
    table: Float[ArrayLike, "counts differences"], log_rhos: Float[Array, " neurons"], trials: Trials
) -> Float[Array, "trials contrasts"]:
    """Of every contrast, given the spikes that each trial draws."""
    table, starts = jnp.asarray(table), _RHO_STEPS - jnp.round((log_rhos - LOWEST) / STEP).astype(int)
    below = jnp.cumsum(jnp.exp(table), axis=0)[:-1].T
    counts = (below[trials.shown[:, None] + starts] < trials.lots[..., None]).sum(-1)

    def add(total: Array, neuron: tuple[Array, Array]) -> tuple[Array, None]:
        own = jax.lax.dynamic_slice_in_dim(table, neuron[0], len(LOG_CONTRASTS), axis=1)
        return total + own.at[neuron[1]].get(mode="promise_in_bounds"), None

    return jax.lax.scan(add, jnp.zeros((len(counts), len(LOG_CONTRASTS))), (starts, counts.T))[0]
