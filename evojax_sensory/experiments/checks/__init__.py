"""Questions about a task: whether it keeps the contract, what its costs should be, and how fast it is."""

from ._calibration import champions_usage, name_of_prices
from ._check import Check, check_experiment
from ._throughput import Throughput, measure_throughput

__all__ = ["Check", "Throughput", "champions_usage", "check_experiment", "measure_throughput", "name_of_prices"]
