"""An experiment as a Slurm job array over its shards."""

import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ...errors import InputError
from ...settings import Configurable, setting
from ..design import Experiment
from ..store import Folder, plan_shards
from ._limits import Hardware
from ._runner import Runner
from ._slurm_queue import queued_shards, slurm_path, submit_script


class Slurm(Configurable):
    """What each job of the array asks of the cluster. Pass one to `evolve` as `on`."""

    partition: str | None = setting(None, "the partition; none: the cluster's default")
    cpus: int = setting(1, "cores for each job", ge=1)
    gpus: int = setting(0, "GPUs for each job", ge=0)
    time: str | None = setting(None, "time limit of each job, as sbatch takes it; none: the partition's")
    memory: str = setting("4G", "memory for each job, as sbatch takes it; empty: the cluster's default")
    options: tuple[str, ...] = setting((), "more options for sbatch, such as --account=lab")
    runs_per_shard: int | None = setting(None, "runs that one job evolves together; none: by the hardware", ge=1)
    most_jobs: int = setting(1000, "jobs in the array; beyond this, each takes several shards", ge=1)
    dry_run: bool = setting(False, "only make the script: write and submit nothing")

    def script(self, folder: Path, shards_by_task: list[list[str]], extra: Sequence[str]) -> str:
        if "\\" in str(folder) or not str(folder).isprintable():
            raise InputError(f"Slurm cannot write logs in {str(folder)!r}. Choose a path without \\ or line breaks.")
        asked = {
            "partition": self.partition,
            "time": self.time,
            "mem": self.memory,
            "gres": self.gpus and f"gpu:{self.gpus}",
        }
        options = [
            "--job-name=evojax-sensory",
            f"--output={str(slurm_path(Folder(folder))).replace('%', '%%')}/%A_%a.log",
            f"--cpus-per-task={self.cpus}",
            *(f"--{name}={value}" for name, value in asked.items() if value),
            *self.options,
            f"--array=0-{len(shards_by_task) - 1}",
        ]
        work = [sys.executable, "-m", "evojax_sensory", "work", f"--cores={self.cpus}", f"--gpus={self.gpus}", *extra]
        lines = [
            "#!/bin/bash",
            *(f"#SBATCH {_directive(option)}" for option in options),
            "shards=(",
            *(f"  '{' '.join(names)}'" for names in shards_by_task),
            ")",
            f"cd {shlex.quote(str(Path.cwd()))} || exit",
            f"exec {shlex.join([*work, str(folder)])} ${{shards[$SLURM_ARRAY_TASK_ID]}}",
        ]
        return "\n".join(lines) + "\n"


def _directive(option: str) -> str:
    """No shell reads these lines, but a line break would end the comment that they are to one."""
    if not option.startswith("-") or not option.isprintable():
        raise InputError(f"{option!r} is not an option for sbatch. Write one such as --account=lab, on one line.")
    name, equals, value = option.partition("=")
    return name + equals + shlex.quote(value) if equals else option


class Submission(NamedTuple):
    runs: int  # in the shards that were missing
    script: str  # empty if nothing was
    job: str | None  # None for a dry run, too


class ClusterRunner:
    """Like `Runner`: making one checks everything, and `submit` hands over only what is missing."""

    def __init__(self, experiment: Experiment, out: Path, cluster: Slurm) -> None:
        cluster.script(out, [[]], ())
        if not cluster.dry_run and shutil.which("sbatch") is None:
            raise InputError("There is no sbatch here. Run this on the cluster's login node, or add --dry-run.")
        hardware = Hardware(cluster.gpus or cluster.cpus, "gpu" if cluster.gpus else "cpu", cluster.runs_per_shard)
        self.cluster, self.runner = cluster, Runner(experiment, out, hardware)
        if experiment.source is None or self.runner.manifest.provenance["python_settings"]:
            raise InputError(
                "A job must be able to make the task from its name and plain settings. Give an installed task or "
                "a .py file, with settings that are numbers, text or paths."
            )

    def submit(self, extra: Sequence[str] = ()) -> Submission:
        runner, folder = self.runner, self.runner.folder
        if self.cluster.dry_run:
            return self._missing(extra)[0]
        is_unchanged = folder.manifest_path.exists() and folder.manifest() == runner.manifest
        if not is_unchanged and queued_shards(folder):
            raise InputError(f"Jobs for {folder.path} are still in the queue. Extend it when they have ended.")
        with folder.lock() if is_unchanged else folder.sole_writer():
            runner.open()
            submission, shards_by_task = self._missing(extra)
            if not shards_by_task:
                return submission
            return submission._replace(job=submit_script(folder, submission.script, shards_by_task))

    def _missing(self, extra: Sequence[str]) -> tuple[Submission, list[list[str]]]:
        runner, queued = self.runner, queued_shards(self.runner.folder)
        shards = plan_shards(runner.groups, runner.manifest)
        missing = [plan for plan in shards if plan.name not in queued and runner.generations_left(plan) is not None]
        jobs = min(len(missing), self.cluster.most_jobs)
        shards_by_task = [[plan.name for plan in missing[job::jobs]] for job in range(jobs)]
        script = self.cluster.script(runner.folder.path, shards_by_task, extra) if missing else ""
        return Submission(sum(len(plan.runs) for plan in missing), script, None), shards_by_task
