"""Which rows and columns of `results.runs` a report speaks of."""

from collections.abc import Iterator
from typing import SupportsInt, cast

import numpy as np
import pandas as pd
from jaxtyping import Int

from ..experiments.results import Results


def outcome_names(results: Results) -> list[str]:
    """The columns that hold the champions' scores: the fitness, and then each measure."""
    described_by = ["run", "replicate", *results.manifest.swept, "generations"]
    return list(results.runs.columns[len(described_by) :])


def finished_runs(results: Results) -> pd.DataFrame:
    return results.runs.loc[results.finished]


def comparable_runs(results: Results) -> pd.DataFrame:
    """The finished runs that got furthest. Those that ended in an earlier stage were scored on another task."""
    runs = finished_runs(results)
    if "stages_left" not in runs:
        return runs
    is_furthest = runs["stages_left"] == runs["stages_left"].min()
    furthest: pd.DataFrame = runs[is_furthest]
    return furthest


def cells_of(results: Results, table: pd.DataFrame) -> Int[np.ndarray, " rows"]:
    """The cell of each row of a table that has the column `run`."""
    return results.manifest.numbering.cell_of(table["run"].to_numpy(int))


def split_by_cell(results: Results, table: pd.DataFrame) -> Iterator[tuple[int, pd.DataFrame]]:
    """Each cell that has rows in such a table, in order, with those rows."""
    for cell, rows in table.groupby(cells_of(results, table)):
        yield int(cast(SupportsInt, cell)), rows
