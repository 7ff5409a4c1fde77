"""An experiment's TOML file, as a user writes it or as a result folder keeps it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import InputError, listed, unknown_name
from ...settings import declared_settings
from ..store import CRITERION_DEFAULTS, Provenance, read_document
from ._options import Schedule


class ExperimentFile(NamedTuple):
    """What a file says. Nested tables have become dotted names, and nothing has been checked against the task."""

    task: str
    protocol: str | None
    settings: dict[str, Any]  # with the algorithm's and the schedule's, under their prefixes
    sweep: dict[str, Any]
    cells: list[dict[str, Any]]
    stages: dict[str, Any]
    provenance: Provenance | None  # if a run wrote the file


class _Form(NamedTuple):
    """What an entry must be, and how that is written in TOML."""

    value_type: type
    written: str


_FORMS = {
    "task": _Form(str, 'task = "NAME"'),
    "protocol": _Form(str, 'protocol = "NAME"'),
    "settings": _Form(dict, "[settings]"),
    "algorithm": _Form(dict, "[algorithm]"),
    "sweep": _Form(dict, "[sweep]"),
    "cells": _Form(list, "[[cells]]"),
    "stages": _Form(dict, "[stages]"),
}
_KEYS = (*_FORMS, *declared_settings(Schedule), "format", "provenance")


def read_experiment_file(path: Path) -> ExperimentFile:
    document = read_document(path)
    _check_document(path, document)

    task = document["task"]
    if ".py" in task:
        task = str(path.parent / task)
    settings = _dotted(document.get("settings", {}))
    settings |= _dotted(document.get("algorithm", {}), prefix="algorithm.")
    settings |= _dotted(_schedule_in(document), prefix="schedule.")
    return ExperimentFile(
        task=task,
        protocol=document.get("protocol"),
        settings=settings,
        sweep=_dotted(document.get("sweep", {})),
        cells=[_dotted(cell) for cell in document.get("cells", [])],
        stages=_dotted(document.get("stages", {})),
        provenance=document.get("provenance"),
    )


def _check_document(path: Path, document: Mapping[str, Any]) -> None:
    for key, value in document.items():
        if key not in _KEYS:
            raise InputError(f"{path}: {unknown_name('key', key, _KEYS)} The task's own go under [settings].")
        if key in _FORMS and not _has_form(value, _FORMS[key]):
            raise InputError(f"{path}: {key} should be written as {_FORMS[key].written}.")
    if "task" not in document:
        raise InputError(f'{path} names no task. Add a first line such as task = "NAME" or task = "my_task.py".')
    python_settings = list(document.get("provenance", {}).get("python_settings", ()))
    if python_settings:
        raise InputError(
            f"{path} was run with settings that only Python can give ({listed(python_settings)}). Use evolve."
        )


def _has_form(value: object, form: _Form) -> bool:
    if not isinstance(value, form.value_type):
        return False
    if isinstance(value, list):
        return all(isinstance(table, dict) for table in value)
    return True


def _schedule_in(document: Mapping[str, Any]) -> dict[str, Any]:
    schedule = {key: document[key] for key in declared_settings(Schedule) if key in document}
    if "provenance" in document:  # runs whose record names no criterion had none, whatever the protocol says today
        return CRITERION_DEFAULTS | schedule
    return schedule


def _dotted(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """From {"mutation": {"size": 1}}, {"mutation.size": 1}."""
    flat: dict[str, Any] = {}
    for key, value in table.items():
        if isinstance(value, dict):
            flat |= _dotted(value, f"{prefix}{key}.")
        else:
            flat[prefix + key] = value
    return flat
