from collections.abc import Mapping, Sequence

import numpy as np
from jaxtyping import Float

from evojax_sensory import Illustration, Results
from evojax_sensory.reports import COLOURS, panel_grid, plot_means

from ._cortex import BESIDE_TRAINED, TRAINED, Findings
from ._magnification import Condition, density


def magnification_fits(
    conditions: Sequence[Condition],
    exponents: Float[np.ndarray, "conditions maps"],
    weights: Sequence[Float[np.ndarray, "maps units"]],
) -> Illustration:
    figure, panels = panel_grid(len(conditions), row_height=2.3)
    for panel, condition, found, lines in zip(panels, conditions, exponents, weights, strict=True):
        line = lines.mean(0)
        stimuli, units = np.log2(density(line)), -np.log2(np.gradient(line) * len(line))
        middle = len(line) // 2
        panel.plot(stimuli, units, linestyle="none", marker=".", markersize=3)
        panel.plot(stimuli, units[middle] + condition.theory * (stimuli - stimuli[middle]), color="0.3", linewidth=0.8)
        control = f", m = {condition.control:g}" * bool(condition.control)
        panel.set_title(f"n = {condition.reach}{control}: {found.mean():.2f} (theory {condition.theory:.2f})")
        panel.set(xlabel="log₂ density of stimuli", ylabel="log₂ density of units", ylim=(-1.6, 1.6))
    caption = (
        "Lines of units with n neighbours a side, and a learning rate that goes as density to the power m. Dots are "
        "units, averaged over maps, and the line has the theory's slope. The fit leaves out a sixth at each end."
    )
    return Illustration("Magnification", caption, figure)


def interventions(found: Findings) -> Illustration:
    adult = found.adult_areas
    shown = {
        "Share of the map": (found.denser_area, ("evolved\nskin", "denser\nskin")),
        "Discrimination": (found.denser_discrimination, ("evolved\nskin", "denser\nskin")),
        "The tip's share": (adult[:, :, TRAINED], ("usual", "trained")),
        "Its neighbours' share": (adult[:, :, BESIDE_TRAINED].sum(2), ("usual", "trained")),
        "Two-finger units": (found.two_finger_shares, ("normal", "fused", "freed")),
    }
    figure, panels = panel_grid(len(shown))
    for panel, (label, (values, ticks)) in zip(panels, shown.items(), strict=True):
        panel.plot(values.T, color="0.8", linewidth=0.6)
        plot_means(panel, range(len(ticks)), values, marker="o", color=COLOURS[0], zorder=3)
        panel.set(ylabel=label, xlim=(-0.4, len(ticks) - 0.6))
        panel.set_xticks(range(len(ticks)), ticks)
    caption = (
        "Experiments on the ring finger: each champion in grey, over 16 lifetimes, and the mean with its interval."
    )
    return Illustration("Innervation, training and fused fingers", caption, figure)


def prices_paid(arms: Mapping[str, Results]) -> Illustration:
    labels = {"neurons": "Units", "discrimination": "Discrimination", "fitness": "Fitness"}
    figure, panels = panel_grid(len(labels))
    for panel, (name, label) in zip(panels, labels.items(), strict=True):
        for title, results in arms.items():
            table = results.runs.pivot_table(name, "replicate", "costs.neurons")
            plot_means(panel, table.columns, table, marker="o", label=title)
        panel.set(xlabel="Price of a unit", ylabel=label, xscale="log")
        panel.minorticks_off()
        panel.set_xticks(prices := sorted(set(next(iter(arms.values())).runs["costs.neurons"])), map(str, prices))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return Illustration("Rules, maps and prices", "Champions: means over runs, with 95 % intervals.", figure)
