"""From what a user asks for to a result folder: settings, sweeps, shards, and reading them back."""

from ._design import Experiment, describe_task, design
from ._folder import Folder, write_atomically
from ._manifest import Manifest
from ._registry import find_task, registered, stop_if_only_reading, summary_of
from ._results import Individuals, Results, load
from ._runner import Progress, Runner
from ._tables import as_csv, refresh_tables
from ._throughput import Throughput, measure_throughput

__all__ = [
    "Experiment",
    "Folder",
    "Individuals",
    "Manifest",
    "Progress",
    "Results",
    "Runner",
    "Throughput",
    "as_csv",
    "describe_task",
    "design",
    "find_task",
    "load",
    "measure_throughput",
    "refresh_tables",
    "registered",
    "stop_if_only_reading",
    "summary_of",
    "write_atomically",
]
