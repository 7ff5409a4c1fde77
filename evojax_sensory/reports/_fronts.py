"""The front of a trade-off, as an algorithm with several objectives found it."""

import pandas as pd
from matplotlib.axes import Axes

from ..experiments import Results
from ..task import Illustration
from ._labels import value_labels
from ._style import COLOURS, literal, new_figure

_MOST_RUNS = 64


def front_figures(results: Results) -> list[Illustration]:
    if (front := results.front) is None or front.empty:
        return []
    cells = results.manifest.cells
    shown = front[front["run"].isin(results.finished[:_MOST_RUNS]) & (front["run"] % len(cells) < len(COLOURS))]
    figure = new_figure(3.4)
    axes = figure.subplots()
    for cell, members in shown.groupby(shown["run"] % len(cells)):
        label = ", ".join(f"{name} = {value_labels([x])[0]}" for name, x in cells[int(str(cell))].items())
        up, across = _draw(axes, members, COLOURS[int(str(cell))], literal(label))
    if results.manifest.swept:
        figure.legend(loc="outside upper center", ncols=2, markerscale=2)
    caption = (
        f"{up} against {across} for the individuals that no other one of their run dominates, in "
        f"{shown['run'].nunique()} runs. They were chosen on some trials and are scored on others, so a few may look "
        "dominated. The line joins those of one run. front.csv has them all."
    )
    return [Illustration("The front", caption, figure)]


def _draw(axes: Axes, members: pd.DataFrame, colour: str, label: str) -> tuple[str, str]:
    up, across = members.columns[list(members.columns).index("individual") + 1 :][:2]
    axes.scatter(members[across], members[up], s=7, color=colour, alpha=0.4, linewidth=0, label=label)
    one = members[members["run"] == members["run"].min()].sort_values(across)
    axes.plot(one[across], one[up], color=colour, linewidth=1)
    axes.set(xlabel=literal(across), ylabel=literal(up))
    return up, across
