"""How `import helpers` in a task file reaches the file beside it, without `sys.path`.

Each module of a task's package has its own `__import__`, which turns that into `from . import helpers`.
"""

import builtins
import functools
import importlib.util
import sys
import types
from collections.abc import Iterable, Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from typing import Any

from ._own_modules import is_in_task_package, is_pythons_or_ours, is_users_own, top_level, would_be_users_own


class NeighbourLoader(SourceFileLoader):
    """Runs a file of a task's package, with imports that look beside it first."""

    def exec_module(self, module: types.ModuleType) -> None:
        own_import = functools.partial(_import, top_level(module.__name__))
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": own_import}
        # Not from cached bytecode, which misses an edit that keeps the file's size and its second.
        code = self.source_to_code(self.get_data(self.path), self.path)
        exec(code, vars(module))


class NeighbourFinder:
    """On `sys.meta_path`, this gives the files of tasks' packages a `NeighbourLoader`. It finds no other module."""

    @staticmethod
    def find_spec(name: str, path: Iterable[str] | None, target: types.ModuleType | None = None) -> ModuleSpec | None:
        if path is None or not is_in_task_package(name):
            return None
        spec = PathFinder.find_spec(name, list(path))
        if spec is not None and isinstance(spec.loader, SourceFileLoader):
            spec.loader = NeighbourLoader(name, spec.loader.path)
        return spec


def imported_by(importer: Mapping[str, Any], name: str) -> types.ModuleType | None:
    """The module that `import name` has given to the module with these globals."""
    package = top_level(_package_of(importer))
    neighbour = f"{package}.{name}"
    if is_in_task_package(package) and neighbour in sys.modules:
        return sys.modules[neighbour]
    return sys.modules.get(name)


def import_own(importer: Mapping[str, Any], name: str, members: Sequence[str]) -> list[types.ModuleType]:
    """Do what `from name import members` would in the module with these globals, if the code is the user's own.

    Returns:
        The packages above the module, and the module. The list is empty if nothing was imported.
    """
    try:
        full_name = _full_name(name, _package_of(importer))
        top = top_level(full_name)
        is_own = is_users_own(top) if top in sys.modules else would_be_users_own(top)
        if not is_own:
            return []
        builtins.__import__(full_name, fromlist=members)
    except Exception:  # the user will hear of it if the import is ever reached
        return []
    parts = full_name.split(".")
    lineage = [".".join(parts[:depth]) for depth in range(1, len(parts) + 1)]
    return [sys.modules[module] for module in lineage]


def _package_of(module_globals: Mapping[str, Any]) -> str:
    return str(module_globals.get("__package__") or "")


def _full_name(name: str, importing_package: str) -> str:
    """The name in `sys.modules` of what `name`, which may be relative, means in that package."""
    absolute = importlib.util.resolve_name(name, importing_package)
    package = top_level(importing_package)
    if is_in_task_package(package) and _is_neighbour(top_level(absolute), package):
        return f"{package}.{absolute}"
    return absolute


def _import(
    package: str,
    name: str,
    globals: Mapping[str, object] | None = None,
    locals: Mapping[str, object] | None = None,
    fromlist: Sequence[str] | None = (),
    level: int = 0,
) -> types.ModuleType:
    """`__import__`, for the modules of a task's package."""
    is_absolute = level == 0
    if is_absolute and _is_neighbour(top_level(name), package):
        return builtins.__import__(name, {"__package__": package}, None, fromlist, level=1)
    return builtins.__import__(name, globals, locals, fromlist, level)


def _is_neighbour(name: str, package: str) -> bool:
    """Whether a top-level name means a file or folder beside the task. A library of that name comes first."""
    beside = PathFinder.find_spec(name, list(sys.modules[package].__path__))
    if beside is None or is_pythons_or_ours(name):
        return False
    if name not in sys.modules:
        is_only_beside = importlib.util.find_spec(name) is None
        return is_only_beside or would_be_users_own(name)
    # If the user has imported this very file, and perhaps changed its variables, the task shares them.
    imported_file = getattr(sys.modules[name], "__file__", None)
    is_same_file = imported_file is not None and imported_file == beside.origin
    return is_users_own(name) and not is_same_file
