"""Carrying out a checked experiment, here or on a cluster, and telling the user how it goes."""

import sys
from collections.abc import Sequence
from pathlib import Path

from ._progress import progress_display
from .errors import RunsFailed, notify
from .experiments import ClusterRunner, Folder, Results, Runner, design_experiment, status


def conduct(runner: Runner, progress: bool, title: str) -> None:
    with progress_display(title, progress) as show:
        runner.run(show)


def hand_over(cluster: ClusterRunner, extra: Sequence[str] = ()) -> bool:
    """Submit what is missing, or print the script of a dry run. True if the experiment is already over."""
    submission, folder = cluster.submit(extra), cluster.runner.folder.path
    if submission.script and submission.job is None:
        print(submission.script, end="")
    elif submission.job is not None:
        print(
            f"Submitted {submission.runs:,} runs as job {submission.job}. `evojax-sensory status` follows them.",
            file=sys.stderr,
        )
    elif status(folder).is_over:
        if cluster.cluster.dry_run:
            print(f"Every run of {folder} has ended, so there is nothing to submit.", file=sys.stderr)
        return not cluster.cluster.dry_run
    else:
        print(f"Every unfinished run of {folder} is already in the queue.", file=sys.stderr)
    return False


def work_on(folder: Path, shards: Sequence[str]) -> bool:
    """One job's part of an experiment. True if that leaves the experiment over, and so with its report."""
    experiment = design_experiment(Folder(folder).manifest_path)
    runner = Runner(experiment, folder)
    with progress_display(runner.manifest.name) as show:
        runner.run_shards([plan for plan in runner.folder.shards(runner.manifest) if plan.name in shards], show)
    with runner.folder.lock(patience=-1):
        if not status(folder, ask_slurm=False).is_over:
            return False
        from .reports import report  # matplotlib is slow to import

        report(Results(folder, experiment.base.task, task_is_known=True))
    return True


def announce_shortfalls(results: Results) -> None:
    if (short := results.stage_warning()) is not None:
        notify(short)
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
