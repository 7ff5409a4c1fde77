"""The tasks that stored runs were evolved with, made again without their input files."""

import dataclasses
import functools
import os

from ...errors import InputError
from ...settings import declared_settings, setting_arguments
from ...task import Task
from ..design import as_file, find_task
from ..store import StoredRuns

TaskLike = Task | type[Task] | str | os.PathLike[str]


class StoredTasks:
    def __init__(self, runs: StoredRuns, given: TaskLike | None) -> None:
        self._runs = runs
        self._given_task = given
        self.manifest = runs.manifest
        self.folder = runs.files.path
        self._by_cell: dict[int, Task] = {}

    def of(self, run: int) -> Task:
        self._runs.locate(run)
        if (cell := run % len(self.manifest.cells)) not in self._by_cell:
            given = self._task_or_class
            cls = given if isinstance(given, type) else type(given)
            swept = {name.removeprefix("task."): value for name, value in self.manifest.cells[cell].items()}
            swept = {name: value for name, value in swept.items() if name.partition(".")[0] in declared_settings(cls)}
            own = {} if given is cls else {each.name: getattr(given, each.name) for each in dataclasses.fields(given)}
            settings = own | setting_arguments(given, self.manifest.settings | swept)
            self._by_cell[cell] = cls.restored(settings, self._runs.inputs(run))
        return self._by_cell[cell]

    @functools.cached_property
    def _task_or_class(self) -> Task | type[Task]:
        task, stored = self._given_task, self.manifest.provenance["task_class"]
        if task is None and (self.manifest.task is None or as_file(self.manifest.task)):
            # Opening results must not run a file that they merely name.
            raise InputError(
                f"The task of {self.folder}, {stored}, is not an installed one. Name it: with --task FILE.py in the "
                "command, or with load(folder, task=…) in Python."
            )
        task = self.manifest.task if task is None else task
        found = find_task(os.fspath(task)) if isinstance(task, str | os.PathLike) else task
        assert found is not None
        if (name := (found if isinstance(found, type) else type(found)).__name__) != stored.rpartition(".")[2]:
            raise InputError(f"{self.folder} was evolved with the task {stored}, not with {name}.")
        if isinstance(found, type) and (
            opaque := set(self.manifest.provenance["python_settings"]) & set(declared_settings(found))
        ):
            raise InputError(f"Only Python can give {name} its {', '.join(opaque)}. Use load(folder, task={name}(…)).")
        return found
