"""`Results`, through which users read a result folder: its tables, and the evolved animals."""

import copy
import functools
import os
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from jaxtyping import PyTree, Shaped
from numpy.typing import ArrayLike

from ..._user_paths import user_path
from ...errors import InputError
from ...task import FOCAL
from ..design import TaskLike
from ..store import ARCHIVE, FRONT, Arrays, Folder, StoredRuns
from ._animals import RunNumber, StoredAnimals
from ._display import as_html
from ._individuals import Individuals
from ._probe import Stimuli, play, playlist_in, playlist_of
from ._stored_tasks import StoredTasks
from ._strongest import Strongest, search
from ._tables import Tables
from ._tidy import history_table, with_runs_described

if TYPE_CHECKING:
    import xarray as xr


class Results:
    """What `evolve` and `load` return. Files are read when they are first needed.

    `runs` and `history` are yours to add to. That changes neither the folder, nor its report, nor its animals.

    Attributes:
        folder: where the results are.
        manifest: every setting, as in experiment.toml.
    """

    def __init__(
        self,
        folder: Path,
        task: TaskLike | None = None,
        *,
        allow_changed: bool = False,
        task_is_known: bool = False,
        keep_alive: object = None,
    ) -> None:
        """`task_is_known` says that this task has just evolved the runs. `keep_alive` owns a temporary folder."""
        files = Folder(folder)
        self.folder = folder
        self.manifest = files.manifest()
        self._keep_alive = keep_alive
        self._tables = Tables(files, self.manifest)
        self._stored = StoredRuns(files, self.manifest)
        self._tasks = StoredTasks(self._stored, task, allow_changed, task_is_known)
        self._animals = StoredAnimals(self._stored, self._tasks, self._tables)

    @functools.cached_property
    def runs(self) -> pd.DataFrame:
        """A row for each run: its replicate, swept settings, generations, and its champion's fresh scores."""
        return self._tables.runs()

    @functools.cached_property
    def history(self) -> "xr.Dataset":
        """Best and mean scores and genetic diversity by `run` and `generation`, and the champions' genes.

        To change its numbers in place, first take `history.copy(deep=True)`.
        """
        return self._tables.history()

    @property
    def front(self) -> pd.DataFrame | None:
        """A row for each individual on a run's Pareto front, objectives first; None if there was one objective."""
        return self._tables.members(FRONT)

    @property
    def archive(self) -> pd.DataFrame | None:
        """A row for each elite that MAP-Elites found, with the grid's measures first; None for other algorithms."""
        return self._tables.members(ARCHIVE)

    @property
    def states(self) -> Shaped[np.ndarray, " runs"]:
        """For each run: "missing", "unfinished", "finished" or "failed"."""
        return self._tables.states()

    @property
    def finished(self) -> list[int]:
        """The runs that have a champion."""
        return self._tables.runs_in_state("finished")

    @property
    def failed(self) -> list[int]:
        """The runs that met a generation in which no individual had a finite fitness."""
        return self._tables.runs_in_state("failed")

    def history_table(self, runs: Iterable[RunNumber] | None = None) -> pd.DataFrame:
        """The stored history as a row for each run and generation lived, with the replicate and the swept settings."""
        chosen = range(self.manifest.run_count) if runs is None else [int(run) for run in runs]
        return history_table(self._tables.history(), self.manifest, chosen)

    def runs_by_cell(self) -> list[pd.DataFrame]:
        """The rows of `runs` for each cell of the sweep, in the order in which the cells were given."""
        runs = self.runs
        return [runs.take(runs_of_cell) for runs_of_cell in self.manifest.numbering.table().T]

    def by_cell(self, values: str | ArrayLike | tuple[Any, ...]) -> Shaped[np.ndarray, "replicates cells"]:
        """A column of `runs`, or any value for each run, with a row for each replicate and a column for each cell."""
        numbering = self.manifest.numbering
        by_run = np.ravel(self.runs[values] if isinstance(values, str) else values)
        if len(by_run) != numbering.run_count:
            raise InputError(f"by_cell needs one value for each of the {numbering.run_count} runs, not {len(by_run)}.")
        return np.take(by_run, numbering.table())

    def generations_to_criterion(self, stage: int | np.integer = 0) -> "pd.Series[float]":
        """How many generations each run had lived when it first passed this stage; NaN if it never did."""
        has_passed = (self.history["stages_passed"] > stage).to_numpy()
        is_before_passing = (~has_passed).cumprod(axis=1)
        lived = is_before_passing.sum(axis=1) + 1
        return pd.Series(np.where(has_passed.any(axis=1), lived, np.nan)).rename_axis("run")

    def generations_in_stages(self) -> pd.DataFrame:
        """How many generations each run (a row) took to pass each stage (a column); NaN where it did not."""
        stages_passed = self.history["stages_passed"].fillna(0).to_numpy()
        stage_count = int(stages_passed.max(initial=1))
        ends = pd.DataFrame({stage: self.generations_to_criterion(stage) for stage in range(stage_count)})
        starts = ends.shift(axis=1, fill_value=0)
        return (ends - starts).rename_axis(columns="stage")

    def stage_warning(self) -> str | None:
        """What a reader must know if some runs never reached their last stage."""
        runs = self.runs
        if "stages_left" not in runs:
            return None
        cut_short = (runs["stages_left"] > 0).sum()
        if cut_short == 0:
            return None
        return (
            f"{cut_short:,} of {len(runs):,} runs ended before their last stage, and are scored on the one that they "
            "had reached: see stages_left in runs.csv. More generations would take them further."
        )

    def versions(self) -> pd.DataFrame:
        """Which versions made which generations: a row for each run, and another for each upgrade that it met."""
        return self._stored.versions()

    def task(self, run: RunNumber = 0, *, for_probing: bool = False) -> Any:
        """The task with this run's settings, and with its inputs as they were read then.

        Raises:
            TaskChanged: if the run's animals would behave otherwise under it, or with `for_probing`, answer otherwise.
        """
        if for_probing:
            return self._tasks.for_probing(int(run))
        return self._tasks.of(int(run))

    @property
    def allowed_changes(self) -> list[str]:
        """With `allow_changed`, the changes to the task that have been met so far."""
        return list(dict.fromkeys(self._tasks.changes))

    def champion(self, run: RunNumber = 0, *, role: str = FOCAL) -> PyTree:
        """The fittest individual of a run's last population, as the task's `individual` would give it."""
        return self._animals.champion(int(run), role)

    def champions(self, runs: Iterable[RunNumber] | None = None, *, role: str = FOCAL) -> Individuals:
        """The champions of runs whose networks have one shape; by default, of all finished runs."""
        return self._animals.champions(self._chosen(runs), role)

    def population(
        self, run: RunNumber = 0, generation: int | np.integer | None = None, *, role: str = FOCAL
    ) -> Individuals:
        """A run's last population, or its snapshot of an earlier generation."""
        return self._animals.population(int(run), _int_or_none(generation), role)

    def champion_genes(self, run: RunNumber = 0, *, role: str = FOCAL) -> Arrays:
        """The champion's genes by dotted path. This needs no task. For a network's real weights, see `export`."""
        return self._animals.champion_genes(int(run), role)

    def population_genes(
        self, run: RunNumber = 0, generation: int | np.integer | None = None, *, role: str = FOCAL
    ) -> Arrays:
        """A population's arrays by dotted path, with individuals on the first axis. This needs no task."""
        return self._animals.population_genes(int(run), _int_or_none(generation), role)

    def probe(
        self,
        files: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
        *,
        runs: Iterable[RunNumber] | None = None,
        whole_population: bool = False,
        generation: int | np.integer | None = None,
    ) -> pd.DataFrame:
        """Play the stimuli in `files` to the champions, or to everyone in the last or an ancestral population.

        After each response come the stimulus's `file`, its `name` there if any, the replicate and the swept settings.
        """
        if isinstance(files, str | os.PathLike):
            files = [files]
        playlist = playlist_in([user_path(file) for file in files])
        responses = play(self._animals, playlist, self._chosen(runs), whole_population, _int_or_none(generation))
        return with_runs_described(responses, self.manifest)

    def play(
        self,
        stimuli: Mapping[str, PyTree] | Stimuli,
        *,
        runs: Iterable[RunNumber] | None = None,
        whole_population: bool = False,
        generation: int | np.integer | None = None,
    ) -> pd.DataFrame:
        """As `probe`, for stimuli by name that were made in Python, or a function that makes them from the task.

        The table ends with the responses. `.merge(results.runs, on="run")` adds the replicate and the settings.
        """
        playlist = playlist_of(stimuli)
        return play(self._animals, playlist, self._chosen(runs), whole_population, _int_or_none(generation))

    def strongest(
        self,
        runs: Iterable[RunNumber] | None = None,
        *,
        output: str | None = None,
        like: str | os.PathLike[str] | None = None,
        same_total: bool = False,
    ) -> list[Strongest]:
        """Each champion's strongest stimulus for an output of `answer_probe`, by default the first.

        The search sets out from the task's usual stimulus, or from the first in the file `like`. With
        `same_total`, what it finds holds no more light or sound in all than that one.
        """
        start = user_path(like) if like else None
        return search(self._animals, self._chosen(runs), output, start, same_total)

    def export(
        self, out: str | os.PathLike[str], runs: Iterable[RunNumber] | None = None, *, role: str = FOCAL
    ) -> Path:
        """Write the champions' real weights and equations to a new or empty folder, for NumPy alone or base R alone."""
        from ..exporting import export_champions  # which imports every kind of network

        chosen = self._chosen(runs)
        if not chosen:
            raise InputError(f"{self.folder} has no finished run to export yet.")
        champions: dict[int, PyTree] = {}
        for runs_of_cell in self.manifest.runs_by_cell(chosen).values():
            champions |= zip(runs_of_cell, self._animals.champions(runs_of_cell, role), strict=True)
        destination = user_path(out)
        export_champions(champions, self._tables.runs(), destination)
        return destination

    def as_stored(self) -> Self:
        """The same results, without any edits that were made to `runs` or `history`."""
        unedited = copy.copy(self)
        for table in ("runs", "history"):
            vars(unedited).pop(table, None)
        return unedited

    def save(self, out: str | os.PathLike[str]) -> Path:
        """Copy the results to a new or empty folder. Those of `evolve` without `out` are otherwise temporary."""
        destination = user_path(out)
        Folder(destination).require_empty()
        shutil.copytree(self.folder, destination, dirs_exist_ok=True)
        return destination

    def __repr__(self) -> str:
        return f"<Results of {self.manifest.name}: {len(self.finished)} of {self.manifest.run_count} runs finished>"

    def _repr_html_(self) -> str:
        return as_html(self.manifest, self._tables)

    def _chosen(self, runs: Iterable[RunNumber] | None) -> list[int]:
        """The runs that were asked for, or else all that have finished."""
        return self.finished if runs is None else [int(run) for run in runs]


def load(folder: str | os.PathLike[str], *, task: TaskLike | None = None, allow_changed: bool = False) -> Results:
    """Open a result folder, finished or not.

    Tables and raw genes always load. Networks need the task: an installed one is found by its name, and any
    other must be given as `task` (an instance, a class or a `.py` file). A task under which the animals would behave
    otherwise than when they evolved is refused, unless `allow_changed` asks for just that.
    """
    return Results(Path(folder).expanduser().absolute(), task, allow_changed=allow_changed)


def _int_or_none(number: int | np.integer | None) -> int | None:
    return None if number is None else int(number)
