"""The usual ways to draw independent runs."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ..experiments.results import Results, RunNumber
from ._statistics import Numbers, mean_estimate

_MOST_LINES = 64
_MOST_POINTS = 300


def plot_means(axes: Axes, places: Numbers, values: Numbers, **style: Any) -> None:
    """The mean of each column of `values`, which has a row for each replicate, with its 95 % interval."""
    estimates = [mean_estimate(column) for column in np.asarray(values, float).T]
    means = np.array([estimate.value for estimate in estimates])
    below = means - [estimate.low for estimate in estimates]
    above = [estimate.high for estimate in estimates] - means
    style = {"markersize": 3.5, "linewidth": 1.2} | style
    axes.errorbar(places, means, [below, above], **style)


def plot_runs(axes: Axes, values: Numbers) -> None:
    """As `plot_means` at 0, 1, 2, …, with a grey dot beside each mean for every replicate."""
    table = np.asarray(values, float)
    places = np.arange(table.shape[1])
    axes.plot(places - 0.15, table.T, linestyle="none", marker=".", markersize=3, color="0.7")
    plot_means(axes, places + 0.05, table, linestyle="none", marker="o")


def plot_histories(
    axes: Axes, results: Results, name: str, runs: Iterable[RunNumber] | None = None, **style: Any
) -> Line2D:
    """A thin line for each of the first 64 runs, of something recorded in each generation. Gives the first line."""
    if runs is None:
        runs = range(results.manifest.run_count)
    shown = list(runs)[:_MOST_LINES]
    step = 1 + results.manifest.generations // _MOST_POINTS
    values = results.history[name][shown, ::step]
    style = {"linewidth": 0.6, "alpha": 0.6} | style
    lines = axes.plot(values["generation"], values.to_numpy().T, **style)
    return lines[0]
