"""`evolve`, the whole job from a task to its report."""

import os
from pathlib import Path
from typing import Unpack, overload

from .._user_paths import user_path
from ..engine import configure, our_programs
from ..errors import InputError, RunsFailed, notify
from ..experiments.design import (
    Experiment,
    RunOptions,
    TaskLike,
    check_option_names,
    design_experiment,
    stop_if_only_reading,
)
from ..experiments.results import Results
from ..experiments.run import ClusterRunner, Runner, Slurm
from ._conducting import conduct, hand_over, write_report
from ._progress import progress_display
from ._unsaved import Unsaved


@overload
def evolve(
    task: TaskLike,
    *,
    out: str | os.PathLike[str] | None = None,
    on: None = None,
    progress: bool = True,
    **options: Unpack[RunOptions],
) -> Results: ...
@overload
def evolve(
    task: TaskLike,
    *,
    out: str | os.PathLike[str] | None = None,
    on: Slurm | None,
    progress: bool = True,
    **options: Unpack[RunOptions],
) -> Results | None: ...
@our_programs()
def evolve(
    task: TaskLike,
    *,
    out: str | os.PathLike[str] | None = None,
    on: Slurm | None = None,
    progress: bool = True,
    **options: Unpack[RunOptions],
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
        criterion_generations: the generations in a row in which the criterion must hold.
        snapshot_every: also keep the populations every so many generations.
        stop_at_criterion: end each run once it meets the criterion in its last stage.
        founders: a result folder whose last populations found the runs.
        on: a cluster, to which the unfinished runs are submitted. Until they have ended, the result is None.
        progress: show a progress bar and the time left.

    Raises:
        InputError: before anything is compiled or written, if a keyword, a file, a setting or the task cannot be used.
        RunsFailed: if every run met a generation without any finite fitness.
    """
    stop_if_only_reading()
    check_option_names(options, others=("out", "on", "progress"))
    configure()
    experiment = design_experiment(task, **options)
    if out is None:
        if on is not None:
            raise InputError("Jobs on a cluster need a result folder that they can all reach. Give `out`.")
        results = _evolve_unsaved(experiment, progress)
    else:
        folder = user_path(out).absolute()
        is_over = _evolve_into(folder, experiment, on, progress)
        if not is_over:
            return None
        results = write_report(experiment, folder)
    _announce_shortfalls(results)
    return results


def _evolve_into(folder: Path, experiment: Experiment, on: Slurm | None, progress: bool) -> bool:
    """True if every run has ended, as those that were just submitted to a cluster have not."""
    if on is not None:
        return hand_over(ClusterRunner(experiment, folder, on))
    runner = _new_runner(experiment, folder, progress)
    conduct(runner, progress, runner.manifest.name)
    return True


def _evolve_unsaved(experiment: Experiment, progress: bool) -> Results:
    scratch = Unsaved()
    runner = _new_runner(experiment, scratch.folder, progress)
    with scratch.filling():
        conduct(runner, progress, runner.manifest.name)
    return Results(scratch.folder, experiment.base.task, task_is_known=True, keep_alive=scratch)


def _new_runner(experiment: Experiment, folder: Path, progress: bool) -> Runner:
    with progress_display(type(experiment.base.task).__name__, progress):  # tracing a long life takes a while
        return Runner(experiment, folder)


def _announce_shortfalls(results: Results) -> None:
    """Tell the user of runs that did not reach the last stage, and of runs that failed."""
    if (warning := results.stage_warning()) is not None:
        notify(warning)
    failed = results.failed
    if not failed:
        return
    run = failed[0]
    generation = results.runs["generations"][run] - 1
    message = (
        f"{len(failed)} of {len(results.runs)} runs failed. In run {run}, every individual's fitness was NaN "
        f"or infinite in generation {generation}. Look for a division by zero, or a log or root of a negative number."
    )
    if not results.finished:
        raise RunsFailed(message)
    notify(message)
