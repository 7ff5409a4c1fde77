"""Finds a Python loop in a task's code. Each of its turns is compiled on its own, which takes minutes for hundreds."""

import collections
from collections.abc import Iterator
from typing import Any, NamedTuple

import jax
import jax.random as jr
from jax.extend import core

from ...engine import Member, Run
from ...task import Score
from .._diagnosis import own_files


class PythonLoop(NamedTuple):
    """A line of a task's code, and how many times it is run while one life is traced."""

    turns: int
    file: str
    line: int


class _Operation(NamedTuple):
    primitive: str
    stack: Any  # the calls that made it, the innermost first, in a class that JAX does not export


def longest_python_loop(run: Run) -> PythonLoop | None:
    """The line of the tasks' code that makes the same operation, from the same callers, most often."""
    tests_of_ownership = [own_files(type(task)) for task in run.tasks.values()]
    traced = jax.make_jaxpr(lambda: _one_life_in_each_role(run))()
    counts = collections.Counter(_operations(traced.jaxpr))
    for operation, count in counts.most_common():
        for frame in operation.stack.frames:
            if any(is_own(frame.file_name) for is_own in tests_of_ownership):
                return PythonLoop(count, frame.file_name, frame.line_num)
    return None


def _one_life_in_each_role(run: Run) -> list[Score]:
    state = run.found({})
    key = jr.key(0)
    scores = []
    for role, population in state.populations.items():
        first_founder = Member(population.genes.of(0), key)
        scores.append(run.live(role, state, first_founder, run.stimuli(role, state, key)))
    return scores


def _operations(jaxpr: core.Jaxpr) -> Iterator[_Operation]:
    """Those of a function under `jit` come once, however often it is called."""
    waiting = [jaxpr]
    seen = {id(jaxpr)}
    while waiting:
        current = waiting.pop()
        for equation in current.eqns:
            if equation.source_info.traceback is not None:
                yield _Operation(equation.primitive.name, equation.source_info.traceback)
        for inner in core.subjaxprs(current):
            if id(inner) not in seen:
                seen.add(id(inner))
                waiting.append(inner)
