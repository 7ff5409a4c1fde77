"""Running a user's task file. It and the files beside it become a package of their own, read afresh every time.

So two tasks can each have a `helpers.py`, and an edit is never hidden by an earlier import. `sys.path` is left alone.
The package stays in `sys.modules`, under a private name, because a class's annotations and source are found there.
"""

import contextvars
import importlib.util
import itertools
import sys
import types
from pathlib import Path

from ...errors import notify
from ._neighbours import NeighbourFinder, NeighbourLoader
from ._own_modules import TASK_PACKAGE_PREFIX, is_in_task_package

_package_numbers = itertools.count()
_is_only_reading = contextvars.ContextVar("is_only_reading", default=False)


class _ReachedEvolve(BaseException):
    """It is no `Exception`, so that a script's own `except Exception` lets it through."""


def run_task_file(path: Path) -> types.ModuleType:
    """The module that a file makes when it is run, as far as any call to `evolve`."""
    package = _new_package(path.parent)
    name = f"{package}.{path.stem.replace('.', '_')}"
    loader = NeighbourLoader(name, str(path))
    spec = importlib.util.spec_from_loader(name, loader)
    assert spec is not None
    module = importlib.util.module_from_spec(spec)
    sys.modules[name] = module

    token = _is_only_reading.set(True)
    try:
        loader.exec_module(module)
    except _ReachedEvolve:
        notify(f"{path.name} is read only as far as its call to evolve, whose arguments are not used.")
    finally:
        _is_only_reading.reset(token)
    return module


def stop_if_only_reading() -> None:
    """A script that defines a task and then evolves it can be given to the command, which reads only that far."""
    if _is_only_reading.get():
        raise _ReachedEvolve


def stands_alone(module: types.ModuleType) -> bool:
    """Whether a module can be run from its file, as one of a package cannot."""
    package = module.__package__
    if not package:
        return True
    return is_in_task_package(package) and "." not in package


def _new_package(folder: Path) -> str:
    """Make the folder a package that has yet to import anything, and give its name."""
    name = f"{TASK_PACKAGE_PREFIX}{next(_package_numbers)}"
    package = types.ModuleType(name)
    package.__path__ = [str(folder)]
    sys.modules[name] = package
    if NeighbourFinder not in sys.meta_path:
        sys.meta_path.insert(0, NeighbourFinder)
    return name
