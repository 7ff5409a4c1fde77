"""What a user asks for, in keywords and perhaps a TOML file, gathered into one `Request`."""

import os
import typing
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ..._user_paths import user_path
from ...errors import InputError
from ...evolution import AbstractAlgorithm
from ...settings import NONE, declared_settings, describe_settings
from ...task import Task
from ._experiment_files import read_experiment_file
from ._gained import former_values
from ._options import RunOptions, Schedule
from ._owners import ALGORITHM
from ._registry import find_task
from ._stages import staged_values
from ._sweeps import expand, names_in


class Request(NamedTuple):
    """All that the user has said, with settings by dotted name.

    Attributes:
        from_file: the settings in a TOML file.
        settings: those given as `settings`, which override the file's.
        schedule: those given as keywords of their own, such as `generations`, which override both.
        cells: the swept values of every cell. Without a sweep there is one cell, which is empty.
        stages: for each staged setting, its checked value in each stage.
    """

    task: Task | type[Task]
    algorithm: AbstractAlgorithm | str | None
    protocol: str | None
    from_file: dict[str, Any]
    settings: dict[str, Any]
    schedule: dict[str, Any]
    cells: list[dict[str, Any]]
    stages: dict[str, list[float]]


def gather_request(task: object, options: RunOptions) -> Request:
    set_and_swept = _swept_names(options).intersection(_given(options, "settings"))
    if set_and_swept:
        raise InputError(f"{min(set_and_swept)} is both set and swept. Keep one of the two.")
    if isinstance(task, str | os.PathLike) and str(task).lower().endswith(".toml"):
        return _from_file(user_path(task), options)
    cells = expand(_given(options, "sweep"), options.get("cells", ()))
    return _request(_task_from(task), options, cells, from_file={})


def hides_the_algorithm(task: Task | type[Task]) -> bool:
    """Whether the name `algorithm` means a setting of the task's own."""
    return ALGORITHM in describe_settings(task)


def _request(
    task: Task | type[Task], options: RunOptions, cells: list[dict[str, Any]], from_file: dict[str, Any]
) -> Request:
    settings = _given(options, "settings")
    stages = staged_values(task, _given(options, "stages"), taken={*settings, *names_in(cells)})
    algorithm = options.get("algorithm")
    if not algorithm and not hides_the_algorithm(task):
        algorithm = settings.pop(ALGORITHM, None)
    return Request(
        task=task,
        algorithm=algorithm,
        protocol=options.get("protocol"),
        from_file=from_file,
        settings=settings,
        schedule=_schedule_settings(options),
        cells=cells,
        stages=stages,
    )


def _task_from(given: object) -> Task | type[Task]:
    if isinstance(given, str | os.PathLike):
        return find_task(os.fspath(given))
    if isinstance(given, Task) or (isinstance(given, type) and issubclass(given, Task)):
        return given
    raise InputError(f"A task is a Task, a registered name, or a .py or .toml file, not {given!r}.")


def _given(options: RunOptions, keyword: Literal["settings", "sweep", "stages"]) -> dict[str, Any]:
    """A copy of an option that is a mapping, and may be None or absent."""
    mapping = options.get(keyword)
    return dict(mapping) if mapping else {}


def _swept_names(options: RunOptions) -> set[str]:
    return {*_given(options, "sweep"), *names_in(options.get("cells", ()))}


def _schedule_settings(options: RunOptions) -> dict[str, Any]:
    """With a prefix, since the task may have settings of the same names."""
    values = {f"schedule.{name}": options.get(name) for name in declared_settings(Schedule)}
    return {name: value for name, value in values.items() if value is not None}


def _from_file(path: Path, options: RunOptions) -> Request:
    """What the user gives beside a file takes the place of what the file says of the same thing."""
    file = read_experiment_file(path)
    task = find_task(file.task)
    overridden = {*_given(options, "settings"), *_swept_names(options)}

    sweep = _without(overridden, file.sweep) | _given(options, "sweep")
    listed_cells = options.get("cells")
    if not listed_cells:
        listed_cells = _distinct(_without(overridden, cell) for cell in file.cells)

    files_own_paths = _path_settings(task) - overridden
    cells = [_relative_to(path.parent, files_own_paths, cell) for cell in expand(sweep, listed_cells)]
    settings = former_values(file, task) | _relative_to(path.parent, files_own_paths, file.settings)

    completed = options.copy()
    if not options.get("protocol"):
        completed["protocol"] = file.protocol
    if not options.get("stages"):
        completed["stages"] = file.stages
    return _request(task, completed, cells, from_file=settings)


def _without(names: Collection[str], settings: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if name not in names}


def _distinct(cells: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    by_text = {repr(cell): cell for cell in cells}  # their values need not be hashable
    return list(by_text.values())


def _path_settings(task: type[Task]) -> set[str]:
    """The names of the settings that hold a path."""
    names = {"schedule.founders"}
    for name, setting in describe_settings(task).items():
        annotation = setting.declared.annotation
        if annotation is Path or Path in typing.get_args(annotation):
            names.add(name)
    return names


def _relative_to(folder: Path, path_settings: Collection[str], settings: Mapping[str, Any]) -> dict[str, Any]:
    """The same settings, with each relative path taken to start from `folder`."""
    placed = dict(settings)
    for name, value in settings.items():
        if name in path_settings and not _is_left_empty(value):
            placed[name] = folder / Path(str(value)).expanduser()
    return placed


def _is_left_empty(value: object) -> bool:
    return str(value).strip().lower() in ("", NONE)
