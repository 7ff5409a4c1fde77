"""Making a stored run's task again, from its settings and without its input files."""

import os
from collections.abc import Mapping
from typing import Any

from ...errors import InputError, listed
from ...settings import (
    Described,
    as_converted,
    class_of,
    declared_settings,
    derived_names,
    describe_settings,
    makes_its_own_fields,
    with_settings,
)
from ...task import Task, with_inputs, without_inputs
from ..design import TaskLike, as_file, find_task, former_values
from ..store import Arrays, StoredRuns, as_toml_value, from_toml_value, is_plain

Template = Task | type[Task]
"""What the stored settings are applied to: a task that the user made, or only its class."""


def find_template(given: TaskLike | None, runs: StoredRuns) -> Template:
    """The task that the user gave, or else the installed one that the results name."""
    if given is None:
        given = _installed_name(runs)
    template = find_task(os.fspath(given)) if isinstance(given, str | os.PathLike) else given
    if isinstance(template, type):
        _require_all_settings_stored(template, runs)
    return template


def restore_task(template: Template, runs: StoredRuns, run: int, staged: Mapping[str, float]) -> Task:
    """The task with the settings and the inputs that a run had, and with these values of its staged settings."""
    manifest = runs.manifest
    shared = former_values(manifest, template) | _as_settings(template, manifest.settings)
    if not isinstance(template, type):
        shared = _differing_from(template, shared)  # its constructor has already run, and may not be repeatable

    cell = manifest.cells[manifest.numbering.cell_of(run)]
    swept = {name.removeprefix("task."): value for name, value in cell.items()}
    own = _as_settings(template, swept) | dict(staged)
    inputs = _read_only_inputs(class_of(template), runs.inputs(run))

    def make(**fields: Any) -> Task:
        cls = class_of(template)
        return without_inputs(cls, **as_converted(cls, fields))

    base = with_settings(template, shared, make=make)
    task = with_settings(base, own, make=make)
    return with_inputs(task, inputs)


def _installed_name(runs: StoredRuns) -> str:
    source = runs.manifest.task
    if source is None or as_file(source):  # opening results must not run a file that they merely name
        raise InputError(
            f"The task of {runs.files.path}, {runs.manifest.provenance['task_class']}, is not an installed "
            "one. Name it: with --task FILE.py in the command, or with load(folder, task=…) in Python."
        )
    return source


def _require_all_settings_stored(cls: type[Task], runs: StoredRuns) -> None:
    """A class alone does not say what the settings were that TOML cannot hold."""
    if makes_its_own_fields(cls):
        return
    unstored = [name for name in runs.manifest.provenance["python_settings"] if name in declared_settings(cls)]
    if unstored:
        name = cls.__name__
        raise InputError(f"Only Python can give {name} its {listed(unstored)}. Use load(folder, task={name}(…)).")


def _as_settings(template: Template, stored: Mapping[str, Any]) -> dict[str, Any]:
    """The stored values of those settings that the task still has."""
    fields = declared_settings(class_of(template))
    described = describe_settings(template)
    values = {}
    for name, value in stored.items():
        field, _, _ = name.partition(".")
        if field not in fields:
            continue
        is_converted_by_its_type = name not in described or described[name].declared.can_be_text
        values[name] = value if is_converted_by_its_type else from_toml_value(value)
    return values


def _differing_from(task: Task, settings: Mapping[str, Any]) -> dict[str, Any]:
    present = describe_settings(task)
    already_set = {name for name in settings if name in present and _has_value(present[name], settings[name])}
    return {name: value for name, value in settings.items() if name not in already_set}


def _has_value(setting: Described, value: object) -> bool:
    return is_plain(setting.value) and as_toml_value(setting.value) == as_toml_value(value)


def _read_only_inputs(cls: type[Task], stored: Arrays) -> Arrays:
    """The inputs that the task still has. They are read-only, since one restored task serves every caller."""
    inputs = {name: array for name, array in stored.items() if name in derived_names(cls)}
    for array in inputs.values():
        array.flags.writeable = False
    return inputs
