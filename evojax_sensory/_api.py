"""`evolve`: the whole job, from a task to its results and their report."""

import os
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ._configure import configure
from ._progress import progress_display
from .errors import RunsFailed, notify
from .evolution import AbstractAlgorithm
from .experiments import Experiment, Results, Runner, design, stop_if_only_reading
from .task import Task


def evolve(
    task: Task | type[Task] | str | os.PathLike[str],
    *,
    generations: int | None = None,
    population: int | None = None,
    replicates: int | None = None,
    seed: int | None = None,
    out: str | os.PathLike[str] | None = None,
    algorithm: AbstractAlgorithm | None = None,
    protocol: str | None = None,
    settings: Mapping[str, Any] | None = None,
    sweep: Mapping[str, Any] | None = None,
    cells: Sequence[Mapping[str, Any]] = (),
    snapshot_every: int | None = None,
    stop_at_criterion: bool | None = None,
    founders: str | os.PathLike[str] | None = None,
    progress: bool = True,
) -> Results:
    """Evolve independent populations of a task, on every core or device.

    Args:
        task: a `Task`, the name of an installed one, a `.py` file that holds one, or an experiment's `.toml`.
        generations: 200, unless the task's protocol says otherwise; likewise the next three.
        population: 128 individuals.
        replicates: 16 runs of each cell of the sweep.
        seed: 0. With the replicate and the generation, it decides every random number.
        out: the result folder. Calling again resumes or extends what it holds. Without one, the results are
            kept in a temporary folder for as long as the returned object lives, and no report is written.
        algorithm: a `GeneticAlgorithm` by default.
        protocol: one of the task's named sets of settings.
        settings: settings of the task or the algorithm by dotted name, as `--set` takes them.
        sweep: for each setting, its values, or a range such as "log:0.001:1:4". All combinations are run.
        cells: combinations of settings, listed one by one.
        snapshot_every: also keep the populations every so many generations.
        stop_at_criterion: end each run once it meets the task's criterion.
        founders: a result folder whose last populations found the runs.
        progress: show a progress bar and the time left.

    Raises:
        InputError: before anything is compiled or written, if a file, a setting or the task cannot be used.
        RunsFailed: if every run met a generation without any finite fitness.
    """
    stop_if_only_reading()
    configure()
    experiment = design(
        task,
        algorithm=algorithm,
        protocol=protocol,
        settings=settings,
        sweep=sweep,
        cells=cells,
        generations=generations,
        population=population,
        replicates=replicates,
        seed=seed,
        snapshot_every=snapshot_every,
        stop_at_criterion=stop_at_criterion,
        founders=founders,
    )
    return carry_out(experiment, out, progress)


def carry_out(experiment: Experiment, out: str | os.PathLike[str] | None, progress: bool = True) -> Results:
    scratch = None if out is not None else tempfile.TemporaryDirectory(prefix="evojax-sensory-")
    folder = Path(scratch.name if scratch else out or "").expanduser().absolute()
    runner = Runner(experiment, folder)
    if progress:
        with progress_display(runner.manifest.name) as show:
            runner.run(show)
    else:
        runner.run()
    results = Results(folder, experiment.base.task, keep_alive=scratch)
    if scratch is None:
        from .reports import report  # matplotlib is slow to import

        report(results)
    _announce_failures(results)
    return results


def _announce_failures(results: Results) -> None:
    if not (failed := results.failed):
        return
    generation = results.runs["generations"][failed[0]] - 1
    message = (
        f"{len(failed)} of {len(results.runs)} runs failed. In run {failed[0]}, every individual's fitness was NaN "
        f"or infinite in generation {generation}. Look for a division by zero, or a log or root of a negative number."
    )
    if not results.finished:
        raise RunsFailed(message)
    notify(message)
