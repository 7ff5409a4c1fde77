"""Staged histories: which stage a run is in, and when it moves on."""

import operator
import re
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Bool, Int, Shaped

from ..errors import InputError, unknown_name
from ..task import Score, Task
from ._statistics import Record

_COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_NUMBER = r"[-+]?\d*\.?\d+(?:e[-+]?\d+)?"
_CONDITION = re.compile(rf"\s*(?P<column>[\w.]+)\s*(?P<comparison>[<>]=?)\s*(?P<bound>{_NUMBER})\s*")
_AND = re.compile(r"\band\b|[,&]+")


class Condition(eqx.Module):
    """A bound on something that is recorded in each generation, such as `mean_fitness>0.8`."""

    column: str
    comparison: str
    bound: float

    @classmethod
    def parse(cls, text: str) -> Self:
        match = _CONDITION.fullmatch(text)
        if match is None:
            raise InputError(f"The criterion cannot be {text!r}. Write it as 'mean_fitness>0.8 and best_error<0.1'.")
        return cls(match["column"], match["comparison"], float(match["bound"]))

    def holds(self, record: Record) -> Bool[Array, ""]:
        if self.column not in record:
            raise unknown_name("record for a criterion called", self.column, record)
        compare = _COMPARISONS[self.comparison]
        return jnp.asarray(compare(record[self.column], self.bound))


class Verdict(NamedTuple):
    stages_completed: Int[Array, ""]  # by this generation: 1 or 0
    streak: Int[Array, ""] | None  # from which the next generation starts


class History(eqx.Module):
    """Stages and a criterion that are given from outside. Where there are none, the task's own apply.

    Attributes:
        changes: the task's leaves that differ between stages, by their place in it, with a row for each stage.
        generations: for how many in a row the criterion must hold.
    """

    changes: dict[int, Any] = eqx.field(default_factory=dict)
    criterion: tuple[Condition, ...] = ()
    generations: int = 1

    @classmethod
    def of(cls, stages: Sequence[Task], criterion: str | None, generations: int) -> Self:
        """`stages` are the same task with other floats."""
        conditions = [] if criterion is None else [Condition.parse(text) for text in _AND.split(criterion)]
        return cls(_changing_leaves(stages), tuple(conditions), generations)

    def stage_count(self, task: Task) -> int:
        if not self.changes:
            return task.stage_count()
        return len(next(iter(self.changes.values())))

    def task_in(self, stage: Int[Array, ""], task: Task) -> Task:
        leaves, structure = jax.tree.flatten(task)
        for place, values in self.changes.items():
            leaves[place] = jnp.asarray(values)[stage]
        staged: Task = jax.tree.unflatten(structure, leaves)
        return staged

    def first_streak(self) -> Int[Array, ""] | None:
        """The generations in a row that have met the criterion. It is counted only if one is not enough."""
        return None if self.generations == 1 else jnp.int32(0)

    def verdict(self, task: Task, scores: Score, record: Record, streak: Int[Array, ""] | None) -> Verdict:
        """Whether the generation with these scores and this record completes a stage."""
        met = jnp.asarray(self._is_met(task, scores, record), jnp.int32)
        if streak is None:
            return Verdict(met, None)
        streak = jnp.where(met, streak + 1, 0)
        is_complete = streak == self.generations
        return Verdict(is_complete.astype(jnp.int32), jnp.where(is_complete, 0, streak))

    def _is_met(self, task: Task, scores: Score, record: Record) -> Shaped[ArrayLike, ""]:
        if not self.criterion:
            return task.meets_criterion(scores)
        return jnp.stack([condition.holds(record) for condition in self.criterion]).all()


def _changing_leaves(stages: Sequence[Task]) -> dict[int, Shaped[np.ndarray, "stages ..."]]:
    if len({jax.tree.structure(stage) for stage in stages}) > 1:
        raise InputError("The stages make tasks of different forms. Stage only settings that change no size.")
    leaves_by_stage = [jax.tree.leaves(stage) for stage in stages]
    changes = {}
    for place, values in enumerate(zip(*leaves_by_stage, strict=True)):
        first = values[0]
        if isinstance(first, str):  # text that a task derives from its settings only describes them
            continue
        if all(np.array_equal(value, first) for value in values):
            continue
        shapes = {np.shape(value) for value in values}
        if isinstance(first, int) or len(shapes) > 1:
            raise InputError("The stages change a size, which is fixed for a whole run. Stage other settings.")
        changes[place] = np.stack(values)
    return changes
