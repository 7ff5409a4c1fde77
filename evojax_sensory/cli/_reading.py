"""Commands that read a result folder."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ._options import ResultFolder, TaskFile


def report(
    folder: ResultFolder,
    task: TaskFile = None,
    pdf: Annotated[bool, Option("--pdf", help="Save the figures as PDF instead of SVG.")] = False,
) -> None:
    """Rebuild the tables and the report from what a folder holds, finished or not."""
    from .. import configure, load
    from ..reports import report

    configure()
    print(folder / report(load(folder, task=task), figure_format="pdf" if pdf else "svg").name)


def probe(
    folder: ResultFolder,
    files: Annotated[list[Path], Argument(metavar="FILE…", help="Stimuli in a form that the task reads.")],
    runs: Annotated[list[int] | None, Option("--run", help="Ask only this run. Repeatable.")] = None,
    everyone: Annotated[
        bool, Option("--population", help="Ask every individual of the last population.")
    ] = False,
    generation: Annotated[
        int | None, Option(help="Ask the population of this generation's snapshot.")
    ] = None,
    task: TaskFile = None,
) -> None:
    """Play new stimuli to the champions, and print their responses as CSV."""
    from .. import configure, load
    from ..experiments import as_csv

    configure()
    responses = load(folder, task=task).probe(
        files, runs=runs, whole_population=everyone, generation=generation
    )
    sys.stdout.write(as_csv(responses))
