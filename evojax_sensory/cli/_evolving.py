"""Commands that evolve."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from ._options import Population, Replicates, Seed, Settings, TaskName, pairs


def run(
    task: TaskName,
    out: Annotated[Path, Option(metavar="DIR", help="The result folder. The same command again resumes it.")],
    generations: Annotated[
        int | None, Option(help="Generations in each run. [default: 200, or the task's]")
    ] = None,
    population: Population = None,
    replicates: Replicates = None,
    seed: Seed = None,
    settings: Settings = None,
    sweep: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=A,B,…", help="Values to try, or lin:FIRST:LAST:COUNT or log:…. Repeat for a grid."
        ),
    ] = None,
    cell: Annotated[
        list[str] | None, Option(metavar="NAME=A,OTHER=B", help="One combination. Repeatable.")
    ] = None,
    protocol: Annotated[str | None, Option(help="One of the task's named sets of settings.")] = None,
    snapshot_every: Annotated[
        int | None, Option(metavar="N", help="Keep the populations every N generations.")
    ] = None,
    stop_at_criterion: Annotated[
        bool, Option("--stop-at-criterion", help="End runs that meet the criterion.")
    ] = False,
    founders: Annotated[
        Path | None, Option("--from", metavar="DIR", help="Found runs from these populations.")
    ] = None,
) -> None:
    """Evolve a task, and write its tables and report."""
    chosen, swept = pairs("--set", settings), pairs("--sweep", sweep)
    cells = [pairs("--cell", text.split(",")) for text in cell or []]
    from .._api import carry_out
    from .._configure import configure
    from ..experiments import design

    configure()
    experiment = design(
        task,
        protocol=protocol,
        settings=chosen,
        sweep=swept,
        cells=cells,
        generations=generations,
        population=population,
        replicates=replicates,
        seed=seed,
        snapshot_every=snapshot_every,
        stop_at_criterion=stop_at_criterion or None,
        founders=founders,
    )
    results = carry_out(experiment, out)
    scores = results.runs.iloc[:, 3 + len(results.manifest.swept) :].median()
    medians = ", ".join(f"{name} {value:.3g}" for name, value in scores.head(3).items())
    print(f"{len(results.finished)} runs finished. Median champion: {medians}.")
    print(out / "report.html")
    if results.failed:
        raise Exit(1)


def bench(
    task: TaskName = "tungara",
    population: Population = None,
    replicates: Replicates = None,
    settings: Settings = None,
) -> None:
    """Measure a task's throughput, compile time and memory on this machine."""
    import jax

    from .._configure import configure
    from ..experiments import design, measure_throughput

    configure()
    measured = measure_throughput(
        design(task, settings=pairs("--set", settings), population=population, replicates=replicates)
    )
    print(
        f"{task}: {measured.runs} runs of {measured.population} on {measured.devices}, JAX {jax.__version__}"
    )
    print(f"compile time  {measured.compile_seconds:.1f} s")
    print(f"throughput    {1 / measured.seconds_per_generation:,.1f} generations/s of all the runs")
    print(f"              {measured.lifetimes_per_second:,.0f} lifetimes/s")
    print(f"peak memory   {measured.peak_bytes / 1e6:,.0f} MB")
