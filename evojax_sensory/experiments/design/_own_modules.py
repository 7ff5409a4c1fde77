"""Tells the user's own modules from Python's, ours and those of installed libraries."""

import functools
import importlib.util
import sys
from collections.abc import Iterable
from pathlib import Path

OUR_PACKAGES = "evojax_sensory", "evojax_sensory_tasks"

TASK_PACKAGE_PREFIX = "_task_folder_"
"""With a number, this names the package that a task file and the files beside it become."""


def is_users_own(module: str) -> bool:
    """Whether a module that has been imported is neither Python's, nor ours, nor an installed library's."""
    top = top_level(module)
    if top == "__main__" or is_in_task_package(top):
        return True
    if is_pythons_or_ours(top) or top not in sys.modules:
        return False
    places = getattr(sys.modules[top], "__path__", None)
    if not places:
        places = [getattr(sys.modules[top], "__file__", None)]
    return not _is_installed(places)


def would_be_users_own(name: str) -> bool:
    """As `is_users_own`, for a top-level module that has not been imported."""
    spec = importlib.util.find_spec(name)
    if spec is None or is_pythons_or_ours(name):
        return False
    if spec.submodule_search_locations:
        return not _is_installed(spec.submodule_search_locations)
    return not _is_installed([spec.origin])


def is_pythons_or_ours(name: str) -> bool:
    return name in sys.stdlib_module_names or name in OUR_PACKAGES


def is_in_task_package(module: str) -> bool:
    return module.startswith(TASK_PACKAGE_PREFIX)


def top_level(module: str) -> str:
    """From "scipy.signal", "scipy"."""
    top, _, _ = module.partition(".")
    return top


def _is_installed(places: Iterable[str | None]) -> bool:
    """`places` are a package's folders, or a module's file."""
    return any(_holds_installed_packages(Path(place).parent) for place in places if place)


@functools.cache
def _holds_installed_packages(folder: Path) -> bool:
    return any(folder.glob("*.dist-info"))
