"""`check`, which tries a task out before it is evolved."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from .._catalogue import registered_figures
from ..engine import configure, our_programs
from ..errors import InputError
from ..experiments.checks import Check, check_experiment
from ..experiments.design import Experiment, TaskLike, design_experiment, stop_if_only_reading
from ..experiments.results import Results
from ..experiments.run import Runner
from ..task import Task


@our_programs()
def check(task: TaskLike, *, settings: Mapping[str, Any] | None = None) -> list[Check]:
    """Test a task for shapes, purity, use of its keys, finite scores and agreement with plain `jax.vmap`.

    It also looks for a long Python loop, and tries the task's own figures, if it has any, on two short runs.
    """
    stop_if_only_reading()
    configure()
    experiment = design_experiment(task, settings=settings)
    checks = check_experiment(experiment)
    can_evolve = all(done.outcome in ("passed", "warning") for done in checks)
    if can_evolve and _adds_to_reports(type(experiment.base.task)):
        checks.append(_check_figures(experiment))
    return checks


def _adds_to_reports(task: type[Task]) -> bool:
    has_figures = task.report_figures is not Task.report_figures or registered_figures(task) is not None
    has_facts = task.report_facts is not Task.report_facts
    return has_figures or has_facts


def _check_figures(experiment: Experiment) -> Check:
    from ..reports import house_style, parts_from_task  # matplotlib is slow to import

    rehearsal = _rehearsal_of(experiment)
    with TemporaryDirectory() as scratch, house_style():
        folder = Path(scratch)
        Runner(rehearsal, folder).run()
        try:
            parts_from_task(Results(folder, rehearsal.base.task), "svg")
        except InputError as error:
            return Check("figures", "failed", str(error))
    return Check("figures", "passed")


def _rehearsal_of(experiment: Experiment) -> Experiment:
    """Two short runs of the first cell."""
    first = experiment.setups[0]
    schedule = dataclasses.replace(first.schedule, generations=2, replicates=2)
    brief = dataclasses.replace(first, schedule=schedule)
    return Experiment(experiment.source, base=brief, cells=[{}], setups=[brief])
