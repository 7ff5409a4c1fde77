"""Evolve nervous systems, thousands of populations at once.

Names are imported when first used, so that importing the package is quick and leaves JAX alone.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._api import calibrate as calibrate
    from ._api import check as check
    from ._api import evolve as evolve
    from ._configure import configure as configure
    from .engine import population_map as population_map
    from .errors import InputError as InputError
    from .errors import Notice as Notice
    from .errors import RunsFailed as RunsFailed
    from .errors import TaskChanged as TaskChanged
    from .errors import notify as notify
    from .evolution import Bits as Bits
    from .evolution import Choice as Choice
    from .evolution import Fixed as Fixed
    from .evolution import Real as Real
    from .experiments import Results as Results
    from .experiments import Slurm as Slurm
    from .experiments import load as load
    from .experiments import status as status
    from .experiments import strongest_stimulus as strongest_stimulus
    from .reports import report as report
    from .reports import show as show
    from .settings import derived as derived
    from .settings import setting as setting
    from .task import Illustration as Illustration
    from .task import Score as Score
    from .task import StimulusRange as StimulusRange
    from .task import Task as Task
    from .task import Yardstick as Yardstick

_NAMES = {
    "_api": ["calibrate", "check", "evolve"],
    "_configure": ["configure"],
    "engine": ["population_map"],
    "errors": ["InputError", "Notice", "RunsFailed", "TaskChanged", "notify"],
    "evolution": ["Bits", "Choice", "Fixed", "Real"],
    "experiments": ["Results", "Slurm", "load", "status", "strongest_stimulus"],
    "reports": ["report", "show"],
    "settings": ["derived", "setting"],
    "task": ["Illustration", "Score", "StimulusRange", "Task", "Yardstick"],
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
