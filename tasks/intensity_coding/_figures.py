from collections.abc import Mapping, Sequence

import jax
import numpy as np

from evojax_sensory import Illustration, Results
from evojax_sensory.reports import ordered_colours, panel_grid

from ._task import IntensityCoding


def rate_level_curves(results: Results, runs: Mapping[str, int]) -> Illustration:
    figure, panels = panel_grid(len(runs))
    for panel, (title, run) in zip(panels, runs.items(), strict=True):
        coder, task = results.champion(run), results.task(run)
        levels = np.linspace(task.quietest_db, task.loudest_db, 100)
        order = [neuron for neuron in np.argsort(np.asarray(coder.threshold)) if coder.present[neuron]]
        rates = np.asarray(jax.vmap(coder.rates)(levels))
        for neuron, colour in zip(order, ordered_colours(len(order)), strict=True):
            panel.plot(levels, rates[:, neuron], color=colour, linewidth=1.2)
        panel.set(title=f"{title}: {len(order)} neurons", xlabel="Level (dB SPL)", ylim=(-0.02, 1.02))
    panels[0].set(ylabel="Rate (share of the highest possible)")
    caption = "The mean firing rate of each neuron that a champion has, coloured in the order of their thresholds."
    return Illustration("Rate against level", caption, figure)


def report_figures(task: IntensityCoding, results: Results, runs: Sequence[int]) -> Sequence[Illustration]:
    return [rate_level_curves(results, {f"Run {run}": run for run in runs[:3]})]
