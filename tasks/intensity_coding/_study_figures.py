"""The figures of the study `neural-costs`."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from evojax_sensory import Illustration, Results
from evojax_sensory.costs import COST_TERMS
from evojax_sensory.reports import COLOURS, new_figure, panel_grid, plot_means, plot_runs


def quantities(results: Results, priced: Sequence[str]) -> Illustration:
    """What the frogs use and achieve. `priced` says what has a price in each cell."""
    labels = {"neurons": "Neurons", "synaptic_weight": "Σ|w|", "signalling": "Signalling", "recognition": "Recognition"}
    figure, panels = panel_grid(len(labels), row_height=2.3)
    for panel, (measure, label) in zip(panels, labels.items(), strict=True):
        values = results.by_cell(measure)
        plot_runs(panel, values)
        panel.set(ylabel=label, xlabel="What has a price", ylim=(0, 1.08 * np.nanmax(values)))
        panel.set_xticks(range(len(priced)), priced, fontsize=8)
    caption = "The champions of tungara, whose units may be pruned: each run in grey, and the mean with its interval."
    return Illustration("Each cost and its quantity", caption, figure)


def cost_front(front: pd.DataFrame, priced_runs: pd.DataFrame) -> Illustration:
    """NSGA-II's fronts, beside the champions of runs in which everything had a price."""
    figure = new_figure(3.4)
    axes = figure.subplots()
    for _, members in front.sort_values("cost").groupby("run"):
        best_so_far = members["recognition"].cummax()
        axes.step(members["cost"], best_so_far, where="post", color=COLOURS[0], alpha=0.45, linewidth=0.8)
    axes.lines[-1].set_label("A run's front, by NSGA-II")

    costs = priced_runs[list(COST_TERMS)].sum(axis=1)
    label = "Champions of recognition minus cost"
    axes.scatter(costs, priced_runs["recognition"], s=12, color=COLOURS[1], label=label)
    axes.set(xlabel="Neural cost, in Ames's shares (fitness)", ylabel="Recognition", xlim=(0, None), ylim=(0, 1.05))
    figure.legend(loc="outside upper center", ncols=2)
    caption = "The best recognition, on fresh trials, that each run found at each cost or less. See front/front.csv."
    return Illustration("The front of recognition against cost", caption, figure)


def sharing(cells: Mapping[str, Sequence[pd.DataFrame]], totals: Sequence[float]) -> Illustration:
    """`cells` has, for each form of the signalling cost, the runs in which a founder pays each of the `totals`."""
    labels = {
        "coding_neurons": "Coding neurons",
        "threshold_spread_db": "Spread of thresholds (dB)",
        "information": "Information (bits)",
    }
    markers = {"linear": "s", "accelerating": "o"}
    places = range(len(totals))
    figure, panels = panel_grid(len(labels))
    for panel, (measure, label) in zip(panels, labels.items(), strict=True):
        for form, runs_by_total in cells.items():
            values = np.transpose([runs[measure] for runs in runs_by_total])
            plot_means(panel, places, values, marker=markers[form], label=form)
        _, top = panel.get_ylim()
        panel.set(xlabel="A founder's cost (bits)", ylabel=label, ylim=(0, 1.1 * top))
        panel.set_xticks(places, [f"{total:.2g}" for total in totals])
    handles, forms = panels[-1].get_legend_handles_labels()
    figure.legend(handles, forms, title="Cost of signalling", loc="outside upper center", ncols=2)
    caption = "The champions of intensity-coding: means over runs, with 95 % intervals. The claims use the middle cost."
    return Illustration("How the range is shared", caption, figure)
