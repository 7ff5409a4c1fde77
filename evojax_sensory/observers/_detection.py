"""Signal detection theory."""

import jax.numpy as jnp
from jax.scipy.special import ndtri
from jaxtyping import Array, ArrayLike, Float, Real


def d_prime(hits: Real[ArrayLike, "*#shape"], false_alarms: Real[ArrayLike, "*#shape"]) -> Float[Array, "*shape"]:
    """The sensitivity d′ = z(hit rate) − z(false-alarm rate). It is infinite if either rate is 0 or 1.

    Example:
        >>> round(float(d_prime(0.84, 0.16)), 2)
        1.99
    """
    z_of_hits: Array = ndtri(jnp.asarray(hits, float))
    z_of_false_alarms: Array = ndtri(jnp.asarray(false_alarms, float))
    return z_of_hits - z_of_false_alarms


def ideal_d_prime(
    difference: Float[ArrayLike, " channels"], covariance: Float[ArrayLike, "channels channels"]
) -> Float[Array, ""]:
    """The d′ of the best observer of two Gaussians whose means differ by Δ: Mahalanobis's distance, √(Δᵀ·Σ⁻¹·Δ)."""
    return jnp.sqrt(jnp.asarray(difference) @ jnp.linalg.solve(covariance, difference))


def roc_curve(
    signal: Real[ArrayLike, " present"], noise: Real[ArrayLike, " absent"]
) -> tuple[Float[Array, " points"], Float[Array, " points"]]:
    """The false-alarm and hit rates as a threshold falls through every response, from (0, 0) to (1, 1).

    Both are NaN if any response is, which sorting would take for the highest of all.
    """
    all_responses = jnp.concatenate([jnp.asarray(signal), jnp.asarray(noise)])
    thresholds = jnp.sort(all_responses)[::-1]

    def share_reaching_thresholds(responses: Real[ArrayLike, " responses"]) -> Float[Array, " points"]:
        ascending = jnp.sort(jnp.asarray(responses))
        shares = 1 - jnp.searchsorted(ascending, thresholds) / len(ascending)
        from_zero = jnp.pad(shares, (1, 0))
        return jnp.where(jnp.isnan(thresholds).any(), jnp.nan, from_zero)

    return share_reaching_thresholds(noise), share_reaching_thresholds(signal)


def roc_area(signal: Real[ArrayLike, " present"], noise: Real[ArrayLike, " absent"]) -> Float[Array, ""]:
    """The chance that a response to the signal exceeds one to noise. Ties count half.

    Example:
        >>> float(roc_area(jnp.array([1.0, 3.0]), jnp.array([0.0, 1.0])))
        0.875
    """
    false_alarms, hits = roc_curve(signal, noise)
    return jnp.trapezoid(hits, false_alarms)


def best_threshold(
    separation: Real[ArrayLike, "*#shape"],
    prior: Real[ArrayLike, "*#shape"] = 0.5,
    miss_cost: Real[ArrayLike, "*#shape"] = 1.0,
    false_alarm_cost: Real[ArrayLike, "*#shape"] = 1.0,
) -> Float[Array, "*shape"]:
    """The response above which saying yes pays, in standard deviations above the mean of the noise.

    It is d′ / 2 + log(β) / d′, where β = (1 − prior) · false_alarm_cost / (prior · miss_cost).

    Args:
        separation: d′.
        prior: the chance of a signal.
        miss_cost, false_alarm_cost: what each error loses against being right.

    Example:
        >>> float(best_threshold(2.0))
        1.0
    """
    log_odds_against_signal = jnp.log1p(-jnp.asarray(prior)) - jnp.log(prior)
    log_beta = log_odds_against_signal + jnp.log(false_alarm_cost) - jnp.log(miss_cost)
    return jnp.asarray(separation) / 2 + log_beta / separation
