"""What is recorded of a population's scores."""

import equinox as eqx
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float

from ..errors import unknown_name
from ..observers import efficiency
from ..task import Score, Yardstick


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


class Comparison(eqx.Module):
    """A `Yardstick` in a form that a compiled loop can stack."""

    payoffs: Float[Array, "*rounds 2"]
    measure: str = eqx.field(static=True)
    survival: bool = eqx.field(static=True)

    @classmethod
    def of(cls, yardstick: Yardstick | None) -> "Comparison | None":
        return None if yardstick is None else cls(jnp.array(yardstick[:2], float), *Yardstick(*yardstick)[2:])

    def against(
        self, means: dict[str, Float[Array, ""]], viable: Bool[Array, " rounds"]
    ) -> dict[str, Float[Array, ""]]:
        if self.measure not in means:
            raise unknown_name("measure for the yardstick called", self.measure, means)
        achieved, (ideal, blind) = means[self.measure], viable_mean(self.payoffs.T, viable)
        rating = efficiency(achieved, ideal, blind, self.survival)
        return {"achieved": achieved, "ideal": ideal, "blind": blind, "efficiency": rating}
