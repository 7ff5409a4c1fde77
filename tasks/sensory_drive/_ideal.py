"""How well any brain could tell food from background with a given pair of cones."""

from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

from evojax_sensory.observers import ideal_d_prime

from ._scenes import catches, channel_noise

_GRID_NM = 5.0


@eqx.filter_jit
def d_primes(task: Any, peaks: Float[np.ndarray, "eyes classes"]) -> Float[Array, " eyes"]:
    """Mahalanobis distances between food's and background's log catches, with equal shares of cones.

    The covariance holds the variety of the materials, the dappled light, and receptor and photon noise.
    """

    def of_eye(own: Float[Array, " classes"]) -> Float[Array, ""]:
        means, covariance = [], task.dapple**2 * jnp.ones((len(own), len(own)))
        for spectra in (task.food_spectra, task.background_spectra):
            caught = catches(task, own, spectra, task.illuminant_spectra.mean(0))
            logs = jnp.log(photons := caught.materials + caught.veil)
            noise = jnp.square(channel_noise(task, photons, jnp.array(task.cones / len(own)))).mean(0)
            covariance += (jnp.cov(logs.T, bias=True) + jnp.diag(noise)) / 2
            means.append(logs.mean(0))
        return ideal_d_prime(means[0] - means[1], covariance)

    return jax.vmap(of_eye)(jnp.asarray(peaks))


def d_prime_grid(task: Any) -> tuple[Float[np.ndarray, " peaks"], Float[np.ndarray, "peaks peaks"]]:
    """For every pair of the peaks that could evolve."""
    low, high = map(float, task.peak_bounds())
    peaks = np.linspace(low, high, 1 + round((high - low) / _GRID_NM))
    pairs = np.stack(np.meshgrid(peaks, peaks), axis=-1).reshape(-1, 2)
    return peaks, np.asarray(d_primes(task, pairs)).reshape(len(peaks), -1)
