"""What is known of individuals that live for several generations, so that luck is not taken for merit."""

from typing import NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int, ScalarLike

_MEAN_ABSOLUTE_DEVIATION = 0.8  # of a standard Gaussian
_WEIGHT_OF_OLD_NOISE = 0.9
_WEIGHT_OF_NEW_NOISE = 0.1


class Record(NamedTuple):
    """Running means of each individual's scores. Rows beyond those of the scores given are left at zero."""

    means: Float[Array, "rows population"]
    lives: Float[Array, " population"]  # over which those are means; 0 for children
    noise: Float[Array, " rows"]  # the standard deviation of one life around its individual's mean

    @classmethod
    def blank(cls, rows: int, population: int) -> "Record":
        return cls(means=jnp.zeros((rows, population)), lives=jnp.zeros(population), noise=jnp.zeros(rows))

    def updated(
        self, scores: Float[Array, "scores population"], is_viable: Bool[Array, " population"], most_lives: ScalarLike
    ) -> "Record":
        """The record after one more life. Beyond `most_lives`, older lives fade from the means."""
        spare_rows = len(self.means) - len(scores)
        padded = jnp.pad(scores, ((0, spare_rows), (0, 0)))
        errors = jnp.where(is_viable, padded - self.means, 0)

        latest_noise = self._noise_in(errors, is_viable)
        smoothed_noise = _WEIGHT_OF_OLD_NOISE * self.noise + _WEIGHT_OF_NEW_NOISE * latest_noise
        noise = jnp.where(self.noise > 0, smoothed_noise, latest_noise)

        lives = jnp.minimum(self.lives + 1, most_lives)
        return Record(self.means + errors / lives, lives, noise)

    def cautious_means(self, standard_errors: ScalarLike) -> Float[Array, "rows population"]:
        """The means, minus so many standard errors."""
        return self.means - standard_errors * self.noise[:, None] / jnp.sqrt(self.lives)

    def of_survivors(self, origins: Int[Array, " population"], survives: Bool[Array, " population"]) -> "Record":
        """The next generation's record. Each survivor keeps that of its place in `origins`, and children have none."""
        means = jnp.where(survives, self.means[:, origins], 0)
        lives = self.lives[origins] * survives
        return Record(means, lives, self.noise)

    def _noise_in(
        self, errors: Float[Array, "rows population"], is_viable: Bool[Array, " population"]
    ) -> Float[Array, " rows"]:
        """An estimate from absolute errors, which cannot overflow as squares do."""
        has_a_mean = is_viable & (self.lives > 0)
        # A mean of n lives is itself noisy, which widens the errors around it by √((n + 1) / n).
        narrowing = jnp.sqrt(self.lives / (self.lives + 1))
        deviations = jnp.abs(errors) * narrowing / _MEAN_ABSOLUTE_DEVIATION
        return (deviations / jnp.maximum(has_a_mean.sum(), 1)).sum(1)
