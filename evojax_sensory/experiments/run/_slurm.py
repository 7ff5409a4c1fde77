"""An experiment as a Slurm job array over its shards."""

import contextlib
import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import jax

from ...errors import InputError
from ...settings import Configurable, setting
from ..design import Experiment
from ..store import Folder, ShardPlan, plan_shards
from ._hardware import UNKNOWN, Hardware
from ._runner import Runner
from ._sbatch_options import MemoryRequest, as_arguments, as_directive, read_options
from ._slurm_commands import SlurmRefused, cancel, release, submit_held
from ._slurm_queue import queued_shards, remember, slurm_path

_USUAL_MEMORY = "4G"


class Slurm(Configurable):
    """What each job of the array asks of the cluster. Pass one to `evolve` as `on`."""

    partition: str | None = setting(None, "the partition; none: the cluster's default")
    cpus: int = setting(1, "cores for each job", ge=1)
    gpus: int = setting(0, "GPUs for each job", ge=0)
    time: str | None = setting(None, "time limit of each job, as sbatch takes it; none: the partition's")
    memory: str = setting(_USUAL_MEMORY, "memory for each job, as sbatch takes it; empty: the cluster's default")
    options: tuple[str, ...] = setting((), "more options for sbatch, such as --account=lab")
    runs_per_shard: int | None = setting(None, "the most runs that a job evolves together; none: by the hardware", ge=1)
    most_jobs: int = setting(1000, "jobs in the array; beyond this, each takes several shards", ge=1)
    dry_run: bool = setting(False, "only make the script: write and submit nothing")
    jobs_at_once: int | None = setting(None, "jobs of the array that may run at the same time; none: all", ge=1)

    def hardware(self) -> Hardware:
        """What a job will have. Its card is not known until it starts."""
        memory = self._memory()
        host_bytes = UNKNOWN if memory is None else memory.job_bytes(self.cpus, self.gpus)
        return Hardware(self.gpus or self.cpus, "gpu" if self.gpus else "cpu", self.runs_per_shard, host_bytes)

    def sbatch_options(self, folder: Path, jobs: int) -> list[str]:
        if "\\" in str(folder) or not str(folder).isprintable():
            raise InputError(f"Slurm cannot write logs in {str(folder)!r}. Choose a path without \\ or line breaks.")
        asked = {
            "partition": self.partition,
            "time": self.time,
            "mem": None if read_options(self.options).memory else self.memory,
            "gres": f"gpu:{self.gpus}" if self.gpus else None,
        }
        throttle = f"%{self.jobs_at_once}" if self.jobs_at_once else ""
        return [
            "--job-name=evojax-sensory",
            f"--output={str(slurm_path(Folder(folder))).replace('%', '%%')}/%A_%a.log",
            f"--cpus-per-task={self.cpus}",
            *(f"--{name}={value}" for name, value in asked.items() if value),
            *self.options,
            f"--array=0-{jobs - 1}{throttle}",
        ]

    def script(self, folder: Path, shards_by_task: list[list[str]], extra: Sequence[str]) -> str:
        work = [sys.executable, "-m", "evojax_sensory", "work", f"--cores={self.cpus}", f"--gpus={self.gpus}", *extra]
        lines = [
            "#!/bin/bash",
            *(f"#SBATCH {as_directive(option)}" for option in self.sbatch_options(folder, len(shards_by_task))),
            "shards=(",
            *(f"  '{' '.join(names)}'" for names in shards_by_task),
            ")",
            *(f"export {name}={shlex.quote(value)}" for name, value in _chosen_precision().items()),
            f"cd {shlex.quote(str(Path.cwd()))} || exit",
            f"exec {shlex.join([*work, str(folder)])} ${{shards[$SLURM_ARRAY_TASK_ID]}}",
        ]
        return "\n".join(lines) + "\n"

    def _memory(self) -> MemoryRequest | None:
        """One of sbatch's own options takes the place of our default."""
        requests = read_options(self.options).memory
        if self.memory and not (requests and self.memory == _USUAL_MEMORY):
            requests = [MemoryRequest("--mem", self.memory), *requests]
        if len(requests) > 1:
            ways = " and as ".join(f"{option}={amount}" for option, amount in requests)
            raise InputError(f"The memory is asked for as {ways}. Give --memory or one of sbatch's options, not both.")
        return requests[0] if requests else None


def _chosen_precision() -> dict[str, str]:
    """As environment variables, because a job does not run the program that made the choice."""
    variables = {}
    products = jax.config.jax_default_matmul_precision  # type: ignore[attr-defined]
    if products not in (None, "highest"):
        variables["JAX_DEFAULT_MATMUL_PRECISION"] = products
    if jax.config.jax_enable_x64:  # type: ignore[attr-defined]
        variables["JAX_ENABLE_X64"] = "1"
    return variables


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
        self.cluster = cluster
        self.runner = Runner(experiment, out, cluster.hardware())
        if experiment.source is None or self.runner.manifest.provenance["python_settings"]:
            raise InputError(
                "A job must be able to make the task from its name and plain settings. Give an installed task or "
                "a .py file, with settings that are numbers, text or paths."
            )

    def submit(self, extra: Sequence[str] = ()) -> Submission:
        folder = self.runner.folder
        with contextlib.nullcontext() if self.cluster.dry_run else self._lock():
            missing = self._missing()
            if not missing:
                if not self.cluster.dry_run:
                    self.runner.open()  # runs that stopped at their criterion are extended without a job
                return Submission(0, "", None)
            jobs = min(len(missing), self.cluster.most_jobs)
            shards_by_task = [[plan.name for plan in missing[job::jobs]] for job in range(jobs)]
            script = self.cluster.script(folder.path, shards_by_task, extra)
            job = None if self.cluster.dry_run else self._start(script, shards_by_task)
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
        runner = self.runner
        unfinished = self._unfinished(plan_shards(runner.groups, runner.manifest))
        if not unfinished:
            return []
        queued = queued_shards(runner.folder)
        return self._unfinished([plan for plan in unfinished if plan.name not in queued])  # a job may just have ended

    def _unfinished(self, shards: list[ShardPlan]) -> list[ShardPlan]:
        return [plan for plan in shards if self.runner.generations_left(plan) is not None]

    def _start(self, script: str, shards_by_task: list[list[str]]) -> str:
        """Nothing is written until Slurm has accepted the job, and the job does not run until it is on record."""
        folder = self.runner.folder
        job = submit_held(script, as_arguments(self.cluster.sbatch_options(folder.path, len(shards_by_task))))
        try:
            self.runner.open()
            remember(folder, job, script, shards_by_task)
            if not read_options(self.cluster.options).hold:
                release(job)
        except BaseException:
            with contextlib.suppress(SlurmRefused):  # the first error says more
                cancel(job)
            raise
        return job.number
