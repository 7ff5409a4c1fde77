"""The arguments that say what is to be evolved."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict

from ...errors import unknown_name
from ...evolution import AbstractAlgorithm
from ...settings import Configurable, setting
from ...task import Task

TaskLike = Task | type[Task] | str | os.PathLike[str]
"""A task, its class, the name of an installed one, or the path of a file that holds or names one."""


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


class ScheduleOptions(TypedDict, total=False):
    """The settings of `Schedule` as keywords. None leaves one to the file, the protocol or the default."""

    generations: int | None
    population: int | None
    replicates: int | None
    seed: int | None
    snapshot_every: int | None
    stop_at_criterion: bool | None
    criterion: str | None
    criterion_generations: int | None
    founders: str | os.PathLike[str] | None


class RunOptions(ScheduleOptions, total=False):
    """The keywords that `evolve` and `design_experiment` share. `help(evolve)` says what each means."""

    algorithm: AbstractAlgorithm | str | None
    protocol: str | None
    settings: Mapping[str, Any] | None
    sweep: Mapping[str, Any] | None
    cells: Sequence[Mapping[str, Any]]
    stages: Mapping[str, Any] | None


def check_option_names(names: Iterable[str], others: Sequence[str] = ()) -> None:
    """Refuse a misspelt keyword, which Python lets into `**options`. `others` are the caller's own keywords."""
    known = [*RunOptions.__annotations__, *others]
    for name in names:
        if name not in known:
            raise unknown_name("option", name, known)
