"""An experiment's TOML file, as a user writes it or as a result folder keeps it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import InputError, listed, unknown_name
from ..store import CRITERION_DEFAULTS, SCHEDULE_KEYS, Provenance, read_document

_SCHEDULE = (*SCHEDULE_KEYS, *CRITERION_DEFAULTS)
_TYPES = {
    "task": str,
    "protocol": str,
    "settings": dict,
    "algorithm": dict,
    "sweep": dict,
    "cells": list,
    "stages": dict,
}
_FORMS = {"cells": "[[cells]]", "task": 'task = "NAME"', "protocol": 'protocol = "NAME"'}


class Request(NamedTuple):
    task: str
    protocol: str | None
    settings: dict[str, Any]
    sweep: dict[str, Any]
    cells: list[dict[str, Any]]
    stages: dict[str, Any]
    provenance: Provenance | None  # if a run wrote the file


def read_request(path: Path) -> Request:
    document = read_document(path)
    for key, value in document.items():
        _check_entry(path, key, value)
    if "task" not in document:
        raise InputError(f'{path} names no task. Add a first line such as task = "tungara" or task = "my_task.py".')
    if opaque := list(document.get("provenance", {}).get("python_settings", ())):
        raise InputError(f"{path} was run with settings that only Python can give ({listed(opaque)}). Use evolve.")

    task = str(path.parent / document["task"]) if ".py" in document["task"] else document["task"]
    schedule = {key: document[key] for key in _SCHEDULE if key in document}
    if "provenance" in document:
        schedule = CRITERION_DEFAULTS | schedule
    settings = _dotted(document.get("settings", {}))
    settings |= _dotted({"algorithm": document.get("algorithm", {}), "schedule": schedule})
    return Request(
        task,
        document.get("protocol"),
        settings,
        sweep=_dotted(document.get("sweep", {})),
        cells=[_dotted(cell) for cell in document.get("cells", [])],
        stages=_dotted(document.get("stages", {})),
        provenance=document.get("provenance"),
    )


def _check_entry(path: Path, key: str, value: Any) -> None:
    known = (*_TYPES, *_SCHEDULE, "format", "provenance")
    if key not in known:
        raise InputError(f"{path}: {unknown_name('key', key, known)} The task's own go under [settings].")
    is_well_formed = isinstance(value, _TYPES.get(key, object))
    if is_well_formed and key == "cells":
        is_well_formed = all(isinstance(cell, dict) for cell in value)
    if not is_well_formed:
        raise InputError(f"{path}: {key} should be written as {_FORMS.get(key, f'[{key}]')}.")


def _dotted(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in table.items():
        flat |= _dotted(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat
