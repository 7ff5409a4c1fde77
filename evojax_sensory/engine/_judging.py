"""The end of a run: choosing its champions, and scoring them on fresh stimuli."""

import functools
from collections import OrderedDict
from typing import NamedTuple, Self

import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
from jax import lax
from jaxtyping import Array, Bool, Float, Int, Key, PRNGKeyArray

from ..errors import unknown_name
from ..evolution import Evaluation, Genes
from ..observers import efficiency
from ..task import FOCAL, Score, Yardstick
from ._evolution import RunState
from ._keys import Purpose
from ._run import Member, Run, evaluation_of
from ._statistics import Record, as_table, viable_mean

CONTEST_ROUNDS = 4
"""The champion is the fittest of the last population over this many fresh generations' worth of stimuli."""
FRESH_ROUNDS = 32
"""It is then scored on this many more, which played no part in choosing it."""
_TABLE_COLUMNS = ("run", "replicate", "generations")
_YARDSTICK_COLUMNS = ("achieved", "ideal", "blind", "efficiency")


class Front(NamedTuple):
    """A last population, for an algorithm with several aims. Its scores played no part in choosing members."""

    members: Bool[Array, " population"]
    scores: OrderedDict[str, Float[Array, " population"]]  # the objectives first; a dict would lose that under `jit`


class Champion(NamedTuple):
    genes: Genes
    score: Score  # the mean over fresh rounds
    nonfinite: Int[Array, ""]  # rounds left out of that mean
    front: Front | None = None


class Payoffs(eqx.Module):
    """A `Yardstick` in a form that a compiled loop can stack."""

    ideal_and_blind: Float[Array, "*rounds 2"]
    measure: str = eqx.field(static=True)
    survival: bool = eqx.field(static=True)

    @classmethod
    def of(cls, yardstick: Yardstick) -> Self:
        yardstick = Yardstick(*yardstick)  # a task may give a plain pair
        return cls(jnp.array([yardstick.ideal, yardstick.blind], float), yardstick.measure, yardstick.survival)

    def compared_with(self, means: Record, viable: Bool[Array, " rounds"]) -> Record:
        if self.measure not in means:
            raise unknown_name("measure for the yardstick called", self.measure, means)
        achieved = means[self.measure]
        ideal, blind = viable_mean(self.ideal_and_blind.T, viable)
        rating = efficiency(achieved, ideal, blind, self.survival)
        return dict(zip(_YARDSTICK_COLUMNS, (achieved, ideal, blind, rating), strict=True))


def judge(run: Run, state: RunState) -> dict[str, Champion]:
    return {role: _judge(run, role, state) for role in run.tasks}


def _judge(run: Run, role: str, state: RunState) -> Champion:
    contest_keys = jr.split(run.key_for(role, Purpose.CONTEST, state), CONTEST_ROUNDS)
    contest = lax.map(functools.partial(run.scores, role, state), contest_keys)
    genes = state.populations[role].genes.of(_winner(contest.fitness))

    keys = fresh_keys(run, role, state)
    scores, payoffs = lax.map(functools.partial(fresh_round, run, role, state, genes), keys)
    viable = jnp.isfinite(scores.fitness)
    fitness, *means = viable_mean(as_table(scores), viable)
    measures = dict(zip(scores.measures, means, strict=True))

    outcomes = as_outcomes(measures, has_yardstick=payoffs is not None)
    if payoffs is not None:
        outcomes |= payoffs.compared_with({"fitness": fitness} | measures, viable)
    if role == FOCAL and run.evolution.stage_count > 1:
        outcomes["stages_left"] = run.evolution.stage_count - 1 - run.stage(state)
    front = _front(run, state, contest, keys) if role == FOCAL else None
    return Champion(genes, Score(fitness, **outcomes), jnp.sum(~viable), front)


def _winner(fitness: Float[Array, "rounds population"]) -> Int[Array, ""]:
    """The fittest on average, among those whose fitness was finite most often."""
    viable = jnp.isfinite(fitness)
    merit = (jnp.where(viable, fitness, 0) / len(fitness)).sum(0)
    viable_rounds = viable.sum(0)
    is_eligible = viable_rounds == viable_rounds.max()
    return jnp.where(is_eligible, merit, -jnp.inf).argmax()


def fresh_keys(run: Run, role: str, state: RunState) -> Key[Array, " rounds"]:
    return jr.split(run.key_for(role, Purpose.FRESH, state), FRESH_ROUNDS)


def fresh_round(run: Run, role: str, state: RunState, genes: Genes, key: PRNGKeyArray) -> tuple[Score, Payoffs | None]:
    """One individual's life on stimuli of its own, and the yardstick on those stimuli."""
    stimuli_key, life_key = jr.split(key)
    stimuli = run.stimuli(role, state, stimuli_key)
    yardstick = run.tasks_now(state)[role].yardstick(stimuli, life_key)
    score = run.live_alone(role, state, Member(genes, life_key), stimuli)
    if yardstick is None:
        return score, None
    return score, Payoffs.of(yardstick)


def _front(run: Run, state: RunState, contest: Score, keys: Key[Array, " rounds"]) -> Front | None:
    """Members are chosen by the contest, and then everyone is scored on the fresh rounds."""
    algorithm = run.evolution.algorithm

    def averaged(rounds: Score) -> Evaluation:
        means = jax.tree.map(lambda values: (values / len(values)).sum(0), rounds)
        return evaluation_of(run.tasks_now(state)[FOCAL], means)

    in_contest = averaged(contest)
    if not algorithm.aims(in_contest):
        return None
    fresh = averaged(lax.map(functools.partial(run.scores, FOCAL, state), keys))
    aims = {name.removeprefix("-"): values for name, values in algorithm.aims(fresh).items()}
    measures = fresh.scores.measures
    namesakes = {name for name in aims if name in measures and aims[name] is not measures[name]}
    scores = aims | {"fitness": fresh.scores.fitness} | _apart_from(namesakes, measures)
    columns = _apart_from({*_TABLE_COLUMNS, "individual"}, scores)
    return Front(algorithm.members(in_contest), OrderedDict(columns))


def as_outcomes(measures: dict[str, Array], has_yardstick: bool) -> dict[str, Array]:
    """Under the names that runs.csv gives them."""
    taken = {*_TABLE_COLUMNS, "stages_left"}
    if has_yardstick:
        taken.update(_YARDSTICK_COLUMNS)
    return _apart_from(taken, measures)


def _apart_from(taken: set[str], measures: dict[str, Array]) -> dict[str, Array]:
    """A measure with the name of one of our own columns gets a prefix, so that neither hides the other."""
    return {f"measured_{name}" if name in taken else name: value for name, value in measures.items()}
