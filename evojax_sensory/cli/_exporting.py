"""Commands that take results out, for other programs."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from .._user_paths import user_path
from ._options import AllowChanged, ResultFolder, TaskFile

Runs = Annotated[list[int] | None, Option("--run", help="Only this run. Repeatable.")]

_ROWS_AT_ONCE = 200_000


def export(
    folder: ResultFolder,
    out: Annotated[Path, Option(metavar="DIR", parser=user_path, help="A new or empty folder.")],
    runs: Runs = None,
    role: Annotated[str | None, Option(help="A population that evolved alongside. [default: the task's own]")] = None,
    task: TaskFile = None,
    allow_changed: AllowChanged = False,
) -> None:
    """Write the champions' real weights, time constants and equations, for NumPy or R alone."""
    from .. import load
    from ..task import FOCAL

    results = load(folder, task=task, allow_changed=allow_changed)
    print(results.export(out, runs, role=FOCAL if role is None else role))


def history(folder: ResultFolder, runs: Runs = None) -> None:
    """Print a row of CSV for each run and generation, with the replicate and the swept settings."""
    from .. import load
    from ..experiments.store import as_csv

    results = load(folder)
    if runs:
        sys.stdout.write(as_csv(results.history_table(runs)))
        return

    header = as_csv(results.history_table(runs=[]))
    sys.stdout.write(header)
    every_run = range(results.manifest.run_count)
    runs_at_once = max(1, _ROWS_AT_ONCE // max(1, results.manifest.generations))
    for first in every_run[::runs_at_once]:
        rows = results.history_table(every_run[first : first + runs_at_once])
        sys.stdout.write(as_csv(rows).removeprefix(header))
