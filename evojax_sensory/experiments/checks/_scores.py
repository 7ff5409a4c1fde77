"""Checks that the founders' scores are finite, do not hang on rounding, and give selection something to act on."""

from collections.abc import Callable

import jax
import jax.random as jr
import numpy as np
from jaxtyping import PRNGKeyArray

from ...engine import Member, population_map
from ...task import Score
from ._first_generation import FirstGeneration
from ._verdicts import Check, verdict

_ROUNDS = 3
_LEAST_AGREEMENT = 0.9  # the share of lives that must get the same fitness both ways


def check_scores(founders: FirstGeneration) -> list[Check]:
    ours = _rounds_of_scores(founders, population_map(founders.live))
    plain = _rounds_of_scores(founders, jax.vmap(founders.live, in_axes=(0, None)))
    return [_check_finite(ours), _check_agreement(ours, plain), _check_variation(ours)]


def _rounds_of_scores(founders: FirstGeneration, lives: Callable[..., Score]) -> Score:
    """Each array has a row for each round of stimuli, and a column for each founder."""

    def one_round(key: PRNGKeyArray) -> Score:
        stimuli_key, life_key = jr.split(key)
        members = Member(founders.genes, jr.split(life_key, founders.count))
        return lives(members, founders.stimuli(stimuli_key))

    all_rounds = jax.jit(lambda keys: jax.lax.map(one_round, keys))
    scores: Score = all_rounds(jr.split(jr.key(0), _ROUNDS))
    return scores


def _check_finite(scores: Score) -> Check:
    faults = []
    for name, values in scores.columns.items():
        share = 1 - np.isfinite(values).mean()
        if share > 0:
            faults.append(
                f"{name} is NaN or infinite in {share:.1%} of founders' lives. Look for a division by zero, a log or "
                "root of a negative number, or activity that grows without bound."
            )
    return verdict("finite scores", faults)


def _check_agreement(ours: Score, plain: Score) -> Check:
    agreement = np.isclose(ours.fitness, plain.fitness, rtol=1e-3, atol=1e-4, equal_nan=True).mean()
    faults = []
    if agreement < _LEAST_AGREEMENT:
        faults.append(
            f"Only {agreement:.0%} of lives get the same fitness as under plain jax.vmap. The two round differently, "
            "so this fitness is decided by rounding: look for chaos, or for a test of floats for equality."
        )
    return verdict("agreement with vmap", faults)


def _check_variation(scores: Score) -> Check:
    of_first_founder = scores.fitness[:, :1]
    doubts = []
    if (scores.fitness == of_first_founder).all():
        doubts.append(
            "All founders have the same fitness, so selection has nothing to act on. Does score use the individual?"
        )
    return verdict("variation", doubts=doubts)
