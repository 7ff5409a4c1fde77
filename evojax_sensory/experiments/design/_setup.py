"""An experiment once it is resolved: every setting of every cell."""

import dataclasses
import functools
from typing import Any

from ...engine import Evolution, History
from ...evolution import AbstractAlgorithm
from ...settings import Configurable, kind_of
from ...task import Task
from ..store import RunNumbering
from ._options import Schedule
from ._owners import ALGORITHM, Owners, declares
from ._stages import staged_tasks


@dataclasses.dataclass(frozen=True)
class Setup:
    """Every setting of one cell.

    Attributes:
        stages: for each staged setting of the task, its value in each stage. `task` has the last of them.
    """

    task: Task
    algorithm: AbstractAlgorithm
    schedule: Schedule
    stages: dict[str, list[float]]

    @property
    def owners(self) -> Owners:
        return Owners(self.task, self.algorithm, self.schedule)

    @property
    def parts(self) -> dict[str, Configurable]:
        """The task, the algorithm and the schedule, by those names."""
        return self.owners._asdict()

    @functools.cached_property
    def evolution(self) -> Evolution:
        """What the engine needs of this cell."""
        schedule = self.schedule
        tasks = staged_tasks(self.task, self.stages, has_criterion=schedule.criterion is not None)
        history = History.of(tasks, schedule.criterion, schedule.criterion_generations)
        return Evolution(self.task, self.algorithm, schedule.population, schedule.stop_at_criterion, history)

    def value_of(self, name: str) -> Any:
        """The value of a setting, with a part given as its kind.

        It is `dataclasses.MISSING` if this cell has no such setting, as when it is that of another cell's algorithm.
        """
        if name == ALGORITHM and not declares(self.task, ALGORITHM):
            return kind_of(self.algorithm)
        address = self.owners.address_of(name)
        if address is None:
            return dataclasses.MISSING
        value: object = self.parts[address.owner]
        for field in address.name.split("."):
            value = getattr(value, field, dataclasses.MISSING)
        if isinstance(value, Configurable):
            return getattr(value, "kind", value)
        return value


@dataclasses.dataclass(frozen=True)
class Experiment:
    """A checked experiment, ready to be run.

    Attributes:
        source: the name or the file by which another process can find the task, if there is one.
        base: what the cells were made from, without their swept values.
        cells: the swept values of each cell.
        setups: all the settings of each cell.
    """

    source: str | None
    base: Setup
    cells: list[dict[str, Any]]
    setups: list[Setup]

    @property
    def schedule(self) -> Schedule:
        return self.base.schedule

    @property
    def numbering(self) -> RunNumbering:
        return RunNumbering(self.schedule.replicates, len(self.cells))
