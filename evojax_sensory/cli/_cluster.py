"""The options for a cluster, and the command that its jobs run."""

import contextlib
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from ..errors import InputError, NotFinished
from ._options import ResultFolder, given_flag

if TYPE_CHECKING:
    from ..experiments.run import Slurm

On = Annotated[Literal["local", "slurm"], Option(help="Run here, or submit a job array.")]
Partition = Annotated[str | None, Option(help="Slurm: the partition.")]
Cpus = Annotated[int | None, Option(help="Slurm: cores for each job. [default: 1]")]
Gpus = Annotated[int | None, Option(help="Slurm: GPUs for each job. [default: 0]")]
Time = Annotated[str | None, Option(help="Slurm: time limit of each job, such as 2:00:00.")]
Memory = Annotated[str | None, Option(help="Slurm: memory for each job. [default: 4G]")]
RunsPerShard = Annotated[int | None, Option(help="Slurm: the most runs that a job evolves together.")]
MostJobs = Annotated[int | None, Option(help="Slurm: the most jobs in the array. [default: 1000]")]
JobsAtOnce = Annotated[int | None, Option(help="Slurm: the most jobs that run at the same time.")]
Sbatch = Annotated[list[str] | None, Option(metavar="OPTION", help="Slurm: as in --sbatch=--account=lab. Repeatable.")]
DryRun = Annotated[bool, Option("--dry-run", help="Slurm: print the script; write and submit nothing.")]


def slurm_from(on: str, *, sbatch: list[str] | None, dry_run: bool, **resources: str | int | None) -> "Slurm | None":
    """The cluster that a command's options describe, or None if it is to run here.

    Args:
        resources: the options that are settings of `Slurm` under the same names. Those not given are None.
    """
    from ..experiments.run import Slurm

    options = {**resources, "sbatch": sbatch, "dry_run": given_flag(dry_run)}
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    if on == "slurm":
        sbatch_options = given.pop("sbatch", ())
        return Slurm(options=sbatch_options, **given)
    if given:
        option = next(iter(given)).replace("_", "-")
        raise InputError(f"--{option} is for a cluster. Add --on slurm, or leave it out.")
    return None


def work(folder: ResultFolder, shards: list[str], cores: int = 1, gpus: int = 0, study: str | None = None) -> None:
    """Evolve some shards of an experiment. The job that ends last writes the report."""
    import jax

    from .._api import work_on
    from ..engine import configure

    configure(cores)
    if gpus and jax.default_backend() == "cpu":
        raise InputError('This job has a GPU, but JAX cannot use it. Install with the extra "cuda".')
    is_over = work_on(folder, shards)
    if is_over and study is not None:
        from ..studies import conclude

        with contextlib.suppress(NotFinished):  # then a job of another arm will end last
            conclude(folder.parent, study)
