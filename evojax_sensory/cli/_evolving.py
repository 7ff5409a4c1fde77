"""Commands that evolve."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from . import _cluster as cluster
from ._options import Algorithm, OutFolder, Population, Replicates, Seed, Settings, TaskName, pairs


def run(
    task: TaskName,
    out: OutFolder,
    generations: Annotated[int | None, Option(help="Generations in each run. [default: 200, or the task's]")] = None,
    population: Population = None,
    replicates: Replicates = None,
    seed: Seed = None,
    settings: Settings = None,
    sweep: Annotated[
        list[str] | None,
        Option(metavar="NAME=A,B,…", help="Values to try, or lin:FIRST:LAST:COUNT or log:…. Repeat for a grid."),
    ] = None,
    cell: Annotated[list[str] | None, Option(metavar="NAME=A,OTHER=B", help="One combination. Repeatable.")] = None,
    stages: Annotated[
        list[str] | None, Option(metavar="NAME=A,B,…", help="A setting's value in each stage. Repeatable.")
    ] = None,
    criterion: Annotated[str | None, Option(help="When a stage is passed, such as 'mean_fitness>0.8'.")] = None,
    algorithm: Algorithm = None,
    protocol: Annotated[str | None, Option(help="One of the task's named sets of settings.")] = None,
    snapshot_every: Annotated[int | None, Option(metavar="N", help="Keep the populations every N generations.")] = None,
    stop_at_criterion: Annotated[bool, Option("--stop-at-criterion", help="End runs that meet the criterion.")] = False,
    founders: Annotated[Path | None, Option("--from", metavar="DIR", help="Found runs from these populations.")] = None,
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
    chosen, swept = pairs("--set", settings), pairs("--sweep", sweep)
    cells = [pairs("--cell", text.split(",")) for text in cell or []]
    from .._api import carry_out
    from ..engine import configure
    from ..experiments import design_experiment

    configure()
    experiment = design_experiment(
        task,
        algorithm=algorithm,
        protocol=protocol,
        settings=chosen,
        sweep=swept,
        cells=cells,
        stages=pairs("--stages", stages),
        criterion=criterion,
        generations=generations,
        population=population,
        replicates=replicates,
        seed=seed,
        snapshot_every=snapshot_every,
        stop_at_criterion=stop_at_criterion or None,
        founders=founders,
    )
    results = carry_out(experiment, out, cluster.chosen(locals()))
    if results is None:
        return
    from ..reports import comparable_runs, outcome_names

    scores = comparable_runs(results)[outcome_names(results)].median()
    medians = ", ".join(f"{name} {value:.3g}" for name, value in scores.head(3).items())
    print(f"{len(results.finished)} runs finished. Median champion: {medians}.")
    print(out / "report.html")
    if results.failed:
        raise Exit(1)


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
    from ..experiments import status
    from ..studies import parts_of, run_study

    chosen = pairs("--set", settings) | ({} if seed is None else {"seed": seed}) | ({"quick": True} if quick else {})
    findings = run_study(name, out, settings=chosen, on=cluster.chosen(locals()))
    if findings is not None:
        print(findings.to_string(index=False, float_format="{:.3g}".format, na_rep=""))
        print(out / "report.html")
        if any(status(part, ask_slurm=False).failed for part in parts_of(out)):
            raise Exit(1)
