"""The figures of the yardstick study."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from jaxtyping import Float
from matplotlib.axes import Axes

from evojax_sensory import Illustration
from evojax_sensory.reports import COLOURS, new_figure, panel_grid, plot_means, plot_runs

from ._ideal_learning import LearningCurves, ResponsesToB

_WORDENS_BANDS = 0.3, 0.6, 0.8
_SHOWN_TRIALS = 30


def efficiencies(runs_by_name: Mapping[str, pd.DataFrame]) -> Illustration:
    figure = new_figure(3.8)
    axes = figure.subplots()
    values = np.transpose([runs["efficiency"] for runs in runs_by_name.values()])
    plot_runs(axes, values)
    for level in _WORDENS_BANDS:
        axes.axhline(level, color="0.3", linewidth=0.7, linestyle=":")
    axes.axhline(1, color="0.3", linewidth=0.7)
    axes.set(ylabel="Efficiency, E", ylim=(min(0, np.nanmin(values)), 1.08))
    axes.set_xticks(range(len(runs_by_name)), list(runs_by_name), rotation=30, ha="right")
    caption = (
        "Networks on six tasks, and then learning rules on conditioning: runs in grey, and their mean. Dotted lines "
        "are Worden's bands. efficiencies.csv has the three payoffs behind every E."
    )
    return Illustration("Efficiency", caption, figure)


def ideal_learning(curves: LearningCurves, responses: Mapping[str, ResponsesToB]) -> Illustration:
    figure, (left, right) = panel_grid(2)
    _draw_learning_curves(left, curves)
    _draw_responses(right, responses)
    return Illustration("The ideal learner", "Means over simulated animals, each with its own run of trials.", figure)


def _draw_learning_curves(axes: Axes, curves: LearningCurves) -> None:
    trials = np.arange(1, _SHOWN_TRIALS + 1)
    shock, safety, unlikely, unlinked = (beliefs[:, :_SHOWN_TRIALS].mean(axis=0) for beliefs in curves)
    axes.plot(trials, shock, label="Tone, then shock")
    axes.plot(trials, safety, linestyle="--", label="Tone, then safety")  # which lies almost on the first
    axes.plot(trials, unlikely, label="A less likely link")
    axes.plot(trials, unlinked, label="No link")
    axes.set(xlabel="Trial", ylabel="Belief in a link")
    axes.legend(fontsize=7, loc="center right")


def _draw_responses(axes: Axes, responses: Mapping[str, ResponsesToB]) -> None:
    places = np.arange(len(responses))
    experiments = np.transpose([response.experiment for response in responses.values()])
    controls = np.transpose([response.control for response in responses.values()])
    plot_means(axes, places - 0.1, experiments, fmt="o", label="Experiment")
    plot_means(axes, places + 0.1, controls, fmt="o", label="Control")
    axes.set(ylabel="Response to cue B")
    axes.set_xticks(places, [name.replace("-", "\n") for name in responses], fontsize=7)
    axes.legend(fontsize=7)


def limits(
    lines_to_best: Float[np.ndarray, "problems places"],
    populations: Sequence[int],
    speeds: Float[np.ndarray, "replicates populations"],
    moving_runs: pd.DataFrame,
) -> Illustration:
    figure, (left, middle, right) = panel_grid(3)

    way = np.linspace(0, 1, lines_to_best.shape[1])
    shortfalls = lines_to_best - lines_to_best[:, -1:]
    left.plot(way, shortfalls.T, color=COLOURS[0], alpha=0.4, linewidth=0.7)
    left.set(xlabel="Way to the best genes", ylabel="Fitness minus the best")

    plot_means(middle, populations, speeds, marker="o")
    middle.axhline(1, color="0.3", linestyle=":")
    middle.set(xlabel="Population", ylabel="Bits a generation, over X/20", xscale="log", ylim=(0, None))

    by_change = moving_runs.pivot_table("efficiency", index="replicate", columns="change")
    places = range(len(by_change.columns))
    plot_means(right, places, by_change, marker="o")
    right.set(xlabel="Cycles a generation", ylabel="Efficiency, E")
    right.set_xticks(places, [f"{change:g}" for change in by_change.columns])

    caption = "Left: random problems. Middle: the dotted line is Worden's limit. Right: burrow, at the end of a cycle."
    return Illustration("What holds evolution back", caption, figure)
