"""What evolved animals use of each neural resource, from which prices can be set, and what the prices are called."""

from collections.abc import Collection

from ...costs import Costs, Usage
from ...errors import InputError, listed
from ..design import usage_in
from ..results import Results


def champions_usage(results: Results) -> Usage:
    if not results.finished:
        raise InputError(f"{results.folder} has no finished run to calibrate on yet.")
    means = results.runs.loc[results.finished].mean(numeric_only=True).to_dict()
    # A swept setting such as `neurons` takes the column of the measure with its name.
    measured = {
        str(name).removeprefix("measured_"): means[name] for name in means if name not in results.manifest.swept
    }
    return usage_in(measured, results.manifest.name)


def name_of_prices(settings: Collection[str], task: str) -> str:
    """The dotted name of the one `Costs` among a task's settings."""
    groups = dict.fromkeys(name.rpartition(".")[0] for name in settings)
    found = [group for group in groups if all(price in settings for price in Costs().as_settings(group))]
    if not found:
        raise InputError(f"{task} has no prices to set. Give it a field such as `costs: Costs = Costs()`.")
    if len(found) > 1:
        raise InputError(
            f"{task} has several sets of prices, {listed(found)}, and records the usage for only one. In Python, "
            "calibrate(task).as_settings(NAME) gives the prices for that one."
        )
    return found[0]
