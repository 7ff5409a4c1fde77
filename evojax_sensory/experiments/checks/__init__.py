"""Questions about a task: whether it keeps the contract, what its costs should be, and how fast it is."""

from ._calibration import champions_usage as champions_usage, name_of_prices as name_of_prices
from ._check import check_experiment as check_experiment
from ._throughput import Throughput as Throughput, measure_throughput as measure_throughput
from ._verdicts import Check as Check
