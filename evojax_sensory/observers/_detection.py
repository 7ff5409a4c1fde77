"""Signal detection theory."""

import jax.numpy as jnp
from jax.scipy.special import ndtri
from jaxtyping import Array, ArrayLike, Float


def d_prime(hits: Float[ArrayLike, "*shape"], false_alarms: Float[ArrayLike, "*shape"]) -> Float[Array, "*shape"]:
    """z(hit rate) − z(false-alarm rate). It is infinite if either is 0 or 1."""
    return jnp.asarray(ndtri(jnp.asarray(hits, float)) - ndtri(jnp.asarray(false_alarms, float)))


def ideal_d_prime(
    difference: Float[ArrayLike, " channels"], covariance: Float[ArrayLike, "channels channels"]
) -> Float[Array, ""]:
    """Mahalanobis's distance: the d′ of the best observer of two Gaussians whose means differ by this."""
    return jnp.sqrt(jnp.asarray(difference) @ jnp.linalg.solve(covariance, difference))


def roc_curve(
    signal: Float[ArrayLike, " present"], noise: Float[ArrayLike, " absent"]
) -> tuple[Float[Array, " thresholds"], Float[Array, " thresholds"]]:
    """The false-alarm and hit rates as a threshold falls through every response, from (0, 0) to (1, 1).

    Both are NaN if any response is, which sorting would take for the highest of all.
    """
    thresholds = jnp.sort(jnp.concatenate([jnp.asarray(signal), jnp.asarray(noise)]))[::-1]

    def reaching(responses: ArrayLike) -> Array:
        ordered = jnp.sort(jnp.asarray(responses))
        rates = jnp.pad(1 - jnp.searchsorted(ordered, thresholds) / len(ordered), (1, 0))
        return jnp.where(jnp.isnan(thresholds).any(), jnp.nan, rates)

    return reaching(noise), reaching(signal)


def roc_area(signal: Float[ArrayLike, " present"], noise: Float[ArrayLike, " absent"]) -> Float[Array, ""]:
    """The chance that a response to the signal exceeds one to noise. Ties count half.

    Example:
        >>> float(roc_area(jnp.array([1.0, 3.0]), jnp.array([0.0, 1.0])))
        0.875
    """
    false_alarms, hits = roc_curve(signal, noise)
    return jnp.trapezoid(hits, false_alarms)


def best_threshold(
    separation: Float[ArrayLike, "*shape"],
    prior: Float[ArrayLike, "*shape"] = 0.5,
    miss_cost: Float[ArrayLike, "*shape"] = 1.0,
    false_alarm_cost: Float[ArrayLike, "*shape"] = 1.0,
) -> Float[Array, "*shape"]:
    """The response above which saying yes pays, in standard deviations above the mean of the noise.

    `separation` is d′, `prior` the chance of a signal, and each cost what that error loses against being right.
    """
    log_odds = jnp.log1p(-jnp.asarray(prior)) - jnp.log(prior) + jnp.log(false_alarm_cost) - jnp.log(miss_cost)
    return jnp.asarray(separation) / 2 + log_odds / separation
