"""Several objectives at once: who dominates whom, and how crowded a front is."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, Bool, Float, Int


class _Ranking(NamedTuple):
    ranks: Int[Array, " population"]
    next_rank: Int[Array, ""]


def pareto_ranks(
    objectives: Float[Array, "objectives population"], enough: int | None = None
) -> Int[Array, " population"]:
    """0 for those whom nobody dominates, 1 for those dominated only by them, and so on. Higher objectives are better.

    Of equals the first dominates, so that clones cannot fill a front. Ranking stops once `enough` individuals have
    a rank. The others, and any with an objective that is not finite, get the size of the population.

    Example:
        >>> pareto_ranks(jnp.array([[1.0, 2.0, 1.0], [2.0, 1.0, 1.0]])).tolist()
        [0, 0, 1]
    """
    size = objectives.shape[1]
    unranked = size
    is_viable = jnp.isfinite(objectives).all(0)
    dominates = _dominates(objectives).astype(float)  # so that counting dominators is a matrix product
    wanted = jnp.minimum(is_viable.sum(), size if enough is None else enough)

    def too_few_are_ranked(ranking: _Ranking) -> Bool[Array, ""]:
        return (ranking.ranks < unranked).sum() < wanted

    def rank_next_front(ranking: _Ranking) -> _Ranking:
        remains = is_viable & (ranking.ranks == unranked)
        dominators = remains.astype(float) @ dominates
        is_on_front = remains & (dominators == 0)
        ranks = jnp.where(is_on_front, ranking.next_rank, ranking.ranks)
        return _Ranking(ranks, ranking.next_rank + 1)

    start = _Ranking(jnp.full(size, unranked, jnp.int32), jnp.int32(0))
    return lax.while_loop(too_few_are_ranked, rank_next_front, start).ranks


def _dominates(objectives: Float[Array, "objectives population"]) -> Bool[Array, "population population"]:
    """Whether the individual of each row dominates that of each column."""
    is_as_good = jnp.stack([values[:, None] >= values for values in objectives]).all(0)
    is_better_in_some = ~is_as_good.T
    comes_first = jnp.tri(objectives.shape[1], k=-1, dtype=bool).T
    return is_as_good & (is_better_in_some | comes_first)


def crowding_distances(
    objectives: Float[Array, "objectives population"], ranks: Int[Array, " population"]
) -> Float[Array, " population"]:
    """The gap between each individual's two neighbours in its front, summed over objectives.

    A gap is a share of the front's extent in that objective. At the ends of a front it is infinite.
    """
    size = len(ranks)

    def gaps_in(values: Float[Array, " population"]) -> Float[Array, " population"]:
        places = jnp.arange(size)
        fronts, sorted_values, individuals = lax.sort((ranks, values, places), num_keys=2)
        first_of_front = jnp.searchsorted(fronts, fronts, "left")
        last_of_front = jnp.searchsorted(fronts, fronts, "right") - 1
        extents = sorted_values[last_of_front] - sorted_values[first_of_front]
        gaps = jnp.roll(sorted_values, -1) - jnp.roll(sorted_values, 1)
        gaps = gaps / jnp.where(extents > 0, extents, 1)
        is_at_an_end = (places == first_of_front) | (places == last_of_front)
        return jnp.zeros(size).at[individuals].set(jnp.where(is_at_an_end, jnp.inf, gaps))

    return jax.vmap(gaps_in)(objectives).sum(0)
