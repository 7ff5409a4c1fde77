"""`evolve`, the whole job from a task to its report, and `check` and `calibrate`, which come before it."""

import contextlib
import dataclasses
import os
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, overload

from ._catalogue import registered_figures
from ._conducting import announce_shortfalls, conduct, hand_over
from ._progress import progress_display
from ._unsaved import Unsaved
from ._user_paths import user_path
from .costs import AMES_SHARES, Costs, Usage
from .engine import configure, our_programs
from .errors import InputError
from .evolution import AbstractAlgorithm
from .experiments import (
    Check,
    ClusterRunner,
    Experiment,
    Results,
    Runner,
    Slurm,
    TaskLike,
    champions_usage,
    check_experiment,
    design_experiment,
    founders_usage,
    name_of_prices,
    stop_if_only_reading,
)
from .settings import describe_settings
from .task import Task


@overload
def evolve(task: TaskLike, *, on: None = None, **options: Any) -> Results: ...
@overload
def evolve(task: TaskLike, *, on: Slurm, **options: Any) -> Results | None: ...
def evolve(  # type: ignore[misc]
    task: TaskLike,
    *,
    generations: int | None = None,
    population: int | None = None,
    replicates: int | None = None,
    seed: int | None = None,
    out: str | os.PathLike[str] | None = None,
    algorithm: AbstractAlgorithm | str | None = None,
    protocol: str | None = None,
    settings: Mapping[str, Any] | None = None,
    sweep: Mapping[str, Any] | None = None,
    cells: Sequence[Mapping[str, Any]] = (),
    stages: Mapping[str, Any] | None = None,
    criterion: str | None = None,
    snapshot_every: int | None = None,
    stop_at_criterion: bool | None = None,
    founders: str | os.PathLike[str] | None = None,
    on: Slurm | None = None,
    progress: bool = True,
) -> Results | None:
    """Evolve independent populations of a task, on every core or device.

    Args:
        task: a `Task`, the name of an installed one, a `.py` file that holds one, or an experiment's `.toml`.
        generations: 200, unless the task's protocol says otherwise; likewise the next three.
        population: 128 individuals.
        replicates: 16 runs of each cell of the sweep.
        seed: 0. With the replicate and the generation, it decides every random number.
        out: the result folder. Calling again resumes or extends what it holds. Without one, no report is
            written, and results that took under a minute go when the returned object does.
        algorithm: an algorithm or its name, such as "ga", the default, "nsga2", "map-elites" or "cma-es".
        protocol: one of the task's named sets of settings.
        settings: settings of the task or the algorithm by dotted name, as `--set` takes them.
        sweep: for each setting, its values, or a range such as "log:0.001:1:4". All combinations are run.
        cells: combinations of settings, listed one by one.
        stages: for each setting, its value in each stage. A run moves on when it meets the criterion.
        criterion: such as "mean_fitness>0.8", in place of the task's own.
        snapshot_every: also keep the populations every so many generations.
        stop_at_criterion: end each run once it meets the criterion in its last stage.
        founders: a result folder whose last populations found the runs.
        on: a cluster, to which the unfinished runs are submitted. Until they have ended, the result is None.
        progress: show a progress bar and the time left.

    Raises:
        InputError: before anything is compiled or written, if a file, a setting or the task cannot be used.
        RunsFailed: if every run met a generation without any finite fitness.
    """
    stop_if_only_reading()
    configure()
    experiment = design_experiment(
        task,
        algorithm=algorithm,
        protocol=protocol,
        settings=settings,
        sweep=sweep,
        cells=cells,
        stages=stages,
        criterion=criterion,
        generations=generations,
        population=population,
        replicates=replicates,
        seed=seed,
        snapshot_every=snapshot_every,
        stop_at_criterion=stop_at_criterion,
        founders=founders,
    )
    return carry_out(experiment, out, on, progress)


@our_programs()
def carry_out(
    experiment: Experiment, out: str | os.PathLike[str] | None, on: Slurm | None = None, progress: bool = True
) -> Results | None:
    if on is not None and out is None:
        raise InputError("Jobs on a cluster need a result folder that they can all reach. Give `out`.")
    scratch = None if out is not None else Unsaved()
    folder = user_path(scratch.folder if scratch else out or "").absolute()
    if on is None:
        with progress_display(type(experiment.base.task).__name__, progress):  # tracing a long life takes a while
            runner = Runner(experiment, folder)
        with scratch.filling() if scratch else contextlib.nullcontext():
            conduct(runner, progress, runner.manifest.name)
    elif not hand_over(ClusterRunner(experiment, folder, on)):
        return None
    results = Results(folder, experiment.base.task, task_is_known=True, keep_alive=scratch)
    if scratch is None:
        from .reports import report  # matplotlib is slow to import

        report(results)
    announce_shortfalls(results)
    return results


def check(task: TaskLike, *, settings: Mapping[str, Any] | None = None) -> list[Check]:
    """Test a task for shapes, purity, use of its keys, finite scores and agreement with plain `jax.vmap`.

    It also looks for a long Python loop, and tries the task's own figures, if it has any, on two short runs.
    """
    stop_if_only_reading()
    configure()
    experiment = design_experiment(task, settings=settings)
    checks = check_experiment(experiment)
    if all(each.outcome in ("passed", "warning") for each in checks) and _adds_to_reports(experiment.base.task):
        checks.append(_try_figures(experiment))
    return checks


def _adds_to_reports(task: Task) -> bool:
    cls = type(task)
    has_figures = cls.report_figures is not Task.report_figures or registered_figures(cls) is not None
    return has_figures or cls.report_facts is not Task.report_facts


def _try_figures(experiment: Experiment) -> Check:
    from .reports import house_style, parts_from_task  # matplotlib is slow to import

    setup = experiment.setups[0]
    schedule = dataclasses.replace(setup.schedule, generations=2, replicates=2)
    brief = dataclasses.replace(setup, schedule=schedule)
    with TemporaryDirectory() as scratch, house_style():
        Runner(Experiment(experiment.source, brief, [{}], [brief]), Path(scratch)).run()
        try:
            parts_from_task(Results(Path(scratch), setup.task), "svg")
        except InputError as error:
            return Check("figures", "failed", str(error))
    return Check("figures", "passed")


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


def calibrated_settings(subject: TaskLike | Results, total: float, settings: Mapping[str, Any]) -> dict[str, float]:
    """As `calibrate`, by the names that the prices have in the task."""
    configure()
    payer = _payer(subject, settings)
    return Costs.calibrated(payer.usage, total).as_settings(name_of_prices(payer.settings, payer.name))


class _Payer(NamedTuple):
    name: str
    settings: Collection[str]
    usage: Usage


def _payer(subject: TaskLike | Results, settings: Mapping[str, Any] | None) -> _Payer:
    if not isinstance(subject, Results):
        task = design_experiment(subject, settings=settings).base.task
        return _Payer(type(task).__name__, describe_settings(task), founders_usage(task))
    if settings:
        raise InputError(f"The champions in {subject.folder} have evolved, so no setting can change. Give none.")
    return _Payer(subject.manifest.name, subject.manifest.settings, champions_usage(subject))
