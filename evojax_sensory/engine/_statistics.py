"""What is recorded of a population's scores."""

import jax.numpy as jnp
from jaxtyping import Array, Bool, Float

from ..task import Score


def viable_mean(values: Float[Array, "*rows n"], viable: Bool[Array, " n"]) -> Float[Array, "*rows"]:
    """The mean where `viable`. Values are scaled down first, so that huge finite ones keep a finite mean."""
    values, count = jnp.where(viable, values, 0), viable.sum()
    shrink = 2.0 ** -values.shape[-1].bit_length()
    return (values * shrink).sum(-1) / (count * shrink)


def as_table(scores: Score) -> Float[Array, "columns population"]:
    return jnp.stack([scores.fitness, *scores.measures.values()])


def summarise(scores: Score) -> dict[str, Float[Array, ""]]:
    """The fittest individual's scores and the mean of everyone whose fitness is finite."""
    table, viable = as_table(scores), jnp.isfinite(scores.fitness)
    best, mean = table[:, scores.fitness.argmax()], viable_mean(table, viable)
    deviation = jnp.where(viable, scores.fitness / 8 - mean[0] / 8, 0)
    widest = jnp.maximum(jnp.abs(deviation).max(), 1e-30)
    record = {"best_fitness": best[0], "mean_fitness": mean[0]}
    record["sd_fitness"] = 8 * (widest * jnp.sqrt(viable_mean(jnp.square(deviation / widest), viable)))
    for column, name in enumerate(scores.measures, 1):
        record |= {f"best_{name}": best[column], f"mean_{name}": mean[column]}
    return record | {"nonfinite": jnp.sum(~viable, dtype=float)}
