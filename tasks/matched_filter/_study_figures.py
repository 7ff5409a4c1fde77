"""The figures of the study `matched-filter`."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from evojax_sensory import Illustration, Results
from evojax_sensory.reports import COLOURS, new_figure, panel_grid, plot_histories, plot_means
from evojax_sensory.studies import finished_among

from ._analysis import HABITATS, swept, window_db
from ._figures import hertz_axis, tuning_and_spectra

_INTERVALS = "Means over runs, with 95 % intervals."


def species(selected: Results, drift: Results, is_synthetic: bool) -> Illustration:
    dominant_hz = swept(selected, "dominant_hz")
    best_hz = selected.by_cell("best_hz")
    figure, (match, mismatch) = panel_grid(2)

    match.plot(dominant_hz, dominant_hz, color="0.8", linewidth=1)
    plot_means(match, dominant_hz, drift.by_cell("best_hz"), color="0.6", marker="s", linestyle="none", label="Drift")
    plot_means(match, dominant_hz, best_hz, marker="o", linestyle="none", label="Selection")
    match.set(xscale="log", yscale="log", xlabel="Dominant frequency (Hz)", ylabel="Best frequency (Hz)")
    match.legend()

    mismatch.axhline(0, color="0.8", linewidth=1)
    plot_means(mismatch, dominant_hz, 100 * (best_hz / dominant_hz - 1), marker="o")
    mismatch.set(xscale="log", xlabel="Dominant frequency (Hz)", ylabel="Best minus dominant frequency (%)")
    for axis in (match.xaxis, match.yaxis, mismatch.xaxis):
        hertz_axis(axis)

    what = "synthetic species" if is_synthetic else "frequencies from your table"
    caption = (
        f"{len(dominant_hz)} {what} in one habitat. "
        f"What mismatch there is leads away from the background's louder side. {_INTERVALS}"
    )
    return Illustration("Best frequency against dominant frequency", caption, figure)


def tuning_of_species(results: Results) -> Illustration:
    """The lowest, the middle and the highest call."""
    last = len(results.manifest.cells) - 1
    return _spectra_of_cells(results, (0, last // 2, last), "Call at {dominant_hz:g} Hz")


def new_component(results: Results) -> Illustration:
    """The lowest and the highest ear."""
    spectra = _spectra_of_cells(results, (0, -1), "Ear fixed at {ear_hz:g} Hz")
    return spectra._replace(title="A new call component finds the old tuning")


def _spectra_of_cells(results: Results, cells: Sequence[int], title: str) -> Illustration:
    """A panel for each cell, whose settings fill in the `title`."""
    runs_by_cell = results.runs_by_cell()
    groups = {}
    for cell in cells:
        settings = results.manifest.cells[cell]
        groups[title.format(**settings)] = finished_among(results, runs_by_cell[cell]["run"])
    return tuning_and_spectra(results, groups)


def listening(background: Results, distance: Results, predators: Results, marks_hz: Sequence[int]) -> Illustration:
    figure, (by_noise, by_distance, by_predators) = panel_grid(3)

    plot_means(by_noise, swept(background, "habitat.noise_db"), background.by_cell("information"), marker="o")
    by_noise.set(xlabel="Background (dB SPL)", ylabel="Information (bits)")

    metres = swept(distance, "distance_m")
    best_hz = distance.by_cell("best_hz")
    in_forest = swept(distance, "habitat.excess_db") > 0
    for label, cells in {"Spreading only": ~in_forest, "Forest": in_forest}.items():
        plot_means(by_distance, metres[cells], best_hz[:, cells], marker="o", label=label)
    by_distance.set(xlabel="Listening distance (m)", ylabel="Best frequency (Hz)")
    by_distance.legend()

    for hz in marks_hz:
        by_predators.axhline(hz, color="0.6", linewidth=0.8, linestyle=":")
        by_predators.annotate(f"{hz} Hz", (0, hz), xytext=(0, 2), textcoords="offset points", fontsize=8)
    plot_means(by_predators, swept(predators, "predator_weight"), -predators.by_cell("mismatch_hz"))
    by_predators.set(xlabel="Weight of predators", ylabel="Ear below the call (Hz)")

    caption = f"Ears evolve to a fixed call. Dotted lines are the mismatches of the two cricket frogs. {_INTERVALS}"
    return Illustration("Background, distance and predators", caption, figure)


def window(selected: Results, drift: Results) -> Illustration:
    task = selected.task()
    figure = new_figure(3.2)
    paths, quality = figure.subplots(1, 2, sharey=True, width_ratios=(3, 1))
    for results, colour, label in ((drift, "0.7", "Drift"), (selected, COLOURS[1], "Coevolving with ears")):
        first_line = plot_histories(paths, results, "caller.mean_call_hz", color=colour)
        first_line.set_label(label)
    quality.plot(window_db(task), task.hertz, color="black", linewidth=1.2)
    paths.set(yscale="log", ylim=task.hertz[[0, -1]], xlabel="Generation", ylabel="Mean dominant frequency (Hz)")
    quality.set(xlabel="Transmission /\nnoise (dB)")
    hertz_axis(paths.yaxis)
    figure.legend(loc="outside upper center", ncols=2)
    caption = (
        "Each line is a run, which began in the wind or in the insects' chorus. Right, how well each frequency serves."
    )
    return Illustration("Calls move into the acoustic window", caption, figure)


def transplants(table: pd.DataFrame) -> Illustration:
    figure, panels = panel_grid(2)
    for panel, (price, runs) in zip(panels, table.groupby("size_price", sort=False), strict=True):
        for home, nudge, marker in (("open", -0.08, "o"), ("forest", 0.08, "s")):
            bits = runs.loc[runs["evolved_in"] == home, list(HABITATS)]
            plot_means(panel, np.arange(2) + nudge, bits, marker=marker, linestyle="none", label=f"Evolved in {home}")
        panel.set(title=f"Price of size: {price:g} bits/octave²", xlabel="Tested in", ylabel="Information (bits)")
        panel.set(xticks=range(2), xticklabels=list(HABITATS), xlim=(-0.5, 1.5))
    figure.legend(*panels[-1].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    caption = f"Each run's champion ear hears its champion caller in both habitats: transplants.csv. {_INTERVALS}"
    return Illustration("Calls and ears in each other's habitat", caption, figure)
