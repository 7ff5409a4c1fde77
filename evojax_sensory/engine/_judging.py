"""The end of a run: choosing its champions, and scoring them on fresh stimuli."""

import functools
from collections import OrderedDict
from typing import NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
from jax import lax
from jaxtyping import Array, Bool, Float, Int, PRNGKeyArray

from ..errors import unknown_name
from ..evolution import Evaluation, Genes
from ..observers import efficiency
from ..task import FOCAL, Score, Yardstick
from ._evolution import Purpose, Run, RunState, evaluation_of
from ._statistics import as_table, viable_mean

CONTEST_ROUNDS = 4
"""The champion is the fittest of the last population over this many fresh generations' worth of stimuli."""
FRESH_ROUNDS = 32
"""It is then scored on this many more, which played no part in choosing it."""
_TABLE_COLUMNS = "run", "replicate", "generations"
_YARDSTICK_COLUMNS = "achieved", "ideal", "blind", "efficiency"


class Front(NamedTuple):
    """A last population, for an algorithm with several aims. Its scores played no part in choosing members."""

    members: Bool[Array, " population"]
    scores: OrderedDict[str, Float[Array, " population"]]  # the objectives first; a dict would lose that under `jit`


class Champion(NamedTuple):
    genes: Genes
    score: Score  # the mean over fresh rounds
    nonfinite: Int[Array, ""]  # rounds left out of that mean
    front: Front | None = None


class _Comparison(eqx.Module):
    """A `Yardstick` in a form that a compiled loop can stack."""

    payoffs: Float[Array, "*rounds 2"]
    measure: str = eqx.field(static=True)
    survival: bool = eqx.field(static=True)

    @classmethod
    def of(cls, yardstick: Yardstick | None) -> "_Comparison | None":
        return None if yardstick is None else cls(jnp.array(yardstick[:2], float), *Yardstick(*yardstick)[2:])

    def against(
        self, means: dict[str, Float[Array, ""]], viable: Bool[Array, " rounds"]
    ) -> dict[str, Float[Array, ""]]:
        if self.measure not in means:
            raise unknown_name("measure for the yardstick called", self.measure, means)
        achieved, (ideal, blind) = means[self.measure], viable_mean(self.payoffs.T, viable)
        rating = efficiency(achieved, ideal, blind, self.survival)
        return dict(zip(_YARDSTICK_COLUMNS, (achieved, ideal, blind, rating), strict=True))


def judge(run: Run, state: RunState) -> dict[str, Champion]:
    return {role: _judge(run, role, state) for role in run.tasks}


def _judge(run: Run, role: str, state: RunState) -> Champion:
    rounds = jr.split(run.key_for(role, Purpose.CONTEST, state), CONTEST_ROUNDS)
    contest = lax.map(functools.partial(run.scores, role, state), rounds)
    viable = jnp.isfinite(contest.fitness)
    merit = (jnp.where(viable, contest.fitness, 0) / CONTEST_ROUNDS).sum(0)
    most_often_viable = viable.sum(0) == viable.sum(0).max()
    genes = state.populations[role].genes.of(jnp.where(most_often_viable, merit, -jnp.inf).argmax())

    rounds = fresh_keys(run, role, state)
    scores, yardstick = lax.map(functools.partial(fresh_round, run, role, state, genes), rounds)
    viable = jnp.isfinite(scores.fitness)
    fitness, *means = viable_mean(as_table(scores), viable)
    measures = dict(zip(scores.measures, means, strict=True))
    ours = {} if yardstick is None else yardstick.against({"fitness": fitness} | measures, viable)
    if role == FOCAL and run.evolution.stage_count > 1:
        ours["stages_left"] = run.evolution.stage_count - 1 - run.stage(state)
    measures = as_outcomes(measures, has_yardstick=yardstick is not None) | ours
    front = _front(run, state, contest, rounds) if role == FOCAL else None
    return Champion(genes, Score(fitness, **measures), jnp.sum(~viable), front)


def fresh_keys(run: Run, role: str, state: RunState) -> PRNGKeyArray:
    return jr.split(run.key_for(role, Purpose.FRESH, state), FRESH_ROUNDS)


def fresh_round(
    run: Run, role: str, state: RunState, genes: Genes, key: PRNGKeyArray
) -> tuple[Score, _Comparison | None]:
    """One individual's life on stimuli of its own, and the yardstick on those stimuli."""
    stimuli_key, life_key = jr.split(key)
    stimuli = run.stimuli(role, state, stimuli_key)
    yardstick = run.tasks_now(state)[role].yardstick(stimuli, life_key)
    return run.live_alone(role, state, (genes, life_key), stimuli), _Comparison.of(yardstick)


def _front(run: Run, state: RunState, contest: Score, fresh_rounds: PRNGKeyArray) -> Front | None:
    def averaged(rounds: Score) -> Evaluation:
        means = jax.tree.map(lambda values: (values / len(values)).sum(0), rounds)
        return evaluation_of(run.tasks_now(state)[FOCAL], means)

    if not (algorithm := run.evolution.algorithm).aims(chosen_on := averaged(contest)):
        return None
    fresh = averaged(lax.map(functools.partial(run.scores, FOCAL, state), fresh_rounds))
    named = {name.removeprefix("-"): values for name, values in algorithm.aims(fresh).items()}
    measures = fresh.scores.measures
    namesakes = {name for name in named if name in measures and named[name] is not measures[name]}
    scores = named | {"fitness": fresh.scores.fitness} | _apart_from(namesakes, measures)
    return Front(algorithm.members(chosen_on), OrderedDict(_apart_from({*_TABLE_COLUMNS, "individual"}, scores)))


def as_outcomes(measures: dict[str, Array], has_yardstick: bool) -> dict[str, Array]:
    """Under the names that runs.csv gives them."""
    taken = {*_TABLE_COLUMNS, "stages_left"}
    if has_yardstick:
        taken.update(_YARDSTICK_COLUMNS)
    return _apart_from(taken, measures)


def _apart_from(taken: set[str], measures: dict[str, Array]) -> dict[str, Array]:
    """A measure with the name of one of our own columns gets a prefix, so that neither hides the other."""
    return {f"measured_{name}" if name in taken else name: value for name, value in measures.items()}
