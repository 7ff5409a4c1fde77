"""What evolved animals use of each neural resource, from which prices can be set, and what the prices are called."""

from collections.abc import Collection

from ...costs import Costs, Usage
from ...errors import InputError, listed
from ..design import usage_in
from ..results import Results


def champions_usage(results: Results) -> Usage:
    """The mean usage of the champions of the finished runs."""
    if not results.finished:
        raise InputError(f"{results.folder} has no finished run to calibrate on yet.")
    means = results.runs.loc[results.finished].mean(numeric_only=True)
    # A swept setting that has the name of a measure takes its column, and the measure's becomes `measured_NAME`.
    measures = {}
    for column, mean in means.items():
        if column not in results.manifest.swept:
            measures[str(column).removeprefix("measured_")] = mean
    return usage_in(measures, results.manifest.name)


def name_of_prices(settings: Collection[str], task: str) -> str:
    """The dotted name of the one `Costs` among a task's settings."""
    parts = dict.fromkeys(_part_holding(name) for name in settings)
    found = [part for part in parts if _has_every_price(part, settings)]
    if not found:
        raise InputError(f"{task} has no prices to set. Give it a field such as `costs: Costs = Costs()`.")
    if len(found) > 1:
        raise InputError(
            f"{task} has several sets of prices, {listed(found)}, and records the usage for only one. In Python, "
            "calibrate(task).as_settings(NAME) gives the prices for that one."
        )
    return found[0]


def _part_holding(setting: str) -> str:
    part, _, _ = setting.rpartition(".")
    return part


def _has_every_price(part: str, settings: Collection[str]) -> bool:
    return all(price in settings for price in Costs().as_settings(part))
