"""Finding tasks: by their registered name, or in a user's Python file."""

import inspect
import sys
import traceback
import types
from pathlib import Path
from typing import Any, TypeVar

from ..._catalogue import registered, registered_name
from ...errors import InputError, unknown_name
from ...task import Task
from ._task_files import run_task_file, stands_alone

T = TypeVar("T")


def source_of(cls: type, group: str) -> str | None:
    """How another process could find `cls`: by its registered name, or in its file. No plug-in is imported."""
    if (name := registered_name(cls, group)) is not None:
        return name
    module = sys.modules.get(cls.__module__)
    if module is None or not stands_alone(module) or cls.__module__ == "__main__":
        return None
    return f"{module.__file__}:{cls.__name__}" if getattr(module, cls.__name__, None) is cls else None


def find_task(source: str) -> type[Task]:
    """`source` is a registered name, a `.py` file that holds one task, or `file.py:Class`."""
    return find_class(source, Task, "tasks")  # type: ignore[type-abstract]


def find_class(source: str, base: type[T], group: str) -> type[T]:
    what = base.__name__.lower()
    if (file := as_file(source)) is not None:
        return _class_in_file(*file, base)
    entries = registered(group)
    if source not in entries:
        raise unknown_name(what, source, entries)
    try:
        found: Any = entries[source].load()
    except Exception as error:
        raise InputError(f"The plug-in {source!r} is broken: {type(error).__name__}: {error}. Reinstall it.") from error
    if not (isinstance(found, type) and issubclass(found, base)):
        raise InputError(f"The plug-in {source!r} is broken: {entries[source].value} is not a {base.__name__} class.")
    return found


def summary_of(cls: type) -> str:
    """The first line of a class's docstring, unless that is the signature that a dataclass gets without one."""
    text = inspect.cleandoc(cls.__doc__ or "")
    return "" if text.startswith(f"{cls.__name__}(") else text.partition("\n")[0]


def as_file(source: str) -> tuple[Path, str] | None:
    """The file that `source` names, if it does, and the class in it, if given."""
    file, _, name = (source, "", "") if source.endswith(".py") else source.rpartition(":")
    return (Path(file).expanduser().absolute(), name) if file.endswith(".py") else None


def _class_in_file(path: Path, name: str, base: type[T]) -> type[T]:
    module = _imported(path)
    own = {
        key: value
        for key, value in vars(module).items()
        if isinstance(value, type) and issubclass(value, base) and value.__module__ == module.__name__
    }
    if name and name not in own:
        raise unknown_name(f"{base.__name__.lower()} in {path} called", name, own)
    complete = {name: own[name]} if name else {key: cls for key, cls in own.items() if not inspect.isabstract(cls)}
    if not own:
        raise InputError(f"{path} defines no subclass of {base.__name__}.")
    if len(complete) > 1:
        raise InputError(f"{path} defines {', '.join(complete)}. Name one, as in {path.name}:{next(iter(complete))}.")
    cls = next(iter((complete or own).values()))
    if missing := sorted(getattr(cls, "__abstractmethods__", ())):
        raise InputError(f"{cls.__name__} in {path} needs the method {' and '.join(missing)}.")
    return cls


def _imported(path: Path) -> types.ModuleType:
    if not path.is_file():
        raise InputError(f"{path} does not exist. Check the path.")
    try:
        return run_task_file(path)
    except Exception as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        place = f", line {lines[-1]}" if lines else ""
        raise InputError(f"{path}{place}: {type(error).__name__}: {error}") from error
