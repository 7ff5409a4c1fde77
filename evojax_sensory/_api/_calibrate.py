"""`calibrate`, which sets the prices of neurons, synapses and signalling from what animals use of them."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from ..costs import AMES_SHARES, Costs, Usage
from ..engine import configure, our_programs
from ..errors import InputError
from ..experiments.checks import champions_usage, name_of_prices
from ..experiments.design import TaskLike, design_experiment, founders_usage
from ..experiments.results import Results
from ..settings import describe_settings


@our_programs()
def calibrate(
    subject: TaskLike | Results,
    total: float = 0.1,
    *,
    shares: tuple[float, float, float] = AMES_SHARES,
    settings: Mapping[str, Any] | None = None,
) -> Costs:
    """Prices at which a task's mean founder, or the mean champion of some results, pays `total` of its fitness.

    Neurons, synapses and signalling take `shares` of that: by default 10, 35 and 55 %, after Ames.
    """
    configure()
    return Costs.calibrated(_payer(subject, settings).usage, total, shares)


@our_programs()
def calibrated_settings(subject: TaskLike | Results, total: float, settings: Mapping[str, Any]) -> dict[str, float]:
    """The prices that `calibrate` gives, by the names that they have in the task."""
    configure()
    payer = _payer(subject, settings)
    prices = Costs.calibrated(payer.usage, total)
    return prices.as_settings(name_of_prices(payer.setting_names, payer.task_name))


class _Payer(NamedTuple):
    """The mean animal on which prices are calibrated."""

    task_name: str
    setting_names: Collection[str]
    usage: Usage


def _payer(subject: TaskLike | Results, settings: Mapping[str, Any] | None) -> _Payer:
    if isinstance(subject, Results):
        if settings:
            raise InputError(f"The champions in {subject.folder} have evolved, so no setting can change. Give none.")
        return _Payer(subject.manifest.name, subject.manifest.settings, champions_usage(subject))
    task = design_experiment(subject, settings=settings).base.task
    return _Payer(type(task).__name__, describe_settings(task), founders_usage(task))
