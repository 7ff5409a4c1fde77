"""The parts of what a cell computes, each under the name that a refusal gives it. Folders store those names."""

from collections import OrderedDict
from collections.abc import Mapping

import equinox as eqx
import jax
import jax.random as jr
from jaxtyping import ArrayLike, PRNGKeyArray, PyTree

from ...compiler import Target
from ...engine import Evolution, History, Member, Run, RunState, column
from ...evolution import Anatomy, GeneticAlgorithm
from ...task import Task

Parts = OrderedDict[str, list[ArrayLike]]  # tracing would sort a plain dict

_PLAIN = Target("cpu", plain=True)  # so that neither the device nor our rewriting counts
_ANY_ALGORITHM = GeneticAlgorithm()
_NO_STAGES = History()


def life_only(task: Task, population: int) -> Evolution:
    """An animal's life does not depend on how it was bred."""
    return Evolution(task, _ANY_ALGORITHM, population, history=_NO_STAGES)


def state_like(evolution: Evolution, anatomies: Mapping[str, Anatomy]) -> RunState:
    """The shapes and types of a run's state."""
    state: RunState = jax.eval_shape(lambda: Run(evolution, anatomies, jr.key(0), _PLAIN).found({}))
    return state


def parts_of_life(evolution: Evolution, anatomies: Mapping[str, Anatomy], state: RunState, key: PRNGKeyArray) -> Parts:
    """What each population meets and how it scores, in any generation and stage."""
    run_key, stimuli_key, life_key = jr.split(key, 3)
    run = Run(evolution, anatomies, run_key, _PLAIN)
    parts = Parts()
    for role in run.tasks:
        stimuli = run.stimuli(role, state, stimuli_key)
        genes = state.populations[role].genes.of(0)
        score = run.live(role, state, Member(genes, life_key), stimuli)
        parts[column(role, "stimuli")] = _arrays(stimuli)
        for name, value in score.columns.items():
            parts[column(role, f"score ({name})")] = [value]
    return parts


def parts_of_evolution(
    evolution: Evolution, anatomies: Mapping[str, Anatomy], state: RunState, key: PRNGKeyArray
) -> Parts:
    """How a run is founded, goes from one generation to the next, and is judged."""
    run_key, stimuli_key, yardstick_key = jr.split(key, 3)
    run = Run(evolution, anatomies, run_key, _PLAIN)
    parts = Parts(individual=_arrays(run.found({})))
    for role, task in run.tasks_now(state).items():
        yardstick = task.yardstick(run.stimuli(role, state, stimuli_key), yardstick_key)
        if yardstick is not None:
            ideal, blind, *compared_with = yardstick  # the rest are not arrays, so they go into the name
            parts[column(role, f"yardstick {tuple(compared_with)}")] = [ideal, blind]
    after, record = run.step(state)
    parts["the criterion"] = _arrays([after.stages_passed, after.streak])
    parts["breeding"] = _arrays(after.populations)
    for name, value in record.items():
        parts[f"the record of {name}"] = [value]
    return parts


def _arrays(tree: PyTree) -> list[ArrayLike]:
    return [leaf for leaf in jax.tree.leaves(tree) if eqx.is_array(leaf)]
