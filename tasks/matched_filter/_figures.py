from collections.abc import Mapping, Sequence
from typing import Any

import equinox as eqx
import jax
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, NullFormatter

from evojax_sensory import Illustration, Results
from evojax_sensory.reports import COLOURS, literal, panel_grid

from ._animals import Ear
from ._task import MatchedFilter

_RUNS_SHOWN, _DEPTH_DB = 16, 60


def tuning_and_spectra(results: Results, groups: Mapping[str, Sequence[int]]) -> Illustration:
    """A panel for each group of runs, which share their settings."""
    figure, panels = panel_grid(len(groups), row_height=2.6)
    for panel, (title, runs) in zip(panels, groups.items(), strict=True):
        _draw(panel, results.task(runs[0]), results.runs.loc[list(runs[:_RUNS_SHOWN])])
        panel.set(title=literal(title))
    figure.legend(*panels[-1].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    caption = (
        "The spectra of the calls and the background as they reach the ear, and the champions' tuning curves, whose "
        f"peaks are drawn level with the call's. Up to {_RUNS_SHOWN} runs lie over one another."
    )
    return Illustration("Tuning against call spectra", caption, figure)


def hertz_axis(axis: Any) -> None:
    """Plain numbers on a log axis."""
    low, high = sorted(axis.get_view_interval())
    ticks = np.outer(10.0 ** np.arange(7), [1, 2, 5] if high < 100 * low else [1]).ravel()
    axis.set_ticks(ticks[(ticks >= low) & (ticks <= high)])
    axis.set(major_formatter=EngFormatter(sep=""), minor_formatter=NullFormatter())


@eqx.filter_jit
def _spectra(task: Any, call_hz: Any, best_hz: Any, bandwidth_hz: Any) -> tuple[Any, ...]:
    ears = jax.vmap(lambda *tuning: Ear.tuned(*tuning)(task.hertz))(best_hz, bandwidth_hz)
    calls = jax.vmap(task.call_spectrum)(call_hz) * task.transmission()
    return calls, ears, task.background_spectrum(), task.predator_spectrum()


def _draw(panel: Axes, task: Any, runs: pd.DataFrame) -> None:
    fixed = {"best_hz": task.ear_hz, "bandwidth_hz": task.ear_bandwidth_hz}
    runs = runs.assign(**fixed) if task.evolving == "calls" else runs
    columns = "caller.call_hz" if task.evolving == "both" else "call_hz", *fixed
    traced = jax.tree.map(lambda leaf: np.asarray(leaf) if isinstance(leaf, float) else leaf, task)  # compiles once
    spectra = _spectra(traced, *(runs[name].to_numpy() for name in columns))
    calls, ears, background, predator = (10 * np.log10(np.maximum(np.asarray(each), 1e-20)) for each in spectra)
    top = max(calls.max(), background.max()) + 5
    panel.fill_between(task.hertz, top - _DEPTH_DB, background, color="0.85", linewidth=0, label="Background")
    if task.predator_weight:
        panel.plot(task.hertz, predator, color=COLOURS[2], linewidth=1.2, label="Predator")
    for label, curves, colour in (("Call", calls, COLOURS[1]), ("Ear", ears + calls.max(), COLOURS[0])):
        panel.plot(task.hertz, curves.T, color=colour, linewidth=0.9, alpha=0.7)[0].set_label(label)
    panel.set(xscale="log", xlim=task.hertz[[0, -1]], ylim=(top - _DEPTH_DB, top))
    panel.set(xlabel="Frequency (Hz)", ylabel="Level (dB SPL per Hz)")
    hertz_axis(panel.xaxis)


def report_figures(task: MatchedFilter, results: Results, runs: Sequence[int]) -> Sequence[Illustration]:
    return [tuning_and_spectra(results, {"": runs})]
