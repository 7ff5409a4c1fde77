"""The text of a user's task, for the result folder to keep."""

import ast
import importlib.util
import linecache
import os
import sys
import types
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..design import imported_by, is_users_own
from ._own_code import own_bases_of


def source_files(task: type) -> dict[str, bytes]:
    """The files that define a task and those of the user's that they import, by their paths from a common folder."""
    own_classes = own_bases_of(task)
    texts: dict[Path, bytes] = {}
    waiting = [sys.modules[base.__module__] for base in own_classes]
    while waiting:
        module = waiting.pop()
        file = _python_file_of(module)
        if file is not None and file not in texts:
            texts[file] = file.read_bytes()
            waiting += _own_imports(module, texts[file])
    if not texts:
        return _notebook_cells(own_classes)
    root = os.path.commonpath([file.parent for file in texts])
    return {file.relative_to(root).as_posix(): text for file, text in texts.items()}


def _python_file_of(module: types.ModuleType) -> Path | None:
    name = getattr(module, "__file__", None)
    if name is None:
        return None
    file = Path(name).absolute()
    return file if file.suffix == ".py" and file.is_file() else None


def _own_imports(module: types.ModuleType, text: bytes) -> Iterator[types.ModuleType]:
    for name in _imported_names(module, text):
        parts = name.split(".")
        for depth in range(len(parts)):  # the packages above it are run too
            found = imported_by(vars(module), ".".join(parts[: depth + 1]))
            if found is not None and is_users_own(found.__name__):
                yield found


def _imported_names(module: types.ModuleType, text: bytes) -> Iterator[str]:
    with suppress(SyntaxError, ImportError):  # the file may have been edited since it was imported
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                as_written = "." * node.level
                if node.module is not None:
                    as_written += node.module
                origin = importlib.util.resolve_name(as_written, module.__package__)
                yield from (f"{origin}.{alias.name}" for alias in node.names)


def _notebook_cells(classes: list[type]) -> dict[str, bytes]:
    """A notebook has no files, but Python remembers the cells in which methods were defined."""
    methods = []
    for cls in classes:
        methods += [member for member in vars(cls).values() if isinstance(member, types.FunctionType)]
    cell_names = dict.fromkeys(method.__code__.co_filename for method in methods)
    texts = ["".join(linecache.getlines(name)) for name in cell_names]
    remembered = [text for text in texts if text]
    return {f"cell_{number}.py": text.encode() for number, text in enumerate(remembered, start=1)}
