"""The tasks that stored runs were evolved with, made again without their input files."""

import functools
import os
from collections.abc import Mapping
from typing import Any

from ...errors import InputError, TaskChanged, listed, notify
from ...settings import Described, declared_settings, derived_names, describe_settings, with_settings
from ...task import Task, with_inputs, without_inputs
from .._diagnosis import explained
from ..design import as_file, find_task, former_values
from ..identity import Recognition
from ..store import StoredRuns, as_toml_value, from_toml_value, is_plain

TaskLike = Task | type[Task] | str | os.PathLike[str]


class StoredTasks:
    """A task is given out only if the stored animals behave under it as they did, or if the user allows otherwise.

    Attributes:
        changes: what was found to have changed, and was allowed.
    """

    def __init__(self, runs: StoredRuns, given: TaskLike | None, allow_changed: bool, is_known: bool) -> None:
        """`is_known` says that the task has just evolved these runs, or resumed them."""
        self._runs = runs
        self._manifest = runs.manifest
        self._given = given
        self._allow_changed = allow_changed
        self._is_known = is_known
        self._recognition = Recognition(runs)
        self._by_cell: dict[int, Task] = {}
        self._can_probe = False
        self.changes: list[str] = []

    def of(self, run: int) -> Task:
        self._runs.locate(run)
        cell = run % len(self._manifest.cells)
        if cell not in self._by_cell:
            self._by_cell[cell] = self._restored(run, {}) if self._is_known else self._recognised(run)
        return self._by_cell[cell]

    def for_probing(self, run: int) -> Task:
        task = self.of(run)
        if not self._can_probe and (change := self._recognition.change_of_probing(task)):
            self._object_to(change)
        self._can_probe = True  # it is asked only once, because probing may fill a cache among the task's constants
        return task

    def _recognised(self, run: int) -> Task:
        try:
            task = self._restored(run, {})
            stages = [self._restored(run, staged) for staged in self._manifest.stage_settings]
            with explained(task):
                change = self._recognition.change_of_life(run, task, stages)
        except InputError:
            self._require_the_same_name()
            raise
        if change is not None:
            self._object_to(change)
        return task

    def _object_to(self, change: str) -> None:
        folder = self._runs.files
        if self._allow_changed:
            if not self.changes:
                notify(f"The animals of {folder.path} may not behave as they did when they evolved: {change}.")
            self.changes.append(change)
            return
        self._require_the_same_name()
        if folder.source_path.exists():
            way_back = f"{folder.source_path} keeps the task as it was. Read it, and then use it or copy it back."
        else:
            way_back = "Use the task and the versions that experiment.toml names."
        raise TaskChanged(
            f"The animals of {folder.path} would not behave as they did: {change}. {way_back} To use today's code "
            "all the same, add --allow-changed to the command, or allow_changed=True to load."
        )

    def _require_the_same_name(self) -> None:
        """A class may be renamed. If it also differs, the wrong task is the likelier cause."""
        stored = self._manifest.provenance["task_class"]
        if self._class.__name__ != stored.rpartition(".")[2]:
            path = self._runs.files.path
            raise TaskChanged(f"{path} was evolved with the task {stored}, not with {self._class.__name__}.") from None

    def _restored(self, run: int, staged: Mapping[str, float]) -> Task:
        given = self._task_or_class
        shared = former_values(self._manifest, given) | _as_settings(given, self._manifest.settings)
        swept = self._manifest.cells[run % len(self._manifest.cells)]
        own = _as_settings(given, {name.removeprefix("task."): value for name, value in swept.items()}) | dict(staged)
        inputs = {name: array for name, array in self._runs.inputs(run).items() if name in derived_names(self._class)}
        if not isinstance(given, type):  # its constructor has already run on these, and may not be repeatable
            present = describe_settings(given)
            shared = {name: x for name, x in shared.items() if name not in present or not _is_set(present[name], x)}
        make = functools.partial(without_inputs, self._class)
        base = with_settings(given, shared, make=make)
        return with_inputs(with_settings(base, own, make=make), inputs)

    @property
    def _class(self) -> type[Task]:
        given = self._task_or_class
        return given if isinstance(given, type) else type(given)

    @functools.cached_property
    def _task_or_class(self) -> Task | type[Task]:
        task = self._given
        if task is None and (self._manifest.task is None or as_file(self._manifest.task)):
            # Opening results must not run a file that they merely name.
            raise InputError(
                f"The task of {self._runs.files.path}, {self._manifest.provenance['task_class']}, is not an installed "
                "one. Name it: with --task FILE.py in the command, or with load(folder, task=…) in Python."
            )
        task = self._manifest.task if task is None else task
        found = find_task(os.fspath(task)) if isinstance(task, str | os.PathLike) else task
        assert found is not None
        if isinstance(found, type) and not _makes_its_own_fields(found):
            opaque = [name for name in self._manifest.provenance["python_settings"] if name in declared_settings(found)]
            if opaque:
                name = found.__name__
                raise InputError(f"Only Python can give {name} its {listed(opaque)}. Use load(folder, task={name}(…)).")
        return found


def _as_settings(task: Task | type[Task], stored: Mapping[str, Any]) -> dict[str, Any]:
    """The stored values of those settings that the task still has."""
    fields = declared_settings(task if isinstance(task, type) else type(task))
    described = describe_settings(task)
    values = {}
    for name, value in stored.items():
        if name.partition(".")[0] in fields:
            declared = described[name].declared if name in described else None
            is_converted_by_its_type = declared is None or declared.can_be_text
            values[name] = value if is_converted_by_its_type else from_toml_value(value)
    return values


def _is_set(setting: Described, stored: Any) -> bool:
    return is_plain(setting.value) and as_toml_value(setting.value) == as_toml_value(stored)


def _makes_its_own_fields(cls: Any) -> bool:
    return hasattr(cls, "__post_init__") or not cls.__dataclass_params__.init
