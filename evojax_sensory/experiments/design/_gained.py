"""The settings that a task has gained since an experiment was stored."""

import dataclasses
from typing import Any

from ...settings import Described, describe_settings
from ...task import Task
from ..store import Manifest
from ._experiment_files import ExperimentFile


def gained_settings(stored: Manifest | ExperimentFile, task: Task | type[Task]) -> dict[str, Described]:
    """The task's settings of which the stored experiment has no record."""
    provenance = stored.provenance
    if provenance is None:  # a user wrote the file, and gets today's defaults for what it leaves out
        return {}
    known = {*stored.settings, *provenance.get("python_settings", ()), *provenance.get("python_defaults", ())}
    return {name: setting for name, setting in describe_settings(task).items() if name not in known}


def former_values(stored: Manifest | ExperimentFile, task: Task | type[Task]) -> dict[str, Any]:
    """The values under which the task is as it was, for those gained settings that declare one with `formerly`."""
    values = {name: setting.declared.formerly for name, setting in gained_settings(stored, task).items()}
    return {name: value for name, value in values.items() if value is not dataclasses.MISSING}
