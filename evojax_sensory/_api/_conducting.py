"""Carrying out a checked experiment, here or on a cluster, and telling the user how it goes."""

import sys
from collections.abc import Sequence
from pathlib import Path

from ..engine import our_programs
from ..experiments.design import Experiment, design_experiment
from ..experiments.results import Results
from ..experiments.run import ClusterRunner, Runner, status
from ..experiments.store import FOREVER, Folder
from ._progress import progress_display


def conduct(runner: Runner, progress: bool, title: str) -> None:
    """Run an experiment to its end on this machine."""
    with progress_display(title, progress) as show:
        runner.run(show)


def hand_over(cluster: ClusterRunner, extra: Sequence[str] = ()) -> bool:
    """Submit what is missing, or print the script of a dry run. True if the experiment is already over.

    Args:
        extra: more arguments for the command that each job runs.
    """
    submission = cluster.submit(extra)
    folder = cluster.runner.folder.path
    if submission.job is not None:
        _say(f"Submitted {submission.runs:,} runs as job {submission.job}. `evojax-sensory status` follows them.")
        return False
    if submission.script:
        print(submission.script, end="")
        return False
    if not status(folder).is_over:
        _say(f"Every unfinished run of {folder} is already in the queue.")
        return False
    if cluster.cluster.dry_run:
        _say(f"Every run of {folder} has ended, so there is nothing to submit.")
        return False
    return True


@our_programs()
def work_on(folder: Path, shards: Sequence[str]) -> bool:
    """Do one job's part of an experiment. True if that leaves the experiment over, and so with its report."""
    experiment = design_experiment(Folder(folder).manifest_path)
    runner = Runner(experiment, folder)
    plans = [plan for plan in runner.folder.shards(runner.manifest) if plan.name in shards]
    with progress_display(runner.manifest.name) as show:
        runner.run_shards(plans, show)
    with runner.folder.lock(patience=FOREVER):
        is_over = status(folder, ask_slurm=False).is_over
        if is_over:
            write_report(experiment, folder)
    return is_over


def write_report(experiment: Experiment, folder: Path) -> Results:
    """Write the report of an experiment that has just been run, and give its results."""
    from ..reports import report  # matplotlib is slow to import

    results = Results(folder, experiment.base.task, task_is_known=True)
    report(results)
    return results


def _say(message: str) -> None:
    print(message, file=sys.stderr)
