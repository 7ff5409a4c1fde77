"""What a user asks for, resolved into every setting of every cell."""

from ._gained import former_values, gained_settings
from ._layers import describe_task
from ._prices import costs_field, founders_usage, usage_in
from ._registry import as_file, find_class, find_task, source_of, summary_of
from ._resolving import design_experiment
from ._setup import Experiment
from ._task_files import OUR_PACKAGES, import_own, imported_by, is_users_own, stop_if_only_reading

__all__ = [
    "OUR_PACKAGES",
    "Experiment",
    "as_file",
    "costs_field",
    "describe_task",
    "design_experiment",
    "find_class",
    "find_task",
    "former_values",
    "founders_usage",
    "gained_settings",
    "import_own",
    "imported_by",
    "is_users_own",
    "source_of",
    "stop_if_only_reading",
    "summary_of",
    "usage_in",
]
