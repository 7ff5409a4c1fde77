"""The figures of the task and the study `contrast-coding`."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float
from matplotlib.axes import Axes

from evojax_sensory import Illustration, Results
from evojax_sensory.reports import COLOURS, literal, panel_grid, plot_means

from ._code import HIGHEST, LOG_CONTRASTS, LOWEST, STEP
from ._measures import SEARCHED, ByPrior
from ._task import PRIORS, ContrastCoding

_RHO_BINS = 31  # of a tenth of a decade


class Evolved(NamedTuple):
    """The neurons of some champions, and the contrasts among which they evolved."""

    chances: Float[np.ndarray, " contrasts"]
    log_rhos: Float[np.ndarray, "runs neurons"]

    @classmethod
    def of(cls, task: ContrastCoding, results: Results, runs: Sequence[int]) -> "Evolved":
        return cls(task.chances, np.asarray(results.champions(runs).stacked["log_rho"]))


def report_figures(task: ContrastCoding, results: Results, runs: Sequence[int]) -> Sequence[Illustration]:
    return [evolved_rhos({"Champions": Evolved.of(task, results, runs)})]


def evolved_rhos(groups: Mapping[str, Evolved]) -> Illustration:
    figure, panels = panel_grid(len(groups))
    for panel, (title, evolved) in zip(panels, groups.items(), strict=True):
        _draw_contrasts_met(panel, evolved.chances / STEP)
        density, edges = np.histogram(evolved.log_rhos, _RHO_BINS, (LOWEST, HIGHEST), density=True)
        panel.stairs(density, 10**edges, color=COLOURS[0], linewidth=1.3, label="Evolved ρ")
        panel.set(title=title, ylabel="Density (per decade)")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return Illustration("Evolved half-saturation constants", "The ρ of all the champions' neurons.", figure)


def accuracy_curves(chances: Float[np.ndarray, " contrasts"], sets: Mapping[str, ByPrior]) -> Illustration:
    figure, panels = panel_grid(len(PRIORS), row_height=3.4)
    curves = {}
    for prior in PRIORS:
        curves[prior] = np.array([by_prior[prior].accuracy.mean(axis=0)[SEARCHED] for by_prior in sets.values()])
    highest = np.max(list(curves.values()))

    for panel, prior in zip(panels, PRIORS, strict=True):
        _draw_contrasts_met(panel, 0.5 * highest * chances / chances.max())
        for name, curve in zip(sets, curves[prior], strict=True):
            panel.plot(10 ** LOG_CONTRASTS[SEARCHED], curve, label=literal(name))
        panel.set(title=f"With a {prior} prior", ylabel="Accuracy", ylim=(0, 1.05 * highest))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    caption = "1 / the mean squared error in log₁₀ contrast, smoothed over 0.1 decades, for each set of ρ."
    return Illustration("Accuracy against contrast", caption, figure)


def information(sets: Mapping[str, ByPrior]) -> Illustration:
    figure, (panel,) = panel_grid(1)
    places = np.arange(len(sets))
    for prior, offset in zip(PRIORS, (-0.05, 0.05), strict=True):
        bits = np.transpose([by_prior[prior].bits for by_prior in sets.values()])
        plot_means(panel, places + offset, bits, fmt="o", label=f"{prior} prior")
    panel.set(ylabel="Information (bits)", xlim=(-0.5, len(sets) - 0.5))
    panel.set_xticks(places, [literal(name) for name in sets])
    panel.legend()
    return Illustration("Information", "Between natural contrasts and the guesses: means with 95 % intervals.", figure)


def _draw_contrasts_met(axes: Axes, heights: Float[np.ndarray, " contrasts"]) -> None:
    axes.fill_between(10**LOG_CONTRASTS, heights, color="0.85", linewidth=0, label="Contrasts met")
    axes.set(xscale="log", xlim=(10**LOWEST, 10**HIGHEST), xlabel="Contrast")
