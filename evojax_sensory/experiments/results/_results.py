"""Reading a result folder: its tables, and the evolved animals."""

import functools
import os
import shutil
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import equinox as eqx
import jax.random as jr
import numpy as np
import pandas as pd
from jaxtyping import PyTree
from numpy.typing import ArrayLike, NDArray

from ..._user_paths import user_path
from ...engine import tasks_by_role
from ...errors import InputError
from ...evolution import Anatomy
from ...task import FOCAL
from ..store import (
    ARCHIVE,
    FRONT,
    HISTORY,
    RUNS,
    STATES,
    Arrays,
    Folder,
    StoredRuns,
    describe_runs,
    read_csv,
    tables_are_current,
    write_tables,
)
from ._display import as_html
from ._individuals import Individuals
from ._probe import Stimuli, play, stimuli_in
from ._stored_tasks import StoredTasks, TaskLike
from ._strongest import Strongest, search

if TYPE_CHECKING:
    import xarray as xr


class Results:
    """What `evolve` and `load` return. Files are read when they are first needed.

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
        self.folder, self._files, self._keep_alive = folder, Folder(folder), keep_alive
        self.manifest = self._files.manifest()
        self._stored = StoredRuns(self._files, self.manifest)
        self._tasks = StoredTasks(self._stored, task, allow_changed, task_is_known)

    @functools.cached_property
    def runs(self) -> pd.DataFrame:
        """A row for each run: its replicate, swept settings, generations, and its champion's fresh scores."""
        described = describe_runs(self.manifest)
        return pd.concat([described, read_csv(self._tables / RUNS).iloc[:, described.shape[1] :]], axis=1)

    @functools.cached_property
    def history(self) -> "xr.Dataset":
        """Best and mean scores and genetic diversity by `run` and `generation`, and the champions' genes."""
        from ._history import open_history  # xarray is slow to import

        return open_history(self._tables / HISTORY)

    @functools.cached_property
    def front(self) -> pd.DataFrame | None:
        """A row for each individual on a run's Pareto front, objectives first; None if there was one objective."""
        return self._members(FRONT)

    @functools.cached_property
    def archive(self) -> pd.DataFrame | None:
        """A row for each elite that MAP-Elites found, with the grid's measures first; None for other algorithms."""
        return self._members(ARCHIVE)

    def _members(self, file: str) -> pd.DataFrame | None:
        if file not in self.history.attrs.get("tables", ""):
            return None
        described, members = describe_runs(self.manifest), read_csv(self._tables / file)
        return described.merge(members.drop(columns=members.columns[1 : described.shape[1]]), on="run")

    @property
    def states(self) -> NDArray[np.str_]:
        """For each run: "missing", "unfinished", "finished" or "failed"."""
        return np.take(STATES, self.history["state"].to_numpy())

    @property
    def finished(self) -> list[int]:
        return [int(run) for run in np.flatnonzero(self.states == "finished")]

    @property
    def failed(self) -> list[int]:
        """The runs that met a generation in which no individual had a finite fitness."""
        return [int(run) for run in np.flatnonzero(self.states == "failed")]

    def runs_by_cell(self) -> list[pd.DataFrame]:
        """The rows of `runs` for each cell of the sweep, in the order in which the cells were given."""
        count = len(self.manifest.cells)
        return [self.runs.iloc[cell::count] for cell in range(count)]

    def by_cell(self, values: str | ArrayLike) -> NDArray[Any]:
        """A column of `runs`, or any value for each run, with a row for each replicate and a column for each cell."""
        return np.reshape(
            np.asarray(self.runs[values] if isinstance(values, str) else values), (-1, len(self.manifest.cells))
        )

    def generations_to_criterion(self, stage: int = 0) -> "pd.Series[float]":
        """How many generations each run had lived when it first passed this stage; NaN if it never did."""
        passed = (self.history["stages_passed"] > stage).to_numpy()
        return pd.Series(np.where(passed.any(1), (~passed).cumprod(1).sum(1) + 1, np.nan)).rename_axis("run")

    def generations_in_stages(self) -> pd.DataFrame:
        """How many generations each run (a row) took to pass each stage (a column); NaN where it did not."""
        reached = int(self.history["stages_passed"].fillna(0).to_numpy().max(initial=0))
        ends = pd.DataFrame({stage: self.generations_to_criterion(stage) for stage in range(max(1, reached))})
        return (ends - ends.shift(axis=1, fill_value=0)).rename_axis(columns="stage")

    def stage_warning(self) -> str | None:
        """What a reader must know if some runs never reached their last stage."""
        if "stages_left" not in self.runs or not (count := (self.runs["stages_left"] > 0).sum()):
            return None
        return (
            f"{count:,} of {len(self.runs):,} runs ended before their last stage, and are scored on the one that they "
            "had reached: see stages_left in runs.csv. More generations would take them further."
        )

    def versions(self) -> pd.DataFrame:
        """Which versions made which generations: a row for each run, and another for each upgrade that it met."""
        return self._stored.versions()

    def task(self, run: int = 0, *, for_probing: bool = False) -> Any:
        """The task with this run's settings, and with its inputs as they were read then.

        Raises:
            TaskChanged: if the run's animals would behave otherwise under it, or with `for_probing`, answer otherwise.
        """
        return self._tasks.for_probing(run) if for_probing else self._tasks.of(run)

    @property
    def allowed_changes(self) -> list[str]:
        """With `allow_changed`, the changes to the task that have been met so far."""
        return list(dict.fromkeys(self._tasks.changes))

    def champion(self, run: int = 0, *, role: str = FOCAL) -> PyTree:
        """The fittest individual of a run's last population, as the task's `individual` would give it."""
        return self.champions([run], role=role)[0]

    def champions(self, runs: Iterable[int] | None = None, *, role: str = FOCAL) -> Individuals:
        """The champions of runs whose networks have one shape; by default, of all finished runs."""
        if not (chosen := self.finished if runs is None else list(runs)):
            raise InputError(f"{self.folder} has no finished run yet.")
        genes = [self.champion_genes(run, role=role) for run in chosen]
        if len({tuple((name, array.shape) for name, array in each.items()) for each in genes}) > 1:
            raise InputError("These champions differ in shape. Ask for the runs of one cell of the sweep.")
        model_of_run: dict[int, PyTree] = {}
        for members in self.manifest.runs_by_cell(chosen).values():
            model_of_run |= dict.fromkeys(members, self._model(members[0], role))
        arrays = {name: np.stack([each[name] for each in genes]) for name in genes[0]}
        return Individuals([model_of_run[run] for run in chosen], arrays)

    def population(self, run: int = 0, generation: int | None = None, *, role: str = FOCAL) -> Individuals:
        """A run's last population, or its snapshot of an earlier generation."""
        arrays = self.population_genes(run, generation, role=role)
        size = len(next(iter(arrays.values())))
        return Individuals([self._model(run, role)] * size, arrays)

    def champion_genes(self, run: int = 0, *, role: str = FOCAL) -> Arrays:
        """The champion's arrays by dotted path. This needs no task."""
        shard, row = self._stored.locate(run, role)
        if not shard.finished(self.manifest.generations)[row]:
            raise InputError(f"Run {run} in {self.folder} has no champion: it is {self.states[run]}.")
        return shard.champion(row, role) | shard.fixed(row, role)

    def population_genes(self, run: int = 0, generation: int | None = None, *, role: str = FOCAL) -> Arrays:
        """A population's arrays by dotted path, with individuals on the first axis. This needs no task."""
        return self._stored.population(run, generation, role)

    def probe(
        self,
        files: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
        *,
        runs: Sequence[int] | None = None,
        whole_population: bool = False,
        generation: int | None = None,
    ) -> pd.DataFrame:
        """Play the stimuli in `files` to the champions, or to everyone in the last or an ancestral population."""
        paths = [user_path(files)] if isinstance(files, str | os.PathLike) else [user_path(file) for file in files]
        return self.play(stimuli_in(paths), runs=runs, whole_population=whole_population, generation=generation)

    def play(
        self,
        stimuli: Mapping[str, PyTree] | Stimuli,
        *,
        runs: Sequence[int] | None = None,
        whole_population: bool = False,
        generation: int | None = None,
    ) -> pd.DataFrame:
        """As `probe`, for stimuli by name that were made in Python, or a function that makes them from the task."""
        make = stimuli if callable(stimuli) else lambda task: stimuli
        return play(self, make, self.finished if runs is None else runs, whole_population, generation)

    def strongest(
        self,
        runs: Sequence[int] | None = None,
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
        return search(self, self.finished if runs is None else runs, output, start, same_total)

    def save(self, out: str | os.PathLike[str]) -> Path:
        """Copy the results to a new or empty folder. Those of `evolve` without `out` are otherwise temporary."""
        destination = user_path(out)
        Folder(destination).require_empty()
        return Path(shutil.copytree(self.folder, destination, dirs_exist_ok=True))

    def __repr__(self) -> str:
        return f"<Results of {self.manifest.name}: {len(self.finished)} of {self.manifest.run_count} runs finished>"

    def _repr_html_(self) -> str:
        return as_html(self)

    @functools.cached_property
    def _tables(self) -> Path:
        """Loading never writes in the folder, so tables that lag behind the shards are made anew elsewhere."""
        if tables_are_current(self._files):
            return self.folder
        self._scratch = tempfile.TemporaryDirectory(prefix="evojax-sensory-")
        write_tables(self._files, Path(self._scratch.name))
        return Path(self._scratch.name)

    def _model(self, run: int, role: str) -> Any:
        task = tasks_by_role(self.task(run))[role]
        if self.allowed_changes:
            self._require_stored_arrays(run, role, Anatomy.of(task))
        return eqx.filter_eval_shape(lambda: task.individual(jr.key(0)))

    def _require_stored_arrays(self, run: int, role: str, anatomy: Anatomy) -> None:
        stored = self.population_genes(run, role=role)
        for name, array in anatomy.arrays.items():
            if name not in stored or stored[name].shape[1:] != array.shape:
                raise InputError(f"Today's individuals have {name} of shape {array.shape}, and the stored ones do not.")


def load(folder: str | os.PathLike[str], *, task: TaskLike | None = None, allow_changed: bool = False) -> Results:
    """Open a result folder, finished or not.

    Tables and raw genes always load. Networks need the task: an installed one is found by its name, and any
    other must be given as `task` (an instance, a class or a `.py` file). A task under which the animals would behave
    otherwise than when they evolved is refused, unless `allow_changed` asks for just that.
    """
    return Results(Path(folder).expanduser().absolute(), task, allow_changed=allow_changed)
