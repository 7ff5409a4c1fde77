"""Running a user's task file. It and the files beside it become a package of their own, read afresh every time.

So two tasks can each have a `helpers.py`, an edit is never hidden by an earlier import, and `sys.path` is left alone.
"""

import builtins
import contextvars
import functools
import importlib.util
import itertools
import sys
import types
from collections.abc import Iterable, Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from typing import Any

from ...errors import notify

OUR_PACKAGES = "evojax_sensory", "evojax_sensory_tasks"

_PREFIX = "_task_folder_"
_numbers = itertools.count()
_reading = contextvars.ContextVar("reading", default=False)


class _ReachedEvolve(BaseException):
    pass


def run_task_file(path: Path) -> types.ModuleType:
    package = types.ModuleType(f"{_PREFIX}{next(_numbers)}")
    package.__path__ = [str(path.parent)]
    sys.modules[package.__name__] = package
    if _NeighbourFinder not in sys.meta_path:
        sys.meta_path.insert(0, _NeighbourFinder)

    name = f"{package.__name__}.{path.stem.replace('.', '_')}"
    loader = _NeighbourLoader(name, str(path))
    spec = importlib.util.spec_from_loader(name, loader)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    token = _reading.set(True)
    try:
        loader.exec_module(module)
    except _ReachedEvolve:
        notify(f"{path.name} is read only as far as its call to evolve, whose arguments are not used.")
    finally:
        _reading.reset(token)
    return module


def stop_if_only_reading() -> None:
    """A script that defines a task and then evolves it can be given to the command, which reads only that far."""
    if _reading.get():
        raise _ReachedEvolve


def stands_alone(module: types.ModuleType) -> bool:
    """Whether a module can be run from its file, as one of a package cannot."""
    package = module.__package__ or ""
    return not package or (package.startswith(_PREFIX) and "." not in package)


def is_users_own(module: str) -> bool:
    """Whether a module that has been imported is neither Python's, nor ours, nor an installed library's."""
    top = module.partition(".")[0]
    if top == "__main__" or top.startswith(_PREFIX):
        return True
    if top in sys.stdlib_module_names or top in OUR_PACKAGES or top not in sys.modules:
        return False
    places = getattr(sys.modules[top], "__path__", None) or [getattr(sys.modules[top], "__file__", None)]
    return not _is_installed(places)


def imported_by(importer: Mapping[str, Any], name: str) -> types.ModuleType | None:
    """The module that `import name` has given to the module with these globals."""
    package = str(importer.get("__package__")).partition(".")[0]
    beside = sys.modules.get(f"{package}.{name}") if package.startswith(_PREFIX) else None
    return beside or sys.modules.get(name)


def import_own(importer: Mapping[str, Any], name: str, members: Sequence[str]) -> list[types.ModuleType]:
    """Does what `from name import members` would in the module with these globals, if the code is the user's own."""
    package = str(importer.get("__package__") or "")
    folder = package.partition(".")[0]
    try:
        name = importlib.util.resolve_name(name, package)
        if folder.startswith(_PREFIX) and _is_neighbour(name.partition(".")[0], folder):
            name = f"{folder}.{name}"
        top = name.partition(".")[0]
        if not (is_users_own(top) if top in sys.modules else _would_be_users_own(top)):
            return []
        builtins.__import__(name, fromlist=members)
    except Exception:  # the user will hear of it if the import is ever reached
        return []
    parts = name.split(".")
    return [sys.modules[".".join(parts[: depth + 1])] for depth in range(len(parts))]


def _would_be_users_own(name: str) -> bool:
    spec = importlib.util.find_spec(name)
    if spec is None or name in sys.stdlib_module_names or name in OUR_PACKAGES:
        return False
    return not _is_installed(spec.submodule_search_locations or [spec.origin])


def _is_installed(places: Iterable[str | None]) -> bool:
    """`places` are a package's folders, or a module's file."""
    return any(_holds_installed_packages(Path(place).parent) for place in places if place)


@functools.cache
def _holds_installed_packages(folder: Path) -> bool:
    return any(folder.glob("*.dist-info"))


class _NeighbourLoader(SourceFileLoader):
    def exec_module(self, module: types.ModuleType) -> None:
        package = module.__name__.partition(".")[0]
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": functools.partial(_import, package)}
        # Not from cached bytecode, which misses an edit that keeps the file's size and its second.
        exec(self.source_to_code(self.get_data(self.path), self.path), vars(module))


class _NeighbourFinder:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name.startswith(_PREFIX) else None
        if spec is not None and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _NeighbourLoader(name, spec.loader.path)
        return spec


def _import(
    package: str, name: str, globals: Any = None, locals: Any = None, fromlist: Sequence[str] = (), level: int = 0
) -> types.ModuleType:
    if level == 0 and _is_neighbour(name.partition(".")[0], package):
        return builtins.__import__(name, {"__package__": package}, None, fromlist, 1)
    return builtins.__import__(name, globals, locals, fromlist, level)


def _is_neighbour(name: str, package: str) -> bool:
    beside = PathFinder.find_spec(name, list(sys.modules[package].__path__))
    if beside is None or name in sys.stdlib_module_names or name in OUR_PACKAGES:
        return False
    if name in sys.modules:
        # If the user has imported this very file, and perhaps changed its variables, the task shares them.
        is_same_file = beside.origin and getattr(sys.modules[name], "__file__", None) == beside.origin
        return is_users_own(name) and not is_same_file
    return importlib.util.find_spec(name) is None or _would_be_users_own(name)
