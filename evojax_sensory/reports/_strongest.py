"""Strongest stimuli, drawn beside the usual one."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from jaxtyping import Real
from matplotlib.axes import Axes

from ..experiments._diagnosis import explained
from ..experiments.results import Results, Strongest
from ..experiments.store import write_csv
from ..task import Illustration, Task
from ._page import Page, write_page
from ._style import house_style, literal, panel_grid

_RUNS_DRAWN = 5


def strongest_figure(results: Results, found: Sequence[Strongest]) -> Illustration:
    """The usual stimulus, and beside it the strongest one of each of the first five runs."""
    first = found[0]
    shown = found[:_RUNS_DRAWN]
    figure, (usual_panel, *panels) = panel_grid(1 + len(shown), row_height=2.3)
    _draw(results.task(first.run), usual_panel, first.usual)
    usual_panel.set_title("The usual stimulus")
    for panel, strongest in zip(panels, shown, strict=True):
        _draw(results.task(strongest.run), panel, strongest.stimulus)
        panel.set_title(f"Run {strongest.run}: {strongest.response:.4g}, from {strongest.usual_response:.4g}")
    caption = (
        f"The stimuli to which champions' {literal(first.output)} is highest, as found by gradient ascent. Each title "
        "gives that value, and the one for the usual stimulus. A stronger one may exist."
    )
    return Illustration("Strongest stimuli", caption, figure)


def report_strongest(results: Results, found: Sequence[Strongest]) -> Path:
    """Write a page, and stimuli.csv with each run's stimulus in its flattened order, in the folder `strongest`."""
    folder = results.folder / "strongest"
    write_csv(pd.concat([_elements(strongest) for strongest in found]), folder / "stimuli.csv")
    summary = f"stimuli.csv has those of {len(found)} runs, flattened from the shape {found[0].usual.shape}."
    with house_style():
        page = Page(results.manifest.name, summary, figures=[strongest_figure(results, found)])
        return write_page(page, folder, "svg")


def _draw(task: Task, panel: Axes, stimulus: Real[np.ndarray, "*shape"]) -> None:
    with explained(task):
        task.draw_stimulus(panel, stimulus)


def _elements(strongest: Strongest) -> pd.DataFrame:
    columns = {
        "run": strongest.run,
        "element": range(strongest.usual.size),
        "usual": np.ravel(strongest.usual),
        "strongest": np.ravel(strongest.stimulus),
    }
    return pd.DataFrame(columns)
