"""What the ideal learner believes about a tone and a shock (Worden, §28–33).

If the two are linked, the shock has one chance with the tone and another without. If not, it has a single chance.
Each chance is at first uniform from 0 to 1. The evidence is then four counts of trials, on an array's last axis: of
the tone alone, the shock alone, both and neither.
"""

from collections.abc import Sequence

import jax
import jax.numpy as jnp
from jax.scipy.special import gammaln
from jaxtyping import Array, ArrayLike, Float, Real

Counts = Real[ArrayLike, "*trials 4"] | Sequence[float] | Sequence[Sequence[float]]


def events(tones: Float[Array, "*trials"], shocks: Float[Array, "*trials"]) -> Float[Array, "*trials 4"]:
    """Each trial as a 1 in the place of its kind, so that a sum over trials gives the counts."""
    tone_alone = tones * (1 - shocks)
    shock_alone = (1 - tones) * shocks
    both = tones * shocks
    neither = (1 - tones) * (1 - shocks)
    return jnp.stack([tone_alone, shock_alone, both, neither], axis=-1)


def bayes_factor(counts: Counts) -> Float[Array, "*trials"]:
    """How much likelier the counts are with a link between tone and shock than without.

    For a trials with the tone alone, b with the shock alone, c with both and d with neither, it is
    B(b + 1, d + 1) · B(c + 1, a + 1) / B(b + c + 1, a + d + 1).

    Example:
        >>> round(float(bayes_factor([0, 0, 5, 5])))
        77
    """
    return jnp.exp(_log_bayes_factor(counts))


def belief_in_link(counts: Counts, prior: float | Float[Array, ""]) -> Float[Array, "*trials"]:
    """The posterior probability that tone and shock are linked."""
    log_odds = _log_bayes_factor(counts) + jnp.log(prior) - jnp.log1p(-prior)
    return jax.nn.sigmoid(log_odds)


def chance_of_shock(
    counts: Float[Array, "*trials 4"], tones: Float[Array, "*trials"], prior: float | Float[Array, ""]
) -> Float[Array, "*trials"]:
    """The posterior chance of a shock in the trial after these counts, given whether that has the tone."""
    tone_alone, shock_alone, both, neither = jnp.moveaxis(counts, -1, 0)
    linked = belief_in_link(counts, prior)

    # Laplace's rule: after k shocks in n trials, the chance of another is (k + 1) / (n + 2).
    with_tone = (both + 1) / (tone_alone + both + 2)
    without_tone = (shock_alone + 1) / (shock_alone + neither + 2)
    shocks = shock_alone + both
    trials = tone_alone + shock_alone + both + neither
    linked_part = linked * jnp.where(tones, with_tone, without_tone)
    unlinked_part = (1 - linked) * (shocks + 1) / (trials + 2)
    return jnp.asarray(linked_part + unlinked_part)


def _log_bayes_factor(counts: Counts) -> Float[Array, "*trials"]:
    tone_alone, shock_alone, both, neither = jnp.moveaxis(jnp.asarray(counts, float), -1, 0)
    if_linked = _log_evidence(shock_alone, neither) + _log_evidence(both, tone_alone)
    if_unlinked = _log_evidence(shock_alone + both, tone_alone + neither)
    return if_linked - if_unlinked


def _log_evidence(shocked: Float[Array, "*trials"], spared: Float[Array, "*trials"]) -> Float[Array, "*trials"]:
    """log B(shocked + 1, spared + 1): the probability of a run of trials that share one unknown chance of a shock."""
    return gammaln(shocked + 1) + gammaln(spared + 1) - gammaln(shocked + spared + 2)
