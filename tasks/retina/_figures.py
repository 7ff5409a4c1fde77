from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from evojax_sensory import Illustration, Results
from evojax_sensory.reports import new_figure, panel_grid, plot_means, strongest_figure

from ._signals import BODY, bird
from ._task import Retina

_RUNS_SHOWN = 8


def draw_picture(axes: Axes, picture: Any) -> None:
    axes.imshow(picture, cmap="gray", vmin=0, vmax=1, interpolation="nearest")
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set_visible(True)


def report_figures(task: Retina, results: Results, runs: Sequence[int]) -> list[Illustration]:
    if task.signallers != "none":
        return [evolved_signals({role.capitalize(): (results, role) for role in task.partner_tasks()}, runs)]
    figures = [strongest_figure(results, results.strongest(runs[:5], same_total=True))]
    figures[0] = figures[0]._replace(caption=figures[0].caption + " They hold no more light than the usual one.")
    return figures if task.signal != "bird" or task.accept else [response_to_tails({"": results}, runs), *figures]


def tail_responses(results: Results, runs: Sequence[int]) -> dict[str, pd.DataFrame]:
    """For each output, a row for each run and a column for each tail, at the places where the longest fits."""
    task = results.task(runs[0])
    tails = np.linspace(0, task.side - BODY, 4 * min(task.side - BODY, 8) + 1)
    birds = {str(tail): task.at_every_place(np.asarray(bird(tail, task.side))) for tail in tails}
    answers = results.play(birds, runs=runs).astype({"stimulus": float})
    return {
        str(name): x.pivot(index="run", columns="stimulus", values="response") for name, x in answers.groupby("output")
    }


def response_to_tails(groups: Mapping[str, Results], runs: Sequence[int]) -> Illustration:
    figure, panels = panel_grid(2)
    for number, (label, results) in enumerate(groups.items()):
        tables, task = tail_responses(results, runs), results.task(runs[0])
        for panel, (output, meaning) in zip(
            panels, {"response": "Response (0 to 1)", "drive": "Drive (its logit)"}.items(), strict=True
        ):
            table = tables[output]
            if number == 0:
                panel.plot(table.columns, table.to_numpy()[:64].T, color="0.85", linewidth=0.6)
                panel.axvline(task.short_tail, color="black", linewidth=0.8, linestyle=":", label="Rejected")
                panel.axvline(task.tail, color="black", linewidth=0.8, linestyle="--", label="Accepted")
            plot_means(panel, table.columns, table, label=label)
            panel.set(xlabel="Tail (pixels)", ylabel=meaning)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    caption = (
        "Champions' answers to birds with any tail, at the places where the longest fits: single runs in grey, and "
        "means with 95 % intervals. They met only the two marked tails."
    )
    return Illustration("Response against tail length", caption, figure)


def evolved_signals(rows: Mapping[str, tuple[Results, str]], runs: Sequence[int]) -> Illustration:
    runs, figure = runs[:_RUNS_SHOWN], new_figure(0.5 + 1.05 * len(rows))
    panels = figure.subplots(len(rows), len(runs), squeeze=False)
    for row, (label, (results, role)) in zip(panels, rows.items(), strict=True):
        for panel, run in zip(row, runs, strict=True):
            draw_picture(panel, results.champion(run, role=role).picture(results.task(run).side))
        row[0].set_ylabel(label, fontsize=8)
    for panel, run in zip(panels[0], runs, strict=True):
        panel.set_title(f"Run {run}")
    return Illustration("Evolved signals", "The champion signallers of the first runs, light on a dark ground.", figure)
