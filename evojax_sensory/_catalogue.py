"""The installed tasks and studies, as far as they can be known without importing them, or JAX."""

import ast
import importlib.util
import sys
from collections.abc import Callable
from importlib import metadata
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any


def registered(group: str) -> dict[str, metadata.EntryPoint]:
    """The "tasks", "studies" or "figures" of all installed packages."""
    return {entry.name: entry for entry in sorted(metadata.entry_points(group=f"evojax_sensory.{group}"))}


def registered_name(cls: type, group: str) -> str | None:
    """The name under which a class is installed. No plug-in is imported to find out."""
    for name, entry in registered(group).items():
        if getattr(sys.modules.get(entry.module), entry.attr or "", None) is cls:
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


def summary_in_source(module: str, name: str, depth: int = 8) -> str | None:
    """The first line of a class's docstring, following its re-exports; None if only running the module can tell."""
    try:
        spec = _spec(module)
        statements = ast.parse(Path(spec.origin).read_bytes()).body if spec and spec.origin and depth else []
    except (ImportError, OSError, SyntaxError, ValueError):
        return None
    for node in statements:
        if isinstance(node, ast.ClassDef) and node.name == name:
            return (ast.get_docstring(node) or "").partition("\n")[0]
        if isinstance(node, ast.ImportFrom) and spec:
            for alias in (alias for alias in node.names if (alias.asname or alias.name) == name):
                source = importlib.util.resolve_name("." * node.level + (node.module or ""), spec.parent)
                return summary_in_source(source, alias.name, depth - 1)
    return None


def _spec(module: str) -> ModuleSpec | None:
    """`importlib.util.find_spec` would import the parents."""
    parent, _, _ = module.rpartition(".")
    if not parent:
        return importlib.util.find_spec(module)
    above = _spec(parent)
    return PathFinder.find_spec(module, above.submodule_search_locations or []) if above else None
