"""What a job asks of a Slurm cluster, and the script that it runs."""

import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

import jax

from ...engine import FULL_PRECISION, matmul_precision
from ...errors import InputError
from ...settings import Configurable, setting
from ..store import Folder
from ._hardware import UNKNOWN, Hardware
from ._sbatch_options import MemoryRequest, as_directive, read_options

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
        request = self._memory_request()
        host_bytes = UNKNOWN if request is None else request.job_bytes(self.cpus, self.gpus)
        if self.gpus > 0:
            return Hardware(self.gpus, "gpu", self.runs_per_shard, host_bytes)
        return Hardware(self.cpus, "cpu", self.runs_per_shard, host_bytes)

    def sbatch_options(self, folder: Path, jobs: int) -> list[str]:
        """The options for an array of so many jobs, which write their logs in this result folder."""
        options = ["--job-name=evojax-sensory", f"--output={_log_pattern(folder)}", f"--cpus-per-task={self.cpus}"]
        if self.partition:
            options.append(f"--partition={self.partition}")
        if self.time:
            options.append(f"--time={self.time}")
        other_memory_requests = read_options(self.options).memory
        if self.memory and not other_memory_requests:
            options.append(f"--mem={self.memory}")
        if self.gpus > 0:
            options.append(f"--gres=gpu:{self.gpus}")
        throttle = "" if self.jobs_at_once is None else f"%{self.jobs_at_once}"
        return [*options, *self.options, f"--array=0-{jobs - 1}{throttle}"]

    def script(self, folder: Path, shards_by_job: list[list[str]], extra: Sequence[str]) -> str:
        """The script in which each job of the array runs the `work` command on its own shards."""
        options = self.sbatch_options(folder, len(shards_by_job))
        work = [sys.executable, "-m", "evojax_sensory", "work", f"--cores={self.cpus}", f"--gpus={self.gpus}"]
        command = shlex.join([*work, *extra, str(folder)])
        lines = [
            "#!/bin/bash",
            *(f"#SBATCH {as_directive(option)}" for option in options),
            "shards=(",
            *(f"  '{' '.join(names)}'" for names in shards_by_job),
            ")",
            *(f"export {name}={shlex.quote(value)}" for name, value in _chosen_precision().items()),
            f"cd {shlex.quote(str(Path.cwd()))} || exit",
            f"exec {command} ${{shards[$SLURM_ARRAY_TASK_ID]}}",
        ]
        return "\n".join(lines) + "\n"

    def _memory_request(self) -> MemoryRequest | None:
        """One of sbatch's own options takes the place of our default."""
        requests = read_options(self.options).memory
        default_gives_way = len(requests) > 0 and self.memory == _USUAL_MEMORY
        if self.memory and not default_gives_way:
            requests = [MemoryRequest("--mem", self.memory), *requests]
        if len(requests) > 1:
            ways = " and as ".join(f"{option}={amount}" for option, amount in requests)
            raise InputError(f"The memory is asked for as {ways}. Give --memory or one of sbatch's options, not both.")
        return requests[0] if requests else None


def _log_pattern(folder: Path) -> str:
    """Slurm puts the array's number for %A, the job's index for %a, and a per cent sign for %%."""
    if "\\" in str(folder) or not str(folder).isprintable():
        raise InputError(f"Slurm cannot write logs in {str(folder)!r}. Choose a path without \\ or line breaks.")
    logs = str(Folder(folder).slurm_path).replace("%", "%%")
    return f"{logs}/%A_%a.log"


def _chosen_precision() -> dict[str, str]:
    """The user's choices as environment variables, because a job does not run the program that made them."""
    variables = {}
    if matmul_precision() != FULL_PRECISION:
        variables["JAX_DEFAULT_MATMUL_PRECISION"] = matmul_precision()
    if jax.config.jax_enable_x64:  # type: ignore[attr-defined]
        variables["JAX_ENABLE_X64"] = "1"
    return variables
