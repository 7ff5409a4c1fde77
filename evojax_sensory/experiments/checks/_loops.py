"""Finds a Python loop in a task's code. Each of its turns is compiled on its own, which takes minutes for hundreds."""

import collections
from collections.abc import Iterator
from typing import Any, NamedTuple

import jax
import jax.random as jr
from jax.extend import core

from ...engine import Run
from ...task import Score
from .._diagnosis import own_files


class PythonLoop(NamedTuple):
    turns: int
    file: str
    line: int


def longest_python_loop(run: Run) -> PythonLoop | None:
    """The line of the tasks' code that makes the same operation, from the same callers, most often."""
    owners = [own_files(type(task)) for task in run.tasks.values()]
    turns = collections.Counter(_operations(jax.make_jaxpr(lambda: _one_life_of_each(run))().jaxpr))
    for (_, stack), count in turns.most_common():
        if frames := [frame for frame in stack.frames if any(is_own(frame.file_name) for is_own in owners)]:
            return PythonLoop(count, frames[0].file_name, frames[0].line_num)
    return None


def _one_life_of_each(run: Run) -> list[Score]:
    state = run.found({})
    key = jr.key(0)
    return [
        run.live(role, state, (population.genes.of(0), key), run.stimuli(role, state, key))
        for role, population in state.populations.items()
    ]


def _operations(jaxpr: core.Jaxpr) -> Iterator[tuple[str, Any]]:
    """Each one's name and the stack that made it. A function under `jit` is one, however often it is called."""
    waiting = [jaxpr]
    seen = {id(jaxpr)}
    while waiting:
        current = waiting.pop()
        for equation in current.eqns:
            if equation.source_info.traceback is not None:
                yield equation.primitive.name, equation.source_info.traceback
        for inner in core.subjaxprs(current):
            if id(inner) not in seen:
                seen.add(id(inner))
                waiting.append(inner)
