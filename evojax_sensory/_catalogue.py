"""The installed tasks and studies, as far as they can be known without importing them, or JAX."""

import ast
import importlib.util
import sys
from collections.abc import Callable
from importlib import metadata
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

_MOST_REEXPORTS = 8  # so that two modules that import a name from each other are not followed for ever


def registered(group: str) -> dict[str, metadata.EntryPoint]:
    """The "tasks", "studies" or "figures" of all installed packages, by name."""
    entries = metadata.entry_points(group=f"evojax_sensory.{group}")
    return {entry.name: entry for entry in sorted(entries)}


def registered_name(cls: type, group: str) -> str | None:
    """The name under which a class is installed. No plug-in is imported to find out."""
    for name, entry in registered(group).items():
        module = sys.modules.get(entry.module)
        if entry.attr and getattr(module, entry.attr, None) is cls:
            return name
    return None


def registered_figures(task_class: type) -> Callable[..., Any] | None:
    """The function that draws an installed task's figures, which its subclasses inherit."""
    figures = registered("figures")
    for cls in task_class.__mro__:
        name = registered_name(cls, "tasks")
        if name in figures:
            draw: Callable[..., Any] = figures[name].load()
            return draw
    return None


def summary_in_source(entry: metadata.EntryPoint) -> str | None:
    """The first line of a plug-in's docstring, read from its source; None if only running its module can tell."""
    if not entry.attr:
        return None
    try:
        definition = _class_definition(entry.module, entry.attr, _MOST_REEXPORTS)
    except (ImportError, OSError, SyntaxError, ValueError):
        return None
    if definition is None:
        return None
    docstring = ast.get_docstring(definition) or ""
    first_line, _, _ = docstring.partition("\n")
    return first_line


def _class_definition(module: str, name: str, steps_left: int) -> ast.ClassDef | None:
    """The `class` statement behind a name in a module, following `from … import` to where it is."""
    spec = _spec(module)
    if spec is None or spec.origin is None or steps_left == 0:
        return None
    for statement in ast.parse(Path(spec.origin).read_bytes()).body:
        if isinstance(statement, ast.ClassDef) and statement.name == name:
            return statement
        if not isinstance(statement, ast.ImportFrom):
            continue
        if (original_name := _imported_as(name, statement)) is not None:
            origin = importlib.util.resolve_name(_module_as_written(statement), spec.parent)
            return _class_definition(origin, original_name, steps_left - 1)
    return None


def _imported_as(name: str, statement: ast.ImportFrom) -> str | None:
    """The original name of what the statement binds to `name`, if it binds anything to it."""
    for alias in statement.names:
        bound = alias.name if alias.asname is None else alias.asname
        if bound == name:
            return alias.name
    return None


def _module_as_written(statement: ast.ImportFrom) -> str:
    dots = "." * statement.level
    return dots if statement.module is None else dots + statement.module


def _spec(module: str) -> ModuleSpec | None:
    """As `importlib.util.find_spec`, which would import the packages above the module."""
    parent, _, _ = module.rpartition(".")
    if not parent:
        return importlib.util.find_spec(module)
    parent_spec = _spec(parent)
    if parent_spec is None or not parent_spec.submodule_search_locations:
        return None
    return PathFinder.find_spec(module, parent_spec.submodule_search_locations)
