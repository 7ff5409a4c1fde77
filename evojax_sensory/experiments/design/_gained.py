"""The settings that a task has gained since an experiment was stored."""

import dataclasses
from typing import Any

from ...settings import Described, describe_settings
from ...task import Task
from ..store import Manifest
from ._request import Request


def gained_settings(stored: Manifest | Request, task: Task | type[Task]) -> dict[str, Described]:
    provenance = stored.provenance
    if provenance is None:  # a user wrote the file, and gets today's defaults for what it leaves out
        return {}
    known = {*stored.settings, *provenance.get("python_settings", ()), *provenance.get("python_defaults", ())}
    return {name: each for name, each in describe_settings(task).items() if name not in known}


def former_values(stored: Manifest | Request, task: Task | type[Task]) -> dict[str, Any]:
    """Of those gained settings that say under which value the task is as it was."""
    values = {name: each.declared.formerly for name, each in gained_settings(stored, task).items()}
    return {name: value for name, value in values.items() if value is not dataclasses.MISSING}
