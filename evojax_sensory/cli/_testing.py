"""Commands that try a task out, and save nothing."""

import textwrap
from typing import Annotated

from typer import Argument, Exit, Option

from .._user_paths import user_path
from ._options import Population, Replicates, Settings, TaskName, pairs

_OUTCOME_WIDTH = 8  # characters


def check(task: TaskName, settings: Settings = None) -> None:
    """Test a task against the contract, and say what to change."""
    from .. import check

    checks = check(task, settings=pairs("--set", settings))
    for name, outcome, advice in checks:
        print(f"{outcome:{_OUTCOME_WIDTH}}{name}")
        if advice:
            print(textwrap.indent(advice, " " * _OUTCOME_WIDTH))
    if any(done.outcome == "failed" for done in checks):
        raise Exit(1)


def calibrate(
    subject: Annotated[str, Argument(metavar="TASK|DIR", help="A task, for its founders, or results, for champions.")],
    total: Annotated[float, Option(help="The fitness that they should pay.")] = 0.1,
    settings: Settings = None,
) -> None:
    """Print the options that price neurons, synapses and signalling in Ames's shares."""
    from .. import load
    from .._api import calibrated_settings
    from ..experiments.store import Folder

    is_results = Folder(user_path(subject)).manifest_path.is_file()
    task_or_results = load(subject) if is_results else subject
    prices = calibrated_settings(task_or_results, total, pairs("--set", settings))
    print(" ".join(f"--set {name}={price:g}" for name, price in prices.items()))


def bench(
    task: TaskName = "tungara", population: Population = None, replicates: Replicates = None, settings: Settings = None
) -> None:
    """Measure a task's throughput, compile time and memory on this machine."""
    import jax

    from ..engine import configure, our_programs
    from ..experiments.checks import measure_throughput
    from ..experiments.design import design_experiment

    configure()
    given_settings = pairs("--set", settings)
    with our_programs():
        experiment = design_experiment(task, settings=given_settings, population=population, replicates=replicates)
        measured = measure_throughput(experiment)
    print(f"{task}: {measured.runs} runs of {measured.population} on {measured.devices}, JAX {jax.__version__}")
    print(f"compile time  {measured.compile_seconds:.1f} s")
    print(f"throughput    {1 / measured.seconds_per_generation:,.1f} generations/s of all the runs")
    print(f"              {measured.lifetimes_per_second:,.0f} lifetimes/s")
    print(f"peak memory   {measured.peak_bytes / 1e6:,.0f} MB")
    print(f"path          {measured.path}. {measured.reason}")
