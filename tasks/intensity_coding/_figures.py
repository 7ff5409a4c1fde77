"""The figure in the report of a run."""

from collections.abc import Mapping, Sequence

import jax
import numpy as np

from evojax_sensory import Illustration, Results
from evojax_sensory.reports import ordered_colours, panel_grid

from ._neurons import LevelCoder
from ._task import IntensityCoding

_RUNS_SHOWN = 3


def report_figures(task: IntensityCoding, results: Results, runs: Sequence[int]) -> Sequence[Illustration]:
    return [rate_level_curves(results, {f"Run {run}": run for run in runs[:_RUNS_SHOWN]})]


def rate_level_curves(results: Results, runs: Mapping[str, int]) -> Illustration:
    """A panel for the champion of each run, by title."""
    figure, panels = panel_grid(len(runs))
    for panel, (title, run) in zip(panels, runs.items(), strict=True):
        task: IntensityCoding = results.task(run)
        coder: LevelCoder = results.champion(run)
        levels = np.linspace(task.quietest_db, task.loudest_db, 100)
        rates = np.asarray(jax.vmap(coder.rates)(levels))
        by_threshold = np.argsort(np.asarray(coder.threshold))
        neurons = [neuron for neuron in by_threshold if coder.present[neuron]]
        for neuron, colour in zip(neurons, ordered_colours(len(neurons)), strict=True):
            panel.plot(levels, rates[:, neuron], color=colour, linewidth=1.2)
        panel.set(title=f"{title}: {len(neurons)} neurons", xlabel="Level (dB SPL)", ylim=(-0.02, 1.02))
    panels[0].set(ylabel="Rate (share of the highest possible)")
    caption = "The mean firing rate of each neuron that a champion has, coloured in the order of their thresholds."
    return Illustration("Rate against level", caption, figure)
