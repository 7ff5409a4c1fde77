"""Finding tasks and studies: by their registered name, or in a user's Python file."""

import inspect
import sys
import traceback
import types
from pathlib import Path
from typing import NamedTuple, TypeVar

from ..._catalogue import registered, registered_name
from ...errors import InputError, unknown_name
from ...task import Task
from ._task_files import run_task_file, stands_alone

T = TypeVar("T")


class SourceFile(NamedTuple):
    path: Path
    class_name: str  # empty if the user named none


def source_of(cls: type, group: str) -> str | None:
    """How another process could find `cls`: by its registered name, or in its file. No plug-in is imported."""
    if (name := registered_name(cls, group)) is not None:
        return name
    module = sys.modules.get(cls.__module__)
    if module is None or not stands_alone(module) or cls.__module__ == "__main__":
        return None
    is_at_top_level = getattr(module, cls.__name__, None) is cls
    return f"{module.__file__}:{cls.__name__}" if is_at_top_level else None


def find_task(source: str) -> type[Task]:
    """`source` is a registered name, a `.py` file that holds one task, or `file.py:Class`."""
    return find_class(source, Task, "tasks")  # type: ignore[type-abstract]


def find_class(source: str, base: type[T], group: str) -> type[T]:
    """The subclass of `base` that `source` names, in a file or among the plug-ins of `group`."""
    if (file := as_file(source)) is not None:
        return _class_in_file(file, base)
    return _plug_in(source, base, group)


def summary_of(cls: type) -> str:
    """The first line of a class's docstring, unless that is the signature that a dataclass gets without one."""
    docstring = inspect.cleandoc(cls.__doc__ or "")
    if docstring.startswith(f"{cls.__name__}("):
        return ""
    first_line, _, _ = docstring.partition("\n")
    return first_line


def as_file(source: str) -> SourceFile | None:
    """What `file.py` or `file.py:Class` names, or None if `source` is neither."""
    if source.endswith(".py"):
        file = source
        class_name = ""
    else:
        file, _, class_name = source.rpartition(":")
    if not file.endswith(".py"):
        return None
    return SourceFile(Path(file).expanduser().absolute(), class_name)


def _plug_in(name: str, base: type[T], group: str) -> type[T]:
    entries = registered(group)
    if name not in entries:
        raise unknown_name(base.__name__.lower(), name, entries)
    try:
        found = entries[name].load()
    except Exception as error:
        raise InputError(f"The plug-in {name!r} is broken: {type(error).__name__}: {error}. Reinstall it.") from error
    if not (isinstance(found, type) and issubclass(found, base)):
        raise InputError(f"The plug-in {name!r} is broken: {entries[name].value} is not a {base.__name__} class.")
    return found


def _class_in_file(file: SourceFile, base: type[T]) -> type[T]:
    defined = _subclasses_defined_in(_module_from(file.path), base)
    if file.class_name:
        if file.class_name not in defined:
            raise unknown_name(f"{base.__name__.lower()} in {file.path} called", file.class_name, defined)
        cls = defined[file.class_name]
    elif defined:
        cls = _only_class(defined, file.path)
    else:
        raise InputError(f"{file.path} defines no subclass of {base.__name__}.")
    missing = sorted(getattr(cls, "__abstractmethods__", ()))
    if missing:
        raise InputError(f"{cls.__name__} in {file.path} needs the method {' and '.join(missing)}.")
    return cls


def _subclasses_defined_in(module: types.ModuleType, base: type[T]) -> dict[str, type[T]]:
    """Those that the module has only imported do not count."""
    defined = {}
    for name, value in vars(module).items():
        if isinstance(value, type) and issubclass(value, base) and value.__module__ == module.__name__:
            defined[name] = value
    return defined


def _only_class(defined: dict[str, type[T]], path: Path) -> type[T]:
    """The one that is not abstract. If all are, it is the first, so that the user hears what that lacks."""
    complete = [name for name, cls in defined.items() if not inspect.isabstract(cls)]
    if len(complete) > 1:
        raise InputError(f"{path} defines {', '.join(complete)}. Name one, as in {path.name}:{complete[0]}.")
    if complete:
        return defined[complete[0]]
    return next(iter(defined.values()))


def _module_from(path: Path) -> types.ModuleType:
    if not path.is_file():
        raise InputError(f"{path} does not exist. Check the path.")
    try:
        return run_task_file(path)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(path)]
        place = f"{path}, line {lines[-1]}" if lines else str(path)
        raise InputError(f"{place}: {type(error).__name__}: {error}") from error
