"""The elites that MAP-Elites found."""

import numpy as np
import pandas as pd

from ...experiments.results import Results
from ...task import Illustration
from .._style import literal, panel_grid

_RUNS_DRAWN = 3


def archive_figures(results: Results) -> list[Illustration]:
    archive = results.archive
    if archive is None or archive.empty:
        return []
    measures = _grid_measures(archive)
    across = measures[0]
    up = measures[1] if len(measures) > 1 else "fitness"
    runs = archive["run"].unique()[:_RUNS_DRAWN]
    shown = archive[archive["run"].isin(runs)]
    low, high = np.nanquantile(shown["fitness"], [0, 1])

    figure, panels = panel_grid(len(runs))
    for panel, run in zip(panels, runs, strict=True):
        elites = shown[shown["run"] == run]
        dots = panel.scatter(elites[across], elites[up], c=elites["fitness"], s=24, marker="s", vmin=low, vmax=high)
        panel.set(title=f"Run {run}: {len(elites)} elites", xlabel=literal(across))
    panels[0].set(ylabel=literal(up))
    figure.colorbar(dots, ax=panels, label="Fitness")
    caption = "The fittest individual of each cell, placed and coloured by its scores on fresh trials. See archive.csv."
    return [Illustration("The archive", caption, figure)]


def _grid_measures(archive: pd.DataFrame) -> list[str]:
    """The measures that span the grid, whose columns stand between `individual` and `fitness`."""
    columns = list(archive.columns)
    return columns[columns.index("individual") + 1 : columns.index("fitness")]
