"""What a user asks for, resolved into every setting of every cell."""

from ._layers import describe_task
from ._prices import costs_field, founders_usage, usage_in
from ._registry import as_file, find_class, find_task, source_of, stop_if_only_reading, summary_of
from ._resolving import design_experiment
from ._setup import Experiment

__all__ = [
    "Experiment",
    "as_file",
    "costs_field",
    "describe_task",
    "design_experiment",
    "find_class",
    "find_task",
    "founders_usage",
    "source_of",
    "stop_if_only_reading",
    "summary_of",
    "usage_in",
]
