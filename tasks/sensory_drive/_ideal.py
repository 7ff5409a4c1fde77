"""How well any brain could tell food from background with a given set of cones."""

from typing import NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
import scipy  # whose slow parts load only when used
from jaxtyping import Array, ArrayLike, Float

from evojax_sensory.observers import ideal_d_prime

from ._task import SensoryDrive

_GRID_NM = 5.0


@eqx.filter_jit
def d_primes(task: SensoryDrive, peaks: Float[ArrayLike, "eyes classes"]) -> Float[Array, " eyes"]:
    """Mahalanobis distances between food's and background's log catches, with equal shares of cones.

    The covariance holds the variety of the materials, the dappled light, and receptor and photon noise.
    """
    return jax.vmap(lambda eye: _d_prime(task, eye))(jnp.asarray(peaks))


def _d_prime(task: SensoryDrive, peaks: Float[Array, " classes"]) -> Float[Array, ""]:
    classes = len(peaks)
    dapple_covariance = task.dapple**2 * jnp.ones((classes, classes))  # it brightens all classes alike
    food_mean, food_covariance = _log_catches(task, peaks, task.food_spectra)
    background_mean, background_covariance = _log_catches(task, peaks, task.background_spectra)
    covariance = dapple_covariance + food_covariance / 2 + background_covariance / 2
    return ideal_d_prime(food_mean - background_mean, covariance)


def _log_catches(
    task: SensoryDrive, peaks: Float[Array, " classes"], materials: Float[ArrayLike, "materials nm"]
) -> tuple[Float[Array, " classes"], Float[Array, "classes classes"]]:
    """Their mean and covariance over some materials, in the mean light."""
    caught = task.optics.catches(peaks, materials, task.illuminant_spectra.mean(0))
    photons = caught.materials + caught.veil
    logs = jnp.log(photons)
    cones_of_each_class = jnp.array(task.cones / len(peaks))
    noise_variances = jnp.square(task.optics.noise(photons, cones_of_each_class)).mean(0)
    return logs.mean(0), jnp.cov(logs.T, bias=True) + jnp.diag(noise_variances)


class DichromatGrid(NamedTuple):
    """d′ for every pair of the peaks that could evolve."""

    peaks: Float[np.ndarray, " peaks"]
    d_primes: Float[np.ndarray, "peaks peaks"]

    @classmethod
    def of(cls, task: SensoryDrive) -> "DichromatGrid":
        low, high = (float(bound) for bound in task.peak_bounds())
        peaks = np.linspace(low, high, 1 + round((high - low) / _GRID_NM))
        pairs = np.stack(np.meshgrid(peaks, peaks), axis=-1).reshape(-1, 2)
        return cls(peaks, np.asarray(d_primes(task, pairs)).reshape(len(peaks), len(peaks)))

    def best_near(self, eyes: Float[np.ndarray, "eyes 2"], within_nm: float) -> Float[np.ndarray, " eyes"]:
        """For each eye, the highest d′ of the pairs that lie this close to both of its peaks."""
        reach = round(within_nm / (self.peaks[1] - self.peaks[0]))
        local_best = scipy.ndimage.maximum_filter(self.d_primes, size=2 * reach + 1)
        columns, rows = np.abs(eyes[..., None] - self.peaks).argmin(-1).T
        return np.asarray(local_best[rows, columns])
