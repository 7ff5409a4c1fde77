"""One run, as pure functions: found it, and step it a generation."""

import dataclasses
import functools
import operator
from collections.abc import Callable, Mapping
from typing import NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
from jaxtyping import Array, Bool, Float, Int, Key, PRNGKeyArray, PyTree

from ..compiler import Target, population_map
from ..errors import InputError
from ..evolution import Anatomy, Evaluation, Genes, Genome
from ..task import FOCAL, Score, Task
from ._evolution import Evolution, Population, RunState, column, tasks_by_role
from ._keys import Purpose
from ._statistics import Record, summarise

Spread = Callable[[Callable[[PyTree], PyTree], PyTree], PyTree]
"""Applies a function of a population to a population, perhaps a part of it on each device."""


class Member(NamedTuple):
    """An individual that is about to be scored, or a population of them."""

    genes: Genes
    key: Key[Array, "*population"]  # for what happens in its life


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
        # An individual of each role, which lends its form, and its fixed arrays, to all the others.
        self.models = {role: task.individual(self.keys[role][Purpose.FIXED]) for role, task in self.tasks.items()}

    def _genome(self, role: str) -> Genome:
        genome = self.anatomies[role].genome(self.tasks[role])
        return dataclasses.replace(genome, on_accelerator=self.target.platform != "cpu")

    def key_for(self, role: str, purpose: Purpose, state: RunState) -> PRNGKeyArray:
        return jr.fold_in(self.keys[role][purpose], state.generation)

    def found(self, inherited: Mapping[str, Mapping[str, Array]]) -> RunState:
        """Generation 0. For a role in `inherited`, the founders have those arrays instead of random ones."""
        populations = {role: self._found(role, inherited.get(role)) for role in self.tasks}
        return RunState(
            generation=jnp.int32(0),
            stages_passed=jnp.int32(0),
            failed=jnp.bool(False),
            populations=populations,
            streak=self.evolution.history.first_streak(),
        )

    def _found(self, role: str, inherited: Mapping[str, Array] | None) -> Population:
        anatomy = self.anatomies[role]
        genome = self.genomes[role]

        def random_founder(key: PRNGKeyArray) -> dict[str, Array]:
            return anatomy.dissect(self.tasks[role].individual(key))

        if inherited is None:
            founder_keys = jr.split(self.keys[role][Purpose.FOUNDERS], self.evolution.population)
            founders = jax.vmap(random_founder)(founder_keys)
            model = anatomy.dissect(self.models[role])
        else:
            founders = dict(inherited)
            model = {name: array[0] for name, array in inherited.items()}
        genes = jax.vmap(genome.pack)(founders)
        evolving = {segment.name for segment in genome.segments}
        fixed = {name: array for name, array in model.items() if name not in evolving}
        memory = self.evolution.algorithm.init(genes, genome, self.keys[role][Purpose.MEMORY])
        return Population(genes, fixed, memory)

    def step(self, state: RunState) -> tuple[RunState, Record]:
        """Score, record and breed. A run in which some population has no finite fitness fails."""
        task = self.tasks_now(state)[FOCAL]
        evaluations = {role: self.evaluate(role, state, self.key_for(role, Purpose.LIFE, state)) for role in self.tasks}

        record: Record = {}
        offspring = {}
        failed = state.failed
        for role, evaluation in evaluations.items():
            summary = summarise(evaluation.scores)
            summary["diversity"] = self.genomes[role].diversity(state.populations[role].genes)
            record |= {column(role, name): value for name, value in summary.items()}
            failed |= summary["nonfinite"] == self.evolution.population
            offspring[role] = self._breed(role, state, evaluation)

        verdict = self.evolution.history.verdict(task, evaluations[FOCAL].scores, record, state.streak)
        stages_passed = jnp.minimum(state.stages_passed + verdict.stages_completed, self.evolution.stage_count)
        record["stages_passed"] = stages_passed.astype(float)
        return RunState(state.generation + 1, stages_passed, failed, offspring, verdict.streak), record

    def _breed(self, role: str, state: RunState, evaluation: Evaluation) -> Population:
        parents = state.populations[role]
        key = self.key_for(role, Purpose.BREEDING, state)
        algorithm = self.evolution.algorithm
        genes, memory = algorithm.breed(parents.genes, evaluation, parents.memory, self.genomes[role], key)
        return Population(genes, parents.fixed, memory)

    def is_over(self, state: RunState) -> Bool[Array, ""]:
        mastered = state.stages_passed >= self.evolution.stage_count
        return state.failed | (mastered & self.evolution.stop_at_criterion)

    def stage(self, state: RunState) -> Int[Array, ""]:
        return jnp.minimum(state.stages_passed, self.evolution.stage_count - 1)

    def tasks_now(self, state: RunState) -> dict[str, Task]:
        """Each role's task as it is in this generation and stage."""
        stage = self.stage(state)
        staged = self.evolution.history.task_in(stage, self.evolution.task)
        tasks = tasks_by_role(staged.at_moment(state.generation, stage))
        for role, task in tasks.items():
            if role != FOCAL:
                tasks[role] = task.at_moment(state.generation, stage)
        return tasks

    def stimuli(self, role: str, state: RunState, key: PRNGKeyArray) -> PyTree:
        """What everyone in a role meets in one generation: the task's trials, and a sample of its partners."""
        task = self.tasks_now(state)[role]
        trials_key, *sample_keys = jr.split(key, len(self.tasks))
        other_roles = [other for other in self.tasks if other != role]
        partners = {
            other: self._sample(other, state, task.partners_met(), sample_key)
            for other, sample_key in zip(other_roles, sample_keys, strict=True)
        }
        trials = self.target.with_fused_loops(task.stimuli)(trials_key)
        return task.meet_partners(trials, partners)

    def _sample(self, role: str, state: RunState, count: int, key: PRNGKeyArray) -> PyTree:
        drawn = jr.randint(key, (count,), 0, self.evolution.population)
        express = functools.partial(self._express, role, state)
        return eqx.filter_vmap(express)(state.populations[role].genes.of(drawn))

    def _express(self, role: str, state: RunState, genes: Genes) -> PyTree:
        """The individual that has these genes."""
        return self._assemble(role, state, self.genomes[role].unpack(genes))

    def _assemble(self, role: str, state: RunState, evolving: dict[str, Array]) -> PyTree:
        return Anatomy.assemble(self.models[role], evolving | state.populations[role].fixed)

    def live(self, role: str, state: RunState, member: Member, stimuli: PyTree) -> Score:
        """One individual's score."""
        genes, key = member
        task = self.tasks_now(state)[role]
        return _checked_score(task, self._express(role, state, genes), stimuli, key)

    def live_alone(self, role: str, state: RunState, member: Member, stimuli: PyTree) -> Score:
        """`live`, for one individual that is not part of a population."""
        life = functools.partial(self.live, role, state, member, stimuli)
        score: Score = self.target.with_fused_loops(life)()
        return score

    def _live_with_gradients(
        self, role: str, state: RunState, member: Member, stimuli: PyTree
    ) -> tuple[dict[str, Array], Score]:
        def fitness(evolving: dict[str, Array]) -> tuple[Float[Array, ""], Score]:
            task = self.tasks_now(state)[role]
            score = _checked_score(task, self._assemble(role, state, evolving), stimuli, member.key)
            return score.fitness, score

        gradients, score = jax.grad(fitness, has_aux=True)(self.genomes[role].unpack(member.genes))
        return gradients, score

    def evaluate(self, role: str, state: RunState, key: PRNGKeyArray) -> Evaluation:
        """All that the algorithm needs to know of how a population did."""
        task = self.tasks_now(state)[role]
        if not self.evolution.algorithm.needs_gradients:
            return evaluation_of(task, self.scores(role, state, key))
        gradients, scores = self._everyone(self._live_with_gradients, role, state, key)
        return evaluation_of(task, self._nonfinite_as_lowest(scores))._replace(gradients=gradients)

    def scores(self, role: str, state: RunState, key: PRNGKeyArray) -> Score:
        """The whole population's, on one generation's stimuli."""
        return self._nonfinite_as_lowest(self._everyone(self.live, role, state, key))

    def _everyone(self, live: Callable[..., PyTree], role: str, state: RunState, key: PRNGKeyArray) -> PyTree:
        stimuli_key, life_key = jr.split(key)
        stimuli = self.stimuli(role, state, stimuli_key)
        lives = population_map(functools.partial(live, role, state), self.target)
        members = Member(state.populations[role].genes, jr.split(life_key, self.evolution.population))
        return self.spread(lambda part: lives(part, stimuli), members)

    def _nonfinite_as_lowest(self, scores: Score) -> Score:
        def finite_or_lowest(fitness: Float[Array, " population"]) -> Float[Array, " population"]:
            return jnp.where(jnp.isfinite(fitness), fitness, -jnp.inf)

        # Or else XLA works a fitness out again for every tournament that it enters.
        fitness = self.target.computed_once(finite_or_lowest, scores.fitness)
        return Score(fitness, **scores.measures)


def evaluation_of(task: Task, scores: Score) -> Evaluation:
    return Evaluation(scores, jax.vmap(task.objectives_of)(scores))


def _checked_score(task: Task, individual: PyTree, stimuli: PyTree, key: PRNGKeyArray) -> Score:
    score = task.score(individual, stimuli, key)
    method = f"{type(task).__name__}.score"
    if not isinstance(score, Score):
        raise InputError(f"{method} must return Score(fitness, name=measure, …), not {type(score).__name__}.")
    for name, value in score.columns.items():
        if value.shape != ():
            raise InputError(
                f"{method} gives {name} the shape {value.shape}, but it must be one number for one "
                "individual. Take a mean or a sum over the trials."
            )
    return score
