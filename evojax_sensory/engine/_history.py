"""Staged histories: which stage a run is in, and when it moves on."""

import operator
import re
from collections.abc import Mapping, Sequence
from typing import Any, Self

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int

from ..errors import InputError, unknown_name
from ..task import Score, Task

_COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_CONDITION = re.compile(rf"\s*([\w.]+)\s*({'|'.join(_COMPARISONS)})\s*([-+]?\d*\.?\d+(?:e[-+]?\d+)?)\s*")


class Condition(eqx.Module):
    """A bound on something that is recorded in each generation, such as `mean_fitness>0.8`."""

    column: str
    comparison: str
    bound: float

    @classmethod
    def parse(cls, text: str) -> Self:
        if not (match := _CONDITION.fullmatch(text)):
            raise InputError(f"The criterion cannot be {text!r}. Write it as 'mean_fitness>0.8 and best_error<0.1'.")
        return cls(match[1], match[2], float(match[3]))

    def holds(self, record: Mapping[str, Float[Array, ""]]) -> Bool[Array, ""]:
        if self.column not in record:
            raise unknown_name("record for a criterion called", self.column, record)
        return jnp.asarray(_COMPARISONS[self.comparison](record[self.column], self.bound))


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
        conditions = () if criterion is None else tuple(map(Condition.parse, re.split(r"\band\b|[,&]+", criterion)))
        if len({jax.tree.structure(stage) for stage in stages}) > 1:
            raise InputError("The stages make tasks of different forms. Stage only settings that change no size.")
        changes = {}
        for place, leaves in enumerate(zip(*map(jax.tree.leaves, stages), strict=True)):
            if isinstance(leaves[0], str) or all(np.array_equal(leaf, leaves[0]) for leaf in leaves):
                continue  # text that a task derives from its settings only describes them
            if isinstance(leaves[0], int) or len(set(map(np.shape, leaves))) > 1:
                raise InputError("The stages change a size, which is fixed for a whole run. Stage other settings.")
            changes[place] = np.stack(leaves)
        return cls(changes, conditions, generations)

    def stage_count(self, task: Task) -> int:
        return len(next(iter(self.changes.values()))) if self.changes else task.stage_count()

    def task_in(self, stage: Int[Array, ""], task: Task) -> Task:
        leaves, structure = jax.tree.flatten(task)
        for place, values in self.changes.items():
            leaves[place] = jnp.asarray(values)[stage]
        return jax.tree.unflatten(structure, leaves)  # type: ignore[no-any-return]

    def first_streak(self) -> Int[Array, ""] | None:
        """The generations in a row that have met the criterion. It is counted only if one is not enough."""
        return None if self.generations == 1 else jnp.int32(0)

    def passes(
        self, task: Task, scores: Score, record: Mapping[str, Float[Array, ""]], streak: Int[Array, ""] | None
    ) -> tuple[Int[Array, ""], Int[Array, ""] | None]:
        """1 if this generation completes a stage and else 0, and the streak that the next one starts from."""
        verdicts = [each.holds(record) for each in self.criterion]
        met = jnp.asarray(jnp.stack(verdicts).all() if verdicts else task.meets_criterion(scores), jnp.int32)
        if streak is None:
            return met, None
        streak = jnp.where(met, streak + 1, 0)
        is_complete = streak == self.generations
        return is_complete.astype(jnp.int32), jnp.where(is_complete, 0, streak)
