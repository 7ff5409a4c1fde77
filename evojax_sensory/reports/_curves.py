"""Learning curves: what was recorded in each generation, with its spread over runs."""

import warnings
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from jaxtyping import Float
from matplotlib.axes import Axes
from numpy.typing import NDArray

from ..experiments import Results
from ..task import Illustration
from ._labels import setting_label, value_labels
from ._records import mean_records
from ._style import COLOURS, literal, ordered_colours, panel_grid

_MOST_POINTS, _MOST_LINES, _MOST_PANELS = 300, 8, 12


class _Line(NamedTuple):
    label: str
    colour: Any
    runs: NDArray[np.bool_]


def learning_curves(results: Results) -> list[Illustration]:
    history, longest = results.history, int(results.runs["generations"].max())
    if longest == 0:
        return []
    shown = slice(0, longest, -(-longest // _MOST_POINTS))
    generations = np.arange(longest)[shown]
    lines, legend, grouping = _lines(results)

    def recorded(name: str) -> Float[np.ndarray, "runs generations"]:
        values = history[name][:, shown].to_numpy()
        values = np.where(np.isfinite(values), values, np.nan)
        if results.manifest.schedule["stop_at_criterion"]:  # leaving stopped runs out would favour the slow ones
            values[results.finished] = pd.DataFrame(values[results.finished]).ffill(axis=1)
        return values

    def draw(curves: list[tuple[str, Float[np.ndarray, "runs generations"]]], same_scale: bool) -> Any:
        figure, panels = panel_grid(len(curves))
        for panel, (label, values) in zip(panels, curves, strict=True):
            for line in lines:
                _draw_spread(panel, generations, values[line.runs], line, with_range=len(lines) == 1)
            panel.set(xlabel="Generation", ylabel=literal(label))
            panel.locator_params(axis="x", integer=True, nbins=5)
            if same_scale and panel is not panels[0]:
                panel.sharey(panels[0])
                panel.autoscale()
        if len(lines) > 1:
            figure.legend(*panels[0].get_legend_handles_labels(), title=legend, loc="outside upper center", ncols=4)
        return figure

    spread = "The line is the median over runs and the band holds the middle half of them"
    spread += "; the pale band holds them all." if len(lines) == 1 else f". {grouping}"
    if results.manifest.schedule["stop_at_criterion"]:
        spread += " A run that has stopped keeps its last value."
    fitness = [("Fitness of the best individual", recorded("best_fitness")), ("Mean fitness", recorded("mean_fitness"))]
    noisy = "Fitness on each generation's own trials, on which the best individual is partly the luckiest."
    others = [(label, recorded(name)) for name, label in mean_records(results)]
    others = [(label, values) for label, values in others if _varies(values)]
    figures = [Illustration("Fitness over generations", f"{noisy} {spread}", draw(fitness, same_scale=True))]
    if others:
        caption = (
            "The population's mean of each measure that varied. Diversity is how much two individuals differ at a "
            f"locus, on average. {spread}"
        )
        if len(others) > _MOST_PANELS:
            caption += f" These are the last {_MOST_PANELS} of {len(others)}; results.nc has them all."
        drawn = draw(others[-_MOST_PANELS:], same_scale=False)
        figures.append(Illustration("Measures over generations", caption, drawn))
    return figures


def _varies(values: Float[np.ndarray, "runs generations"]) -> bool:
    return bool(np.fmin.reduce(values, axis=None) < np.fmax.reduce(values, axis=None))


def _lines(results: Results) -> tuple[list[_Line], str, str]:
    """A line for each cell if there are few, else for values of the first swept setting."""
    runs, swept = results.runs, results.manifest.swept
    if not swept:
        return [_Line("", COLOURS[0], np.ones(len(runs), bool))], "", ""
    by = swept if len(results.manifest.cells) <= _MOST_LINES else swept[:1]
    is_ordered = len(by) == 1 and runs[by[0]].dtype.kind in "if"
    level = runs.groupby(by, sort=is_ordered, dropna=False).ngroup().to_numpy()
    levels, firsts = np.unique(level, return_index=True)
    kept = np.unique(np.linspace(0, len(levels) - 1, _MOST_LINES).round().astype(int))
    labels = map(", ".join, zip(*(value_labels(runs[name].iloc[firsts[kept]].tolist()) for name in by), strict=True))
    colours = ordered_colours(len(kept)) if is_ordered else COLOURS
    lines = [
        _Line(literal(label), colour, level == one) for label, colour, one in zip(labels, colours, kept, strict=False)
    ]
    notes = [f"Runs are pooled over {', '.join(swept[1:])}."] * (by != swept)
    notes += [f"{len(kept)} of the {len(levels)} values are shown."] * (len(kept) < len(levels))
    return lines, ", ".join(setting_label(results, name) for name in by), " ".join(notes)


def _draw_spread(
    panel: Axes, generations: NDArray[Any], values: Float[np.ndarray, "runs generations"], line: _Line, with_range: bool
) -> None:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "All-NaN slice")  # generations that no run has reached
        quantile = np.nanquantile if np.isnan(values).any() else np.quantile
        in_order = np.sort(values.T.copy()).astype(float)  # sorting is quicker than the partitions that it spares
        lowest, lower, median, upper, highest = quantile(in_order, [0, 0.25, 0.5, 0.75, 1], axis=1)
    if with_range:
        panel.fill_between(generations, lowest, highest, color=line.colour, alpha=0.12, linewidth=0)
    panel.fill_between(generations, lower, upper, color=line.colour, alpha=0.3 if with_range else 0.18, linewidth=0)
    panel.plot(generations, median, color=line.colour, label=line.label, linewidth=1.2, marker="o" * (len(median) == 1))
