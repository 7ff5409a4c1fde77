"""What is recorded of a population's scores."""

import jax.numpy as jnp
from jaxtyping import Array, Bool, Float

from ..task import Score

Record = dict[str, Float[Array, ""]]
"""One generation's row of the history, by column."""

_HEADROOM = 8  # so that the difference of two huge fitnesses is finite. A power of two changes no digit
_TINY = 1e-30


def viable_mean(values: Float[Array, "*rows n"], viable: Bool[Array, " n"]) -> Float[Array, "*rows"]:
    """The mean where `viable`. Values are scaled down first, so that huge finite ones keep a finite mean."""
    counted = jnp.where(viable, values, 0)
    count = viable.sum()
    shrink = 2.0 ** -values.shape[-1].bit_length()
    return (counted * shrink).sum(-1) / (count * shrink)


def as_table(scores: Score) -> Float[Array, "columns population"]:
    """The fitness is the first row, and the measures follow."""
    return jnp.stack(list(scores.columns.values()))


def summarise(scores: Score) -> Record:
    """The fittest individual's scores and the mean of everyone whose fitness is finite."""
    table = as_table(scores)
    viable = jnp.isfinite(scores.fitness)
    best = table[:, scores.fitness.argmax()]
    means = viable_mean(table, viable)
    record = {
        "best_fitness": best[0],
        "mean_fitness": means[0],
        "sd_fitness": _viable_deviation(scores.fitness, means[0], viable),
    }
    for row, name in enumerate(scores.measures, start=1):
        record[f"best_{name}"] = best[row]
        record[f"mean_{name}"] = means[row]
    record["nonfinite"] = jnp.sum(~viable, dtype=float)
    return record


def _viable_deviation(
    values: Float[Array, " n"], mean: Float[Array, ""], viable: Bool[Array, " n"]
) -> Float[Array, ""]:
    """The standard deviation. Deviations are squared as shares of the widest, so that none overflows."""
    deviations = jnp.where(viable, values / _HEADROOM - mean / _HEADROOM, 0)
    widest = jnp.maximum(jnp.abs(deviations).max(), _TINY)
    mean_square = viable_mean(jnp.square(deviations / widest), viable)
    return _HEADROOM * (widest * jnp.sqrt(mean_square))
