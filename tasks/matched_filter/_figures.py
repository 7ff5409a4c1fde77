"""The figure in the report of a run."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import equinox as eqx
import jax
import numpy as np
import pandas as pd
from jaxtyping import Array, ArrayLike, Float
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import EngFormatter, NullFormatter

from evojax_sensory import Illustration, Results
from evojax_sensory.reports import COLOURS, literal, panel_grid

from ._pairs import Pairs
from ._task import MatchedFilter

_RUNS_SHOWN = 16
_DEPTH_DB = 60
_FLOOR = 1e-20  # −200 dB, in place of the logarithm of zero


def report_figures(task: MatchedFilter, results: Results, runs: Sequence[int]) -> Sequence[Illustration]:
    return [tuning_and_spectra(results, {"": runs})]


def tuning_and_spectra(results: Results, groups: Mapping[str, Sequence[int]]) -> Illustration:
    """A panel for each group of runs, by title. The runs of a group share their settings."""
    figure, panels = panel_grid(len(groups), row_height=2.6)
    for panel, (title, runs) in zip(panels, groups.items(), strict=True):
        _draw_spectra(panel, results.task(runs[0]), results.runs.loc[list(runs[:_RUNS_SHOWN])])
        panel.set(title=literal(title))
    figure.legend(*panels[-1].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    caption = (
        "The spectra of the calls and the background as they reach the ear, and the champions' tuning curves, whose "
        f"peaks are drawn level with the call's. Up to {_RUNS_SHOWN} runs lie over one another."
    )
    return Illustration("Tuning against call spectra", caption, figure)


def hertz_axis(axis: Axis) -> None:
    """Put plain numbers on a log axis: 1, 2 and 5 of each decade, or only the decades if there are many."""
    low, high = sorted(axis.get_view_interval())
    multiples = [1, 2, 5] if high < 100 * low else [1]
    ticks = np.outer(10.0 ** np.arange(7), multiples).ravel()
    axis.set_ticks(ticks[(ticks >= low) & (ticks <= high)])
    axis.set(major_formatter=EngFormatter(sep=""), minor_formatter=NullFormatter())


class _Spectra(NamedTuple):
    calls: Float[Array, "runs bins"]
    ears: Float[Array, "runs bins"]
    background: Float[Array, " bins"]
    predator: Float[Array, " bins"]


@eqx.filter_jit
def _spectra_at_the_ear(task: MatchedFilter, pairs: Pairs) -> _Spectra:
    ears = pairs.sensitivities(task)
    calls = pairs.call_spectra(task) * task.transmission()
    return _Spectra(calls, ears, task.background_spectrum(), task.predator_spectrum())


def _decibels(energy: Float[ArrayLike, "*shape"]) -> Float[np.ndarray, "*shape"]:
    return np.asarray(10 * np.log10(np.maximum(np.asarray(energy), _FLOOR)))


def _draw_spectra(panel: Axes, task: MatchedFilter, runs: pd.DataFrame) -> None:
    # With its floats as arrays, every cell of a sweep shares one compilation.
    as_arrays = jax.tree.map(lambda leaf: np.asarray(leaf) if isinstance(leaf, float) else leaf, task)
    spectra = _spectra_at_the_ear(as_arrays, Pairs.of(task, runs))
    calls = _decibels(spectra.calls)
    ears = _decibels(spectra.ears) + calls.max()
    background = _decibels(spectra.background)
    top = max(calls.max(), background.max()) + 5
    bottom = top - _DEPTH_DB

    panel.fill_between(task.hertz, bottom, background, color="0.85", linewidth=0, label="Background")
    if task.predator_weight > 0:
        panel.plot(task.hertz, _decibels(spectra.predator), color=COLOURS[2], linewidth=1.2, label="Predator")
    for label, curves, colour in (("Call", calls, COLOURS[1]), ("Ear", ears, COLOURS[0])):
        lines = panel.plot(task.hertz, curves.T, color=colour, linewidth=0.9, alpha=0.7)
        lines[0].set_label(label)
    panel.set(xscale="log", xlim=task.hertz[[0, -1]], ylim=(bottom, top))
    panel.set(xlabel="Frequency (Hz)", ylabel="Level (dB SPL per Hz)")
    hertz_axis(panel.xaxis)
