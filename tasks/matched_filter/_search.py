"""Finding the best ear without evolution, for the yardstick."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

_FREQUENCIES = 41  # in each grid
_SHARPNESSES = 9
_GRIDS = 4
_NARROWING = 0.25  # each grid's extent, as a share of the one before


def best_fitness(
    fitness_of: Callable[[Float[Array, " 2"]], Float[Array, ""]], low: Float[Array, " 2"], high: Float[Array, " 2"]
) -> Float[Array, ""]:
    """The highest fitness of an ear's two genes within bounds, on ever finer grids about the best point so far."""
    frequencies, sharpnesses = np.meshgrid(np.linspace(-1, 1, _FREQUENCIES), np.linspace(-1, 1, _SHARPNESSES))
    grid = np.stack([frequencies.ravel(), sharpnesses.ravel()], axis=-1)

    def search(centre: Float[Array, " 2"], extent: Float[Array, ""]) -> tuple[Float[Array, " 2"], Float[Array, ""]]:
        genes = jnp.clip(centre + extent * grid * (high - low) / 2, low, high)
        fitness = jax.vmap(fitness_of)(genes)
        return genes[fitness.argmax()], fitness.max()

    _, best_of_each_grid = jax.lax.scan(search, (low + high) / 2, _NARROWING ** jnp.arange(_GRIDS))
    return best_of_each_grid.max()
