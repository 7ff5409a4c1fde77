"""What the ideal learner does in the classic experiments. Each row of a result is an animal with its own luck."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jaxtyping import Float

from evojax_sensory.observers import decide

from ._bayes import belief_in_link, events

ByAnimal = Float[np.ndarray, " animals"]
Beliefs = Float[np.ndarray, "animals trials"]

_TRIALS = 96
_LINK_PRIOR = 0.01

_CUE_PRIOR = 0.1  # that a cue causes shocks at all
_STRENGTHS = 16  # steps in the grid of how strongly it may do so
_PHASE = 12  # trials
_PAIRED_CHANCE = 0.9  # of a shock
_UNRELATED_CHANCE = 0.25

_MONKEYS = 20
_RULE_PRIOR = 0.1  # of each form of rule
_USUAL_BITING = 0.1  # the chance that a monkey bites
_RETALIATION = 0.8


class LearningCurves(NamedTuple):
    """The belief in a link after each trial, when half of the trials have the tone."""

    shock: Beliefs  # the tone always means a shock
    safety: Beliefs  # the tone always means none
    unlikely: Beliefs  # as `shock`, but the prior is squared
    unlinked: Beliefs


def learning_curves(animals: int, seed: int) -> LearningCurves:
    def beliefs(with_tone: float, without_tone: float, prior: float, stream: int) -> Beliefs:
        """The first two are chances of a shock. Experiments in the same `stream` share their random numbers."""
        tone_draws, shock_draws = np.random.default_rng((seed, stream)).random((2, animals, _TRIALS))
        tones = tone_draws < 0.5
        shocks = shock_draws < np.where(tones, with_tone, without_tone)
        counts = events(jnp.asarray(tones, float), jnp.asarray(shocks, float)).cumsum(axis=1)
        return np.asarray(belief_in_link(counts, prior))

    return LearningCurves(
        shock=beliefs(with_tone=1, without_tone=0, prior=_LINK_PRIOR, stream=0),
        safety=beliefs(with_tone=0, without_tone=1, prior=_LINK_PRIOR, stream=1),
        unlikely=beliefs(with_tone=1, without_tone=0, prior=_LINK_PRIOR**2, stream=0),
        unlinked=beliefs(with_tone=0.5, without_tone=0.5, prior=_LINK_PRIOR, stream=2),
    )


def trials_to_believe(beliefs: Beliefs) -> ByAnimal:
    """The number of the first trial after which the animal holds something more likely than not."""
    has_always_doubted = np.logical_and.accumulate(beliefs <= 0.5, axis=1)
    return np.asarray(1.0 + np.count_nonzero(has_always_doubted, axis=1))


class _Trial(NamedTuple):
    """Which of the cues A and B are present, and the chance of a shock."""

    a: bool
    b: bool
    shock_chance: float


class ResponsesToB(NamedTuple):
    experiment: ByAnimal
    control: ByAnimal


def cue_experiments(animals: int, seed: int) -> dict[str, ResponsesToB]:
    """The response to the cue B after each of four experiments, and after its control."""
    a_paired = [_Trial(a=True, b=False, shock_chance=_PAIRED_CHANCE)] * _PHASE
    b_paired = [_Trial(a=False, b=True, shock_chance=_PAIRED_CHANCE)] * _PHASE
    both_paired = [_Trial(a=True, b=True, shock_chance=_PAIRED_CHANCE)] * _PHASE
    b_harmless = [_Trial(a=False, b=True, shock_chance=0.0)] * _PHASE
    quiet = [_Trial(a=False, b=False, shock_chance=0.0)] * _PHASE

    without_b = _Trial(a=False, b=False, shock_chance=_UNRELATED_CHANCE)
    b_unrelated = [without_b, without_b._replace(b=True)] * (2 * _PHASE)
    b_absent = [without_b] * (4 * _PHASE)
    b_briefly_paired = b_paired[: _PHASE // 2] + quiet[: _PHASE // 2]

    def compare(experiment: list[_Trial], control: list[_Trial], stream: int) -> ResponsesToB:
        shared_seed = (seed, stream)
        return ResponsesToB(
            _response_to_b(animals, experiment, shared_seed), _response_to_b(animals, control, shared_seed)
        )

    return {
        "blocking": compare(both_paired + a_paired + 2 * quiet, both_paired + 2 * quiet, stream=0),
        "overshadowing": compare(both_paired + quiet, b_paired + quiet, stream=1),
        "habituation": compare(b_harmless + quiet, 2 * quiet, stream=2),
        "learned-irrelevance": compare(b_unrelated + b_briefly_paired, b_absent + b_briefly_paired, stream=3),
    }


def _response_to_b(animals: int, trials: Sequence[_Trial], seed: tuple[int, int]) -> ByAnimal:
    """How much more a shock is expected with B than without, after these trials.

    The paper leaves the model of several cues open. Ours is a noisy OR: the context, and each cue with a prior
    of 0.1, causes shocks with a strength that is uniform from 0 to 1.
    """
    # A hypothesis is a strength for the context, for A and for B.
    strengths = (np.arange(_STRENGTHS) + 0.5) / _STRENGTHS
    cue_strengths = np.append(0, strengths)
    context, a, b = np.array(list(itertools.product(strengths, cue_strengths, cue_strengths))).T
    prior_of_one_cue = np.append(1 - _CUE_PRIOR, np.full(_STRENGTHS, _CUE_PRIOR / _STRENGTHS))
    prior_of_both_cues = np.outer(prior_of_one_cue, prior_of_one_cue).ravel()
    log_prior = np.log(np.tile(prior_of_both_cues, _STRENGTHS) / _STRENGTHS)

    has_a, has_b, shock_chances = np.array(trials, float).T
    shocks = np.random.default_rng(seed).random((animals, len(trials))) < shock_chances
    chance_spared = (1 - context) * (1 - has_a[:, None] * a) * (1 - has_b[:, None] * b)  # by trial and hypothesis
    log_likelihood = shocks @ np.log1p(-chance_spared) + ~shocks @ np.log(chance_spared)

    # The posterior mean of a quantity is the worth of an action that pays that quantity.
    added_by_b = (1 - context) * b
    return np.asarray(decide(log_prior, log_likelihood, added_by_b[:, None]).worth[:, 0])


class ExamplesNeeded(NamedTuple):
    likely_rule: ByAnimal  # "Bite X, and X bites back."
    unlikely_rule: ByAnimal  # "Bite X, and Y bites back."


def examples_to_learn_rules(animals: int, seed: int) -> ExamplesNeeded:
    """How many examples two social rules take to learn, from equally clear evidence.

    The second form of rule is as likely as the first, but shares its prior among all the others in the group.
    """
    # The first hypothesis is that nobody retaliates. Each other names the monkey that does, and monkey 0 is X.
    others = _MONKEYS - 1
    log_prior = np.log([1 - 2 * _RULE_PRIOR, _RULE_PRIOR] + [_RULE_PRIOR / others] * others)
    retaliates = np.eye(1 + _MONKEYS, dtype=bool)[:, 1:]
    bite_chances = np.where(retaliates, _RETALIATION, _USUAL_BITING)  # by hypothesis and monkey
    uniforms = np.random.default_rng(seed).random((animals, _TRIALS, _MONKEYS))

    def examples_needed(avenger: int) -> ByAnimal:
        truth = 1 + avenger
        bites = np.roll(uniforms, avenger, axis=2) < bite_chances[truth]  # every avenger has the same luck
        log_likelihoods = bites @ np.log(bite_chances).T + ~bites @ np.log1p(-bite_chances).T
        posterior = decide(log_prior, log_likelihoods.cumsum(axis=1), np.eye(len(log_prior))).posterior
        return trials_to_believe(posterior[..., truth])

    return ExamplesNeeded(likely_rule=examples_needed(avenger=0), unlikely_rule=examples_needed(avenger=1))
