"""The front of a trade-off, as an algorithm with several objectives found it."""

import pandas as pd
from matplotlib.axes import Axes

from ...experiments.results import Results
from ...task import Illustration
from .._labels import cell_label
from .._runs import cells_of, split_by_cell
from .._style import COLOURS, literal, new_figure

_MOST_RUNS = 64


def front_figures(results: Results) -> list[Illustration]:
    front = results.front
    if front is None:
        return []
    is_among_the_first = front["run"].isin(results.finished[:_MOST_RUNS])
    has_a_colour = cells_of(results, front) < len(COLOURS)
    shown = front[is_among_the_first & has_a_colour]
    if shown.empty:
        return []
    up, across = _first_two_objectives(front)

    figure = new_figure(3.4)
    axes = figure.subplots()
    for cell, members in split_by_cell(results, shown):
        _draw_cell(axes, members, across, up, COLOURS[cell], literal(cell_label(results, cell)))
    axes.set(xlabel=literal(across), ylabel=literal(up))
    if results.manifest.swept:
        figure.legend(loc="outside upper center", ncols=2, markerscale=2)
    caption = (
        f"{up} against {across} for the individuals that no other one of their run dominates, in "
        f"{shown['run'].nunique()} runs. They were chosen on some trials and are scored on others, so a few may look "
        "dominated. The line joins those of one run. front.csv has them all."
    )
    return [Illustration("The front", caption, figure)]


def _first_two_objectives(front: pd.DataFrame) -> list[str]:
    """The objectives' columns come straight after `individual`."""
    columns = list(front.columns)
    start = columns.index("individual") + 1
    return columns[start : start + 2]


def _draw_cell(axes: Axes, members: pd.DataFrame, across: str, up: str, colour: str, label: str) -> None:
    axes.scatter(members[across], members[up], s=7, color=colour, alpha=0.4, linewidth=0, label=label)
    first_run = members[members["run"] == members["run"].min()].sort_values(across)
    axes.plot(first_run[across], first_run[up], color=colour, linewidth=1)
