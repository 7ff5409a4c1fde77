"""An experiment once it is resolved: every setting of every cell."""

import dataclasses
import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...engine import Evolution, History
from ...errors import InputError, unknown_name
from ...evolution import AbstractAlgorithm
from ...settings import (
    Configurable,
    declared_settings,
    describe_settings,
    setting,
)
from ...task import Task
from ..store import RunNumbering
from ._stages import staged_tasks

TASK, ALGORITHM, SCHEDULE = "task", "algorithm", "schedule"


class Schedule(Configurable):
    """How much evolution there is."""

    generations: int = setting(200, "generations in each run", ge=0, le=10**9)
    population: int = setting(128, "individuals in each population", ge=2, le=10**9)
    replicates: int = setting(16, "independent runs of each cell of the sweep", ge=1, le=10**7)
    seed: int = setting(0, "decides all random numbers", ge=0, lt=2**32)
    snapshot_every: int = setting(0, "also keep the populations this often; 0: only the last", unit="generations", ge=0)
    stop_at_criterion: bool = setting(False, "end a run when it meets the criterion in its last stage")
    criterion: str | None = setting(None, "such as 'mean_fitness>0.8 and best_error<0.1'; none: the task's own")
    criterion_generations: int = setting(1, "generations in a row in which the criterion must hold", ge=1, le=10**9)
    founders: Path | None = setting(None, "a result folder whose last populations found the runs")


@dataclasses.dataclass(frozen=True)
class Setup:
    """Every setting of one cell. Names without a prefix are the task's first, then the others'."""

    task: Task
    algorithm: AbstractAlgorithm
    schedule: Schedule
    stages: dict[str, list[float]]  # settings of the task, which itself has the last value of each

    @property
    def parts(self) -> dict[str, Any]:
        return {TASK: self.task, ALGORITHM: self.algorithm, SCHEDULE: self.schedule}

    @functools.cached_property
    def evolution(self) -> Evolution:
        schedule = self.schedule
        stages = staged_tasks(self.task, self.stages, has_criterion=schedule.criterion is not None)
        history = History.of(stages, schedule.criterion, schedule.criterion_generations)
        return Evolution(self.task, self.algorithm, schedule.population, schedule.stop_at_criterion, history)

    def value_of(self, name: str) -> Any:
        """The value of a setting, or `dataclasses.MISSING` if this cell's parts do not have it."""
        if name == ALGORITHM and name not in declared_settings(type(self.task)):
            return getattr(self.algorithm, "kind", type(self.algorithm).__qualname__)
        try:
            owner, inner = owner_of(name, self.parts)
        except InputError:  # it is another cell's algorithm's
            return dataclasses.MISSING
        value = getattr(self, owner)
        for attribute in inner.split("."):
            value = getattr(value, attribute, dataclasses.MISSING)
        return getattr(value, "kind", value) if isinstance(value, Configurable) else value


@dataclasses.dataclass(frozen=True)
class Experiment:
    source: str | None  # how the command would name the task, if it can
    base: Setup
    cells: list[dict[str, Any]]  # the swept values of each cell
    setups: list[Setup]

    @property
    def schedule(self) -> Schedule:
        return self.base.schedule

    @property
    def numbering(self) -> RunNumbering:
        return RunNumbering(self.schedule.replicates, len(self.cells))


def owner_of(name: str, subjects: Mapping[str, Any]) -> tuple[str, str]:
    head, _, rest = name.partition(".")
    for owner, subject in subjects.items():
        if head in declared_settings(subject if isinstance(subject, type) else type(subject)):
            return owner, name
    if head in subjects and rest:
        return head, rest
    raise unknown_name(
        "setting", name, (known for subject in subjects.values() for known in describe_settings(subject))
    )
