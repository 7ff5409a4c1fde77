"""Commands that evolve."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from . import _cluster as cluster
from ._options import Algorithm, OutFolder, Population, Replicates, Seed, Settings, TaskName, given_flag, pairs

if TYPE_CHECKING:
    from ..experiments.results import Results

Generations = Annotated[int | None, Option(help="Generations in each run. [default: 200, or the task's]")]
Sweep = Annotated[
    list[str] | None,
    Option(metavar="NAME=A,B,…", help="Values to try, or lin:FIRST:LAST:COUNT or log:…. Repeat for a grid."),
]
Cells = Annotated[list[str] | None, Option("--cell", metavar="NAME=A,OTHER=B", help="One combination. Repeatable.")]
Stages = Annotated[list[str] | None, Option(metavar="NAME=A,B,…", help="A setting's value in each stage. Repeatable.")]
Criterion = Annotated[str | None, Option(help="When a stage is passed, such as 'mean_fitness>0.8'.")]
Protocol = Annotated[str | None, Option(help="One of the task's named sets of settings.")]
SnapshotEvery = Annotated[int | None, Option(metavar="N", help="Keep the populations every N generations.")]
StopAtCriterion = Annotated[bool, Option("--stop-at-criterion", help="End runs that meet the criterion.")]
Founders = Annotated[Path | None, Option("--from", metavar="DIR", help="Found runs from these populations.")]

_OUTCOMES_SHOWN = 3


def run(
    task: TaskName,
    out: OutFolder,
    generations: Generations = None,
    population: Population = None,
    replicates: Replicates = None,
    seed: Seed = None,
    settings: Settings = None,
    sweep: Sweep = None,
    cells: Cells = None,
    stages: Stages = None,
    criterion: Criterion = None,
    algorithm: Algorithm = None,
    protocol: Protocol = None,
    snapshot_every: SnapshotEvery = None,
    stop_at_criterion: StopAtCriterion = False,
    founders: Founders = None,
    on: cluster.On = "local",
    partition: cluster.Partition = None,
    cpus: cluster.Cpus = None,
    gpus: cluster.Gpus = None,
    time: cluster.Time = None,
    memory: cluster.Memory = None,
    runs_per_shard: cluster.RunsPerShard = None,
    most_jobs: cluster.MostJobs = None,
    jobs_at_once: cluster.JobsAtOnce = None,
    sbatch: cluster.Sbatch = None,
    dry_run: cluster.DryRun = False,
) -> None:
    """Evolve a task, and write its tables and report."""
    given_settings = pairs("--set", settings)
    given_sweep = pairs("--sweep", sweep)
    given_cells = [pairs("--cell", text.split(",")) for text in cells or []]
    given_stages = pairs("--stages", stages)

    from .. import configure, evolve  # after the parsing, so that a slip is reported without waiting for JAX

    configure()
    slurm = cluster.slurm_from(
        on,
        partition=partition,
        cpus=cpus,
        gpus=gpus,
        time=time,
        memory=memory,
        runs_per_shard=runs_per_shard,
        most_jobs=most_jobs,
        jobs_at_once=jobs_at_once,
        sbatch=sbatch,
        dry_run=dry_run,
    )
    results = evolve(
        task,
        out=out,
        on=slurm,
        generations=generations,
        population=population,
        replicates=replicates,
        seed=seed,
        settings=given_settings,
        sweep=given_sweep,
        cells=given_cells,
        stages=given_stages,
        criterion=criterion,
        algorithm=algorithm,
        protocol=protocol,
        snapshot_every=snapshot_every,
        stop_at_criterion=given_flag(stop_at_criterion),
        founders=founders,
    )
    if results is None:  # the runs are in a cluster's queue
        return
    print(_summary(results))
    print(out / "report.html")
    if results.failed:
        raise Exit(1)


def _summary(results: "Results") -> str:
    from ..reports import comparable_runs, outcome_names

    outcomes = comparable_runs(results)[outcome_names(results)]
    medians = outcomes.median().head(_OUTCOMES_SHOWN)
    listed = ", ".join(f"{name} {median:.3g}" for name, median in medians.items())
    return f"{len(results.finished)} runs finished. Median champion: {listed}."


def study(
    name: Annotated[str, Argument(help="An installed study, or a .py file with one.")],
    out: OutFolder,
    seed: Seed = None,
    settings: Settings = None,
    quick: Annotated[bool, Option("--quick", help="A rehearsal, with few replicates.")] = False,
    on: cluster.On = "local",
    partition: cluster.Partition = None,
    cpus: cluster.Cpus = None,
    gpus: cluster.Gpus = None,
    time: cluster.Time = None,
    memory: cluster.Memory = None,
    runs_per_shard: cluster.RunsPerShard = None,
    most_jobs: cluster.MostJobs = None,
    jobs_at_once: cluster.JobsAtOnce = None,
    sbatch: cluster.Sbatch = None,
    dry_run: cluster.DryRun = False,
) -> None:
    """Run a study's experiments with their controls, and give a verdict on each claim."""
    from ..experiments.run import status
    from ..studies import parts_of, run_study

    given_settings: dict[str, object] = dict(pairs("--set", settings))
    if seed is not None:
        given_settings["seed"] = seed
    if quick:
        given_settings["quick"] = True
    slurm = cluster.slurm_from(
        on,
        partition=partition,
        cpus=cpus,
        gpus=gpus,
        time=time,
        memory=memory,
        runs_per_shard=runs_per_shard,
        most_jobs=most_jobs,
        jobs_at_once=jobs_at_once,
        sbatch=sbatch,
        dry_run=dry_run,
    )
    findings = run_study(name, out, settings=given_settings, on=slurm)
    if findings is None:  # the runs are in a cluster's queue
        return
    print(findings.to_string(index=False, float_format="{:.3g}".format, na_rep=""))
    print(out / "report.html")
    if any(status(arm, ask_slurm=False).failed for arm in parts_of(out)):
        raise Exit(1)
