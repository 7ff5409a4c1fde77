"""Strongest stimuli, drawn beside the usual one."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from jaxtyping import Float
from matplotlib.axes import Axes

from ..experiments import Results, Strongest, explained, write_csv
from ..task import Illustration, Task
from ._page import Page, write_page
from ._style import house_style, literal, panel_grid

_RUNS_DRAWN = 5


def strongest_figure(results: Results, found: Sequence[Strongest]) -> Illustration:
    shown, first = found[:_RUNS_DRAWN], found[0]
    figure, panels = panel_grid(1 + len(shown), row_height=2.3)
    _draw(results.task(first.run), panels[0], first.usual)
    panels[0].set_title("The usual stimulus")
    for panel, each in zip(panels[1:], shown, strict=True):
        _draw(results.task(each.run), panel, each.stimulus)
        panel.set_title(f"Run {each.run}: {each.response:.4g}, from {each.usual_response:.4g}")
    caption = (
        f"The stimuli to which champions' {literal(first.output)} is highest, as found by gradient ascent. Each title "
        "gives that value, and the one for the usual stimulus. A stronger one may exist."
    )
    return Illustration("Strongest stimuli", caption, figure)


def _draw(task: Task, panel: Axes, stimulus: Float[np.ndarray, "*shape"]) -> None:
    with explained(task):
        task.draw_stimulus(panel, stimulus)


def report_strongest(results: Results, found: Sequence[Strongest]) -> Path:
    """Write a page, and stimuli.csv with each run's stimulus in its flattened order, in the folder `strongest`."""
    folder = results.folder / "strongest"
    tables = [
        pd.DataFrame(
            {
                "run": each.run,
                "element": range(each.usual.size),
                "usual": np.ravel(each.usual),
                "strongest": np.ravel(each.stimulus),
            }
        )
        for each in found
    ]
    write_csv(pd.concat(tables), folder / "stimuli.csv")
    summary = f"stimuli.csv has those of {len(found)} runs, flattened from the shape {found[0].usual.shape}."
    with house_style():
        return write_page(
            Page(results.manifest.name, summary, [], [], [strongest_figure(results, found)], []), folder, "svg"
        )
