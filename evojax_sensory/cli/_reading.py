"""Commands that read a result folder."""

import sys
from datetime import timedelta
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ._options import AllowChanged, ResultFolder, TaskFile

Runs = Annotated[list[int] | None, Option("--run", help="Ask only this run. Repeatable.")]


def report(
    folder: ResultFolder,
    task: TaskFile = None,
    allow_changed: AllowChanged = False,
    pdf: Annotated[bool, Option("--pdf", help="Save the figures as PDF instead of SVG.")] = False,
) -> None:
    """Rebuild the tables and the report from what a folder holds, finished or not."""
    from .. import configure, load
    from ..reports import FigureFormat, report
    from ..studies import conclude, is_study

    configure()
    figure_format: FigureFormat = "pdf" if pdf else "svg"
    if is_study(folder):
        conclude(folder, task, figure_format, allow_changed)
    else:
        report(load(folder, task=task, allow_changed=allow_changed), figure_format=figure_format)
    print(folder / "report.html")


def status(folder: ResultFolder) -> None:
    """Count the done, running, failed and missing runs, and estimate the time left."""
    from ..experiments.store import Folder
    from ..studies import is_study, parts_of

    if not is_study(folder):
        _print_status(folder)
        return
    for arm in parts_of(folder):
        if Folder(arm).manifest_path.exists():
            _print_status(arm)
        else:
            print(f"{arm}: not started")


def _print_status(folder: Path) -> None:
    from ..experiments.run import status

    runs = status(folder)
    line = (
        f"{folder}: {runs.done:,} done, {runs.running:,} running, {runs.queued:,} queued, {runs.failed:,} failed, "
        f"{runs.missing:,} missing"
    )
    if not runs.is_over:
        line += f"; time left: {_time_left(runs.seconds_left)}"
    print(line)
    if runs.missing:
        print("The command that started it will resume the missing runs.")


def _time_left(seconds: float | None) -> str:
    if seconds is None:
        return "unknown until the first checkpoint"
    return str(timedelta(seconds=round(seconds)))


def probe(
    folder: ResultFolder,
    files: Annotated[list[Path], Argument(metavar="FILE…", help="Stimuli in a form that the task reads.")],
    runs: Runs = None,
    everyone: Annotated[bool, Option("--population", help="Ask every individual of the last population.")] = False,
    generation: Annotated[int | None, Option(help="Ask the population of this generation's snapshot.")] = None,
    task: TaskFile = None,
    allow_changed: AllowChanged = False,
) -> None:
    """Play new stimuli to the champions, and print their responses as CSV."""
    from .. import configure, load
    from ..experiments.store import as_csv

    configure()
    results = load(folder, task=task, allow_changed=allow_changed)
    responses = results.probe(files, runs=runs, whole_population=everyone, generation=generation)
    sys.stdout.write(as_csv(responses))


def strongest(
    folder: ResultFolder,
    runs: Runs = None,
    output: Annotated[str | None, Option(help="The output to raise. [default: the first]")] = None,
    like: Annotated[Path | None, Option(metavar="FILE", help="Set out from this probe.")] = None,
    same_total: Annotated[bool, Option("--same-total", help="Allow no more light or sound in all.")] = False,
    task: TaskFile = None,
    allow_changed: AllowChanged = False,
) -> None:
    """Find and draw each champion's strongest stimulus, and print the responses as CSV."""
    import pandas as pd

    from .. import configure, load
    from ..experiments.store import as_csv
    from ..reports import report_strongest

    configure()
    results = load(folder, task=task, allow_changed=allow_changed)
    found = results.strongest(runs, output=output, like=like, same_total=same_total)
    responses = pd.DataFrame(found).drop(columns=["usual", "stimulus"])  # arrays, which are drawn instead
    sys.stdout.write(as_csv(responses))
    page = report_strongest(results, found)
    print(page, file=sys.stderr)
