"""The figures that only the study `map-allocation` draws."""

from collections.abc import Mapping, Sequence

import numpy as np
from jaxtyping import ArrayLike, Float
from matplotlib.axes import Axes

from evojax_sensory import Illustration, Results
from evojax_sensory.reports import COLOURS, panel_grid, plot_means

from ._cortex import Interventions
from ._magnification import SettledLines, density


def magnification_fits(settled: Sequence[SettledLines]) -> Illustration:
    figure, panels = panel_grid(len(settled), row_height=2.3)
    for panel, lines in zip(panels, settled, strict=True):
        _draw_magnification(panel, lines)
    caption = (
        "Lines of units with n neighbours a side, and a learning rate that goes as density to the power m. Dots are "
        "units, averaged over maps, and the line has the theory's slope. The fit leaves out a sixth at each end."
    )
    return Illustration("Magnification", caption, figure)


def _draw_magnification(axes: Axes, lines: SettledLines) -> None:
    condition = lines.condition
    places = lines.weights.mean(axis=0)
    of_stimuli = np.log2(density(places))
    of_units = -np.log2(np.gradient(places) * len(places))
    middle = len(places) // 2
    by_theory = of_units[middle] + condition.theory * (of_stimuli - of_stimuli[middle])
    axes.plot(of_stimuli, of_units, linestyle="none", marker=".", markersize=3)
    axes.plot(of_stimuli, by_theory, color="0.3", linewidth=0.8)

    name = f"n = {condition.reach}"
    if condition.control:
        name += f", m = {condition.control:g}"
    axes.set_title(f"{name}: {lines.exponents.mean():.2f} (theory {condition.theory:.2f})")
    axes.set(xlabel="log₂ density of stimuli", ylabel="log₂ density of units", ylim=(-1.6, 1.6))


def interventions(found: Interventions) -> Illustration:
    skins = "evolved\nskin", "denser\nskin"
    uses = "usual", "trained"
    figure, (area, discrimination, tip, neighbours, fusion) = panel_grid(5)
    _draw_treatments(area, "Share of the map", found.finger_areas, skins)
    _draw_treatments(discrimination, "Discrimination", found.finger_discriminations, skins)
    _draw_treatments(tip, "The tip's share", found.trained_areas, uses)
    _draw_treatments(neighbours, "Its neighbours' share", found.areas_beside_trained.sum(axis=-1), uses)
    _draw_treatments(fusion, "Two-finger units", found.two_finger_shares, ("normal", "fused", "freed"))
    caption = (
        "Experiments on the ring finger: each champion in grey, over 16 lifetimes, and the mean with its interval."
    )
    return Illustration("Innervation, training and fused fingers", caption, figure)


def _draw_treatments(
    axes: Axes, measure: str, values: Float[ArrayLike, "runs treatments"], treatments: Sequence[str]
) -> None:
    places = range(len(treatments))
    axes.plot(np.transpose(values), color="0.8", linewidth=0.6)
    plot_means(axes, places, values, marker="o", color=COLOURS[0], zorder=3)
    axes.set(ylabel=measure, xlim=(-0.4, len(treatments) - 0.6))
    axes.set_xticks(places, treatments)


def prices_paid(arms: Mapping[str, Results], prices: Sequence[float]) -> Illustration:
    labels = {"neurons": "Units", "discrimination": "Discrimination", "fitness": "Fitness"}
    figure, panels = panel_grid(len(labels))
    for panel, (measure, label) in zip(panels, labels.items(), strict=True):
        for title, results in arms.items():
            by_price = results.runs.pivot_table(measure, index="replicate", columns="costs.neurons")
            plot_means(panel, by_price.columns, by_price, marker="o", label=title)
        panel.set(xlabel="Price of a unit", ylabel=label, xscale="log")
        panel.minorticks_off()
        panel.set_xticks(prices, [str(price) for price in prices])
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return Illustration("Rules, maps and prices", "Champions: means over runs, with 95 % intervals.", figure)
