"""Commands that try a task out, and save nothing."""

import textwrap
from typing import Annotated

from typer import Argument, Exit, Option

from .._user_paths import user_path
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


def calibrate(
    subject: Annotated[str, Argument(metavar="TASK|DIR", help="A task, for its founders, or results, for champions.")],
    total: Annotated[float, Option(help="The fitness that they should pay.")] = 0.1,
    settings: Settings = None,
) -> None:
    """Print the options that price neurons, synapses and signalling in Ames's shares."""
    from .. import load
    from .._api import calibrated_settings
    from ..experiments import Folder

    is_results = Folder(user_path(subject)).manifest_path.is_file()
    prices = calibrated_settings(load(subject) if is_results else subject, total, pairs("--set", settings))
    print(*(f"--set {name}={price:g}" for name, price in prices.items()))


def bench(
    task: TaskName = "tungara", population: Population = None, replicates: Replicates = None, settings: Settings = None
) -> None:
    """Measure a task's throughput, compile time and memory on this machine."""
    import jax

    from ..engine import configure
    from ..experiments import design_experiment, measure_throughput

    configure()
    measured = measure_throughput(
        design_experiment(task, settings=pairs("--set", settings), population=population, replicates=replicates)
    )
    print(f"{task}: {measured.runs} runs of {measured.population} on {measured.devices}, JAX {jax.__version__}")
    print(f"compile time  {measured.compile_seconds:.1f} s")
    print(f"throughput    {1 / measured.seconds_per_generation:,.1f} generations/s of all the runs")
    print(f"              {measured.lifetimes_per_second:,.0f} lifetimes/s")
    print(f"peak memory   {measured.peak_bytes / 1e6:,.0f} MB")
    print(f"path          {measured.path}. {measured.reason}")
