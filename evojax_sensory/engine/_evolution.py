"""One run, as pure functions: found it, and step it a generation.

A run holds one population for each role. Most tasks have only the focal one.
"""

import dataclasses
import enum
import functools
import operator
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
from jaxtyping import Array, Bool, Float, Int, PRNGKeyArray, PyTree, UInt32

from ..compiler import Target, population_map
from ..errors import InputError
from ..evolution import AbstractAlgorithm, Anatomy, Evaluation, Genes, Genome
from ..task import FOCAL, Score, Task
from ._history import History
from ._statistics import summarise

Spread = Callable[[Callable[[PyTree], PyTree], PyTree], PyTree]
"""Applies a function of a population to a population, perhaps a part of it on each device."""


class Purpose(enum.IntEnum):
    FOUNDERS = 0
    FIXED = 1
    MEMORY = 2
    LIFE = 3
    BREEDING = 4
    CONTEST = 5
    FRESH = 6


class Population(NamedTuple):
    genes: Genes
    fixed: dict[str, Array]  # the arrays that do not evolve
    memory: PyTree  # the algorithm's


class RunState(NamedTuple):
    generation: Int[Array, ""]  # of the populations, which have not been scored yet
    stages_passed: Int[Array, ""]
    failed: Bool[Array, ""]
    populations: dict[str, Population]
    streak: Int[Array, ""] | None = None  # generations in a row that have met the criterion


class Evolution(eqx.Module):
    """Everything that decides a run, but its random numbers."""

    task: Task
    algorithm: AbstractAlgorithm
    population: int
    stop_at_criterion: bool = False
    history: History = eqx.field(default_factory=History)

    @property
    def stage_count(self) -> int:
        return self.history.stage_count(self.task)

    def anatomies(self) -> dict[str, Anatomy]:
        return {role: Anatomy.of(task) for role, task in tasks_by_role(self.task).items()}


def tasks_by_role(task: Task) -> dict[str, Task]:
    """The task of each role."""
    return {FOCAL: task, **dict(sorted(task.partner_tasks().items()))}


def column(role: str, name: str) -> str:
    return name if role == FOCAL else f"{role}.{name}"


def run_key(seed: UInt32[Array, ""], replicate: UInt32[Array, ""]) -> PRNGKeyArray:
    # threefry4x32 draws faster, but in JAX 0.10 a chain of a few splits of it takes minutes to compile.
    return jr.fold_in(jr.key(seed, impl="threefry2x32"), replicate)


class Run:
    """The functions of one run. It is made inside the compiled program, where floats and the key are traced."""

    def __init__(
        self,
        evolution: Evolution,
        anatomies: Mapping[str, Anatomy],
        key: PRNGKeyArray,
        target: Target,
        spread: Spread = operator.call,
    ) -> None:
        self.evolution = evolution
        self.anatomies = anatomies
        self.key = key
        self.target = target
        self.spread = spread
        self.tasks = tasks_by_role(evolution.task)
        self.genomes = {role: self._genome(role) for role in self.tasks}
        keys = jr.split(key, (len(self.tasks), len(Purpose)))
        self.keys = dict(zip(self.tasks, keys, strict=True))
        self.models = {role: task.individual(self.keys[role][Purpose.FIXED]) for role, task in self.tasks.items()}

    def _genome(self, role: str) -> Genome:
        genome = self.anatomies[role].genome(self.tasks[role])
        return dataclasses.replace(genome, on_accelerator=self.target.platform != "cpu")

    def found(self, inherited: Mapping[str, Mapping[str, Array]]) -> RunState:
        """Generation 0. For a role in `inherited`, the founders have those arrays instead of random ones."""
        populations = {role: self._found(role, inherited.get(role)) for role in self.tasks}
        return RunState(jnp.int32(0), jnp.int32(0), jnp.bool(False), populations, self.evolution.history.first_streak())

    def _found(self, role: str, inherited: Mapping[str, Array] | None) -> Population:
        anatomy, genome, keys = self.anatomies[role], self.genomes[role], self.keys[role]
        if inherited is None:
            founder_keys = jr.split(keys[Purpose.FOUNDERS], self.evolution.population)
            founders = jax.vmap(lambda key: anatomy.dissect(self.tasks[role].individual(key)))(founder_keys)
            model = anatomy.dissect(self.models[role])
        else:
            founders, model = dict(inherited), {name: array[0] for name, array in inherited.items()}
        genes, evolving = jax.vmap(genome.pack)(founders), {segment.name for segment in genome.segments}
        fixed = {name: array for name, array in model.items() if name not in evolving}
        return Population(genes, fixed, self.evolution.algorithm.init(genes, genome, keys[Purpose.MEMORY]))

    def is_over(self, state: RunState) -> Bool[Array, ""]:
        mastered = state.stages_passed >= self.evolution.stage_count
        return state.failed | (mastered & self.evolution.stop_at_criterion)

    def step(self, state: RunState) -> tuple[RunState, dict[str, Float[Array, ""]]]:
        """Score, record and breed. A run in which some population has no finite fitness fails."""
        tasks, populations, failed = self.tasks_now(state), {}, state.failed
        record: dict[str, Array] = {}
        evaluations = {role: self.evaluate(role, state, self.key_for(role, Purpose.LIFE, state)) for role in tasks}
        for role, evaluation in evaluations.items():
            genes, fixed, memory = state.populations[role]
            summary = summarise(evaluation.scores) | {"diversity": self.genomes[role].diversity(genes)}
            record |= {column(role, name): value for name, value in summary.items()}
            failed |= summary["nonfinite"] == self.evolution.population
            key = self.key_for(role, Purpose.BREEDING, state)
            genes, memory = self.evolution.algorithm.breed(genes, evaluation, memory, self.genomes[role], key)
            populations[role] = Population(genes, fixed, memory)
        passes, streak = self.evolution.history.passes(tasks[FOCAL], evaluations[FOCAL].scores, record, state.streak)
        passed = jnp.minimum(state.stages_passed + passes, self.evolution.stage_count)
        record["stages_passed"] = passed.astype(float)
        return RunState(state.generation + 1, passed, failed, populations, streak), record

    def key_for(self, role: str, purpose: Purpose, state: RunState) -> PRNGKeyArray:
        return jr.fold_in(self.keys[role][purpose], state.generation)

    def stage(self, state: RunState) -> Int[Array, ""]:
        return jnp.minimum(state.stages_passed, self.evolution.stage_count - 1)

    def tasks_now(self, state: RunState) -> dict[str, Task]:
        stage = self.stage(state)
        task = self.evolution.history.task_in(stage, self.evolution.task)
        focal, *partners = tasks_by_role(task.at_moment(state.generation, stage)).items()
        return dict([focal, *((role, each.at_moment(state.generation, stage)) for role, each in partners)])

    def _express(self, role: str, state: RunState, genes: Genes) -> PyTree:
        return Anatomy.assemble(self.models[role], self.genomes[role].unpack(genes) | state.populations[role].fixed)

    def stimuli(self, role: str, state: RunState, key: PRNGKeyArray) -> PyTree:
        task, (own_key, *sample_keys) = self.tasks_now(state)[role], jr.split(key, len(self.tasks))
        others, partners = [other for other in self.tasks if other != role], {}
        for other, sample_key in zip(others, sample_keys, strict=True):
            drawn = jr.randint(sample_key, (task.partners_met(),), 0, self.evolution.population)
            express = functools.partial(self._express, other, state)
            partners[other] = eqx.filter_vmap(express)(state.populations[other].genes.of(drawn))
        return task.meet_partners(self.target.with_fused_loops(task.stimuli)(own_key), partners)

    def live(self, role: str, state: RunState, member: tuple[Genes, PRNGKeyArray], stimuli: PyTree) -> Score:
        task = self.tasks_now(state)[role]
        return _checked(task.score(self._express(role, state, member[0]), stimuli, member[1]), task)

    def live_alone(self, role: str, state: RunState, member: tuple[Genes, PRNGKeyArray], stimuli: PyTree) -> Score:
        """`live`, for one individual that is not part of a population."""
        score: Score = self.target.with_fused_loops(lambda: self.live(role, state, member, stimuli))()
        return score

    def _live_with_gradients(
        self, role: str, state: RunState, member: tuple[Genes, PRNGKeyArray], stimuli: PyTree
    ) -> tuple[dict[str, Array], Score]:
        def fitness(arrays: dict[str, Array]) -> tuple[Array, Score]:
            task = self.tasks_now(state)[role]
            individual = Anatomy.assemble(self.models[role], arrays | state.populations[role].fixed)
            return (score := _checked(task.score(individual, stimuli, member[1]), task)).fitness, score

        return jax.grad(fitness, has_aux=True)(self.genomes[role].unpack(member[0]))  # type: ignore[no-any-return]

    def evaluate(self, role: str, state: RunState, key: PRNGKeyArray) -> Evaluation:
        task = self.tasks_now(state)[role]
        if not self.evolution.algorithm.needs_gradients:
            return evaluation_of(task, self.scores(role, state, key))
        gradients, scores = self._everyone(self._live_with_gradients, role, state, key)
        return evaluation_of(task, self._with_losers(scores))._replace(gradients=gradients)

    def scores(self, role: str, state: RunState, key: PRNGKeyArray) -> Score:
        return self._with_losers(self._everyone(self.live, role, state, key))

    def _everyone(self, live: Callable[..., PyTree], role: str, state: RunState, key: PRNGKeyArray) -> Any:
        stimuli_key, life_key = jr.split(key)
        stimuli = self.stimuli(role, state, stimuli_key)
        lives = population_map(functools.partial(live, role, state), self.target)
        members = state.populations[role].genes, jr.split(life_key, self.evolution.population)
        return self.spread(lambda part: lives(part, stimuli), members)

    def _with_losers(self, scores: Score) -> Score:
        def finite_or_lowest(fitness: Float[Array, " population"]) -> Float[Array, " population"]:
            return jnp.where(jnp.isfinite(fitness), fitness, -jnp.inf)

        # Or else XLA works a fitness out again for every tournament that it enters.
        return Score(self.target.computed_once(finite_or_lowest, scores.fitness), **scores.measures)


def evaluation_of(task: Task, scores: Score) -> Evaluation:
    return Evaluation(scores, jax.vmap(task.objectives_of)(scores))


def _checked(score: Score, task: Task) -> Score:
    method = f"{type(task).__name__}.score"
    if not isinstance(score, Score):
        raise InputError(f"{method} must return Score(fitness, name=measure, …), not {type(score).__name__}.")
    for name, value in {"fitness": score.fitness, **score.measures}.items():
        if value.shape != ():
            raise InputError(
                f"{method} gives {name} the shape {value.shape}, but it must be one number for one "
                "individual. Take a mean or a sum over the trials."
            )
    return score
