"""What decides a run, and the state that it passes from one generation to the next.

A run holds one population for each role. Most tasks have only the focal one.
"""

from typing import NamedTuple

import equinox as eqx
from jaxtyping import Array, Bool, Int, PyTree

from ..evolution import AbstractAlgorithm, Anatomy, Genes
from ..task import FOCAL, Task
from ._history import History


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


def tasks_by_role(task: Task) -> dict[str, Task]:
    """The focal task, and then its partners in the order of their names."""
    partners = task.partner_tasks()
    return {FOCAL: task} | {role: partners[role] for role in sorted(partners)}


def column(role: str, name: str) -> str:
    """What a role's fitness or measure is called in the tables."""
    return name if role == FOCAL else f"{role}.{name}"
