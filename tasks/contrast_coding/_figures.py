from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from jaxtyping import Float
from matplotlib.axes import Axes

from evojax_sensory import Illustration, Results
from evojax_sensory.reports import COLOURS, literal, panel_grid, plot_means

from ._code import HIGHEST, LOG_CONTRASTS, LOWEST, STEP
from ._measures import SEARCHED, Measured
from ._task import ContrastCoding


def _draw_contrasts(axes: Axes, task: ContrastCoding, scale: float) -> None:
    axes.fill_between(10**LOG_CONTRASTS, scale * task.chances, color="0.85", linewidth=0, label="Contrasts met")
    axes.set(xscale="log", xlim=(10**LOWEST, 10**HIGHEST), xlabel="Contrast")


def evolved_rhos(groups: Mapping[str, tuple[ContrastCoding, Float[Any, "runs neurons"]]]) -> Illustration:
    figure, panels = panel_grid(len(groups))
    for panel, (title, (task, log_rhos)) in zip(panels, groups.items(), strict=True):
        _draw_contrasts(panel, task, 1 / STEP)
        density, edges = np.histogram(np.ravel(log_rhos), 31, (LOWEST, HIGHEST), density=True)
        panel.stairs(density, 10**edges, color=COLOURS[0], linewidth=1.3, label="Evolved ρ")
        panel.set(title=title, ylabel="Density (per decade)")
    figure.legend(*panel.get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return Illustration("Evolved half-saturation constants", "The ρ of all the champions' neurons.", figure)


def accuracy_curves(task: ContrastCoding, sets: Mapping[str, Mapping[str, Measured]]) -> Illustration:
    figure, panels = panel_grid(2, row_height=3.4)
    curves = {
        (name, prior): found.accuracy.mean(0)[SEARCHED] for name, each in sets.items() for prior, found in each.items()
    }
    for panel, prior in zip(panels, ("flat", "natural"), strict=True):
        top = max(curve.max() for curve in curves.values())
        _draw_contrasts(panel, task, 0.5 * top / task.chances.max())
        for name in sets:
            panel.plot(10 ** LOG_CONTRASTS[SEARCHED], curves[name, prior], label=literal(name))
        panel.set(title=f"With a {prior} prior", ylabel="Accuracy", ylim=(0, 1.05 * top))
    figure.legend(*panel.get_legend_handles_labels(), loc="outside upper center", ncols=3)
    caption = "1 / the mean squared error in log₁₀ contrast, smoothed over 0.1 decades, for each set of ρ."
    return Illustration("Accuracy against contrast", caption, figure)


def information(sets: Mapping[str, Mapping[str, Measured]]) -> Illustration:
    figure, (panel,) = panel_grid(1)
    for side, prior in enumerate(("flat", "natural")):
        bits = np.transpose([each[prior].bits for each in sets.values()])
        plot_means(panel, np.arange(len(sets)) + 0.1 * side - 0.05, bits, fmt="o", label=f"{prior} prior")
    panel.set(ylabel="Information (bits)", xlim=(-0.5, len(sets) - 0.5))
    panel.set_xticks(range(len(sets)), map(literal, sets))
    panel.legend()
    return Illustration("Information", "Between natural contrasts and the guesses: means with 95 % intervals.", figure)


def report_figures(task: ContrastCoding, results: Results, runs: Sequence[int]) -> Sequence[Illustration]:
    return [evolved_rhos({"Champions": (task, results.champions(runs).stacked["log_rho"])})]
