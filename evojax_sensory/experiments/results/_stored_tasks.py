"""The tasks that stored runs were evolved with, checked against what their animals did."""

import functools
from collections.abc import Mapping

from ...engine import our_programs
from ...errors import InputError, TaskChanged, notify
from ...settings import class_of
from ...task import Task
from .._diagnosis import explained
from ..design import TaskLike
from ..identity import Recognition
from ..store import StoredRuns
from ._restoring import Template, find_template, restore_task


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
        self._probing_is_checked = False
        self.changes: list[str] = []

    def of(self, run: int) -> Task:
        self._runs.locate(run)  # which refuses a run that is not there
        cell = self._manifest.numbering.cell_of(run)
        if cell not in self._by_cell:
            self._by_cell[cell] = self._restored(run, staged={}) if self._is_known else self._recognised(run)
        return self._by_cell[cell]

    def for_probing(self, run: int) -> Task:
        """As `of`, for a task whose animals must also answer probes as they did."""
        task = self.of(run)
        if not self._probing_is_checked:  # only once, because probing may fill a cache among the task's constants
            change = self._recognition.change_of_probing(task)
            if change:
                self._allow_or_refuse(change)
            self._probing_is_checked = True
        return task

    @our_programs()
    def _recognised(self, run: int) -> Task:
        try:
            task = self._restored(run, staged={})
            stages = [self._restored(run, staged) for staged in self._manifest.stage_settings]
            with explained(task):
                change = self._recognition.change_of_life(run, task, stages)
        except InputError:
            self._require_the_same_name()
            raise
        if change is not None:
            self._allow_or_refuse(change)
        return task

    def _allow_or_refuse(self, change: str) -> None:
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
        stored_class = self._manifest.provenance["task_class"]
        _, _, stored_name = stored_class.rpartition(".")
        name = class_of(self._template).__name__
        if name != stored_name:
            path = self._runs.files.path
            raise TaskChanged(f"{path} was evolved with the task {stored_class}, not with {name}.") from None

    def _restored(self, run: int, staged: Mapping[str, float]) -> Task:
        return restore_task(self._template, self._runs, run, staged)

    @functools.cached_property
    def _template(self) -> Template:
        return find_template(self._given, self._runs)
