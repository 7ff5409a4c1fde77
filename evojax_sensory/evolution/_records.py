"""What is known of individuals that live for several generations, so that luck is not taken for merit."""

from typing import NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int


class Record(NamedTuple):
    means: Float[Array, "scores population"]
    lives: Float[Array, " population"]  # over which those are means; 0 for children
    noise: Float[Array, " scores"]  # how far one life typically lies from its individual's mean

    @classmethod
    def blank(cls, scores: int, population: int) -> "Record":
        return cls(jnp.zeros((scores, population)), jnp.zeros(population), jnp.zeros(scores))

    def updated(
        self, latest: Float[Array, "scores population"], viable: Bool[Array, " population"], span: float
    ) -> "Record":
        """Means run over at most `span` lives."""
        surprise, known = jnp.where(viable, latest - self.means, 0), viable & (self.lives > 0)
        # The mean absolute deviation of a Gaussian is 0.8 of its standard one, and cannot overflow as squares do.
        deviations = jnp.abs(surprise) * jnp.sqrt(self.lives / (self.lives + 1)) / 0.8
        seen = (deviations / jnp.maximum(known.sum(), 1)).sum(1)
        noise = jnp.where(self.noise > 0, 0.9 * self.noise + 0.1 * seen, seen)
        lives = jnp.minimum(self.lives + 1, span)
        return Record(self.means + surprise / lives, lives, noise)

    def guarded(self, caution: float) -> Float[Array, "scores population"]:
        """The means, less so many standard errors."""
        return self.means - caution * self.noise[:, None] / jnp.sqrt(self.lives)

    def of_survivors(self, origins: Int[Array, " population"], survives: Bool[Array, " population"]) -> "Record":
        return Record(jnp.where(survives, self.means[:, origins], 0), self.lives[origins] * survives, self.noise)
