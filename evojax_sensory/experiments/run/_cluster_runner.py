"""Hands the shards that an experiment lacks to Slurm, as a job array."""

import contextlib
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ...errors import InputError
from ..design import Experiment
from ..store import ShardPlan, plan_shards
from ._runner import Runner
from ._sbatch_options import as_arguments, read_options
from ._slurm import Slurm
from ._slurm_commands import SlurmRefused, cancel, release, submit_held
from ._slurm_queue import queued_shards, remember


class Submission(NamedTuple):
    runs: int  # in the shards that were missing
    script: str  # empty if nothing was
    job: str | None  # None for a dry run, too


_NOTHING_MISSING = Submission(runs=0, script="", job=None)


class ClusterRunner:
    """Like `Runner`: making one checks everything, and `submit` hands over only what is missing."""

    def __init__(self, experiment: Experiment, out: Path, cluster: Slurm) -> None:
        cluster.script(out, shards_by_job=[[]], extra=())  # which refuses options that cannot work
        if not cluster.dry_run and shutil.which("sbatch") is None:
            raise InputError("There is no sbatch here. Run this on the cluster's login node, or add --dry-run.")
        self.cluster = cluster
        self.runner = Runner(experiment, out, cluster.hardware())
        if experiment.source is None or self.runner.manifest.python_settings:
            raise InputError(
                "A job must be able to make the task from its name and plain settings. Give an installed task or "
                "a .py file, with settings that are numbers, text or paths."
            )

    def submit(self, extra: Sequence[str] = ()) -> Submission:
        """`extra` has more arguments for the `work` command that each job runs."""
        dry_run = self.cluster.dry_run
        with contextlib.nullcontext() if dry_run else self._lock():
            missing = self._missing()
            if not missing:
                if not dry_run:
                    self.runner.open()  # runs that stopped at their criterion are extended without a job
                return _NOTHING_MISSING
            shards_by_job = _dealt_out(missing, self.cluster.most_jobs)
            script = self.cluster.script(self.runner.folder.path, shards_by_job, extra)
            job = None if dry_run else self._start(script, shards_by_job)
            return Submission(sum(len(plan.runs) for plan in missing), script, job)

    def _lock(self) -> contextlib.AbstractContextManager[None]:
        """Missing shards can be submitted beside jobs that are running, but the experiment cannot change under them."""
        folder = self.runner.folder
        if folder.manifest_path.exists() and folder.manifest() == self.runner.manifest:
            return folder.lock()
        if queued_shards(folder):
            raise InputError(f"Jobs for {folder.path} are still in the queue. Extend it when they have ended.")
        return folder.sole_writer()

    def _missing(self) -> list[ShardPlan]:
        """The shards that are neither finished nor in the queue."""
        unfinished = self._unfinished(plan_shards(self.runner.groups, self.runner.manifest.numbering))
        if not unfinished:
            return []
        queued = queued_shards(self.runner.folder)
        not_queued = [plan for plan in unfinished if plan.name not in queued]
        return self._unfinished(not_queued)  # again, since a job may just have ended

    def _unfinished(self, shards: list[ShardPlan]) -> list[ShardPlan]:
        return [plan for plan in shards if self.runner.generations_left(plan) is not None]

    def _start(self, script: str, shards_by_job: list[list[str]]) -> str:
        """Nothing is written until Slurm has accepted the job, and the job does not run until it is on record."""
        folder = self.runner.folder
        options = self.cluster.sbatch_options(folder.path, jobs=len(shards_by_job))
        job = submit_held(script, as_arguments(options))
        try:
            self.runner.open()
            remember(folder, job, script, shards_by_job)
            if not read_options(self.cluster.options).hold:
                release(job)
        except BaseException:
            with contextlib.suppress(SlurmRefused):  # the first error says more
                cancel(job)
            raise
        return job.number


def _dealt_out(shards: list[ShardPlan], most_jobs: int) -> list[list[str]]:
    """The names of the shards of each job, dealt like cards."""
    names = [plan.name for plan in shards]
    jobs = min(len(names), most_jobs)
    return [names[job::jobs] for job in range(jobs)]
