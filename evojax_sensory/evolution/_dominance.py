"""Several objectives at once: who dominates whom, and how crowded a front is."""

import jax
import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, Bool, Float, Int

_Objectives = Float[Array, "objectives population"]


def pareto_ranks(objectives: _Objectives, enough: int | None = None) -> Int[Array, " population"]:
    """0 for those whom nobody dominates, 1 for those dominated only by them, and so on. Higher is better.

    Of equals the first dominates, so that clones cannot fill a front. Ranking stops once `enough` individuals have
    a rank. The others, and any with an objective that is not finite, get the size of the population.

    Example:
        >>> pareto_ranks(jnp.array([[1.0, 2.0, 1.0], [2.0, 1.0, 1.0]])).tolist()
        [0, 0, 1]
    """
    size, viable = objectives.shape[1], jnp.isfinite(objectives).all(0)
    as_good = jnp.stack([row[:, None] >= row for row in objectives]).all(0)
    # In floats, so that counting dominators is a matrix product.
    dominates = (as_good & (~as_good.T | jnp.tri(size, k=-1, dtype=bool).T)).astype(float)
    wanted = jnp.minimum(viable.sum(), size if enough is None else enough)

    def peel(state: tuple[Array, Array]) -> tuple[Array, Array]:
        ranks, rank = state
        left = viable & (ranks == size)
        return jnp.where(left & (left.astype(float) @ dominates == 0), rank, ranks), rank + 1

    start = jnp.full(size, size, jnp.int32), jnp.int32(0)
    return lax.while_loop(lambda state: (state[0] < size).sum() < wanted, peel, start)[0]


def crowding_distances(objectives: _Objectives, ranks: Int[Array, " population"]) -> Float[Array, " population"]:
    """The gap between each individual's neighbours in its front, summed over objectives; infinite at the ends."""

    def gaps(values: Float[Array, " population"]) -> Float[Array, " population"]:
        front, values, order = lax.sort((ranks, values, jnp.arange(len(ranks))), num_keys=2)
        first, last = (jnp.searchsorted(front, front, side) for side in ("left", "right"))
        places, extent = jnp.arange(len(ranks)), values[last - 1] - values[first]
        gap = (jnp.roll(values, -1) - jnp.roll(values, 1)) / jnp.where(extent > 0, extent, 1)
        return jnp.zeros(len(ranks)).at[order].set(jnp.where((places == first) | (places == last - 1), jnp.inf, gap))

    return jax.vmap(gaps)(objectives).sum(0)


def viable_objectives(aims: dict[str, Float[Array, " population"]], viable: Bool[Array, " population"]) -> _Objectives:
    """What `AbstractAlgorithm.aims` gave, turned so that higher is better."""
    return jnp.where(viable, jnp.stack([-x if name.startswith("-") else x for name, x in aims.items()]), -jnp.inf)
