"""Commands that try a task out, and save nothing."""

import textwrap

from typer import Exit

from ._options import Population, Replicates, Settings, TaskName, pairs


def check(task: TaskName, settings: Settings = None) -> None:
    """Test a task against the contract, and say what to change."""
    from .. import check

    checks = check(task, settings=pairs("--set", settings))
    for name, outcome, advice in checks:
        print(f"{outcome:8}{name}")
        if advice:
            print(textwrap.indent(advice, " " * 8))
    if any(each.outcome == "failed" for each in checks):
        raise Exit(1)


def bench(
    task: TaskName = "tungara", population: Population = None, replicates: Replicates = None, settings: Settings = None
) -> None:
    """Measure a task's throughput, compile time and memory on this machine."""
    import jax

    from .._configure import configure
    from ..experiments import design, measure_throughput

    configure()
    measured = measure_throughput(
        design(task, settings=pairs("--set", settings), population=population, replicates=replicates)
    )
    print(f"{task}: {measured.runs} runs of {measured.population} on {measured.devices}, JAX {jax.__version__}")
    print(f"compile time  {measured.compile_seconds:.1f} s")
    print(f"throughput    {1 / measured.seconds_per_generation:,.1f} generations/s of all the runs")
    print(f"              {measured.lifetimes_per_second:,.0f} lifetimes/s")
    print(f"peak memory   {measured.peak_bytes / 1e6:,.0f} MB")
