"""What a study declares."""

import abc
import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

import equinox as eqx
import pandas as pd

from ..experiments.design import describe_task, find_task
from ..experiments.results import Results
from ..settings import Configurable, setting
from ..task import Illustration, Task
from ._claims import Claim

QUICK_REPLICATES = 8
_SETTINGS_OF_SELECTION = "selection", "algorithm", "objectives"


@dataclasses.dataclass(frozen=True)
class Arm:
    """One experiment of a study. The fields are as for `evolve`; `settings` also takes `generations` and the like."""

    task: Task | type[Task] | str
    settings: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    sweep: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    cells: Sequence[Mapping[str, Any]] = ()
    protocol: str | None = None
    stages: Mapping[str, Any] = dataclasses.field(default_factory=dict)

    def under_drift(self) -> "Arm":
        """The control: the same experiment with selection switched off."""
        kept = {name: value for name, value in self.settings.items() if not _decides_selection(name)}
        return dataclasses.replace(self, settings=kept | {"algorithm.selection": "drift"})


class Study(Configurable):
    """Experiments, controls and claims. The fields are its settings.

    All arms share their replicates' random numbers, so comparisons between them are paired.
    """

    replicates: int = setting(32, "independent runs of each cell of each arm", ge=2)
    seed: int = setting(0, "decides all random numbers", ge=0, lt=2**32)
    quick: bool = setting(
        False, f"a rehearsal, with at most {QUICK_REPLICATES} replicates and whatever else the study cuts"
    )
    arm_settings: tuple[str, ...] = eqx.field(
        default=(), kw_only=True, metadata={"meaning": "gathers any NAME=VALUE that is set for the tasks or their runs"}
    )

    @abc.abstractmethod
    def arms(self) -> Mapping[str, Arm]:
        """The experiments, by the names of their folders."""

    def settings_for(self, task: Task | type[Task] | str) -> dict[str, str]:
        """Those of `arm_settings` that runs of this task take. Its arms get them without asking."""
        if not self.arm_settings:
            return {}
        known: set[str] = set()
        for settings in describe_task(_class_of(task)).values():
            known.update(settings)
        return {name: value for name, value in parse_arm_settings(self.arm_settings).items() if name in known}

    def check_inputs(self, tasks: Mapping[str, Task]) -> None:
        """Given each arm's task, refuse before anything is run what `claims` would refuse afterwards."""

    @abc.abstractmethod
    def claims(self, results: Mapping[str, Results]) -> Sequence[Claim]:
        """The claims, estimated from each arm's results."""

    def report_tables(self, results: Mapping[str, Results]) -> Mapping[str, pd.DataFrame]:
        """The numbers behind the claims and figures, which are saved as NAME.csv."""
        return {}

    def report_figures(self, results: Mapping[str, Results]) -> Sequence[Illustration]:
        """The study's own figures."""
        return ()


def parse_arm_settings(texts: Sequence[str]) -> dict[str, str]:
    """The value of each NAME=VALUE, by its name."""
    values = {}
    for text in texts:
        name, _, value = text.partition("=")
        values[name] = value
    return values


def _decides_selection(name: str) -> bool:
    field, _, _ = name.removeprefix("algorithm.").partition(".")
    return field in _SETTINGS_OF_SELECTION


def _class_of(task: Task | type[Task] | str) -> type[Task]:
    if isinstance(task, str):
        return find_task(task)
    return task if isinstance(task, type) else type(task)
