"""Learning curves: what was recorded in each generation, with its spread over runs."""

import math
import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd
from jaxtyping import Bool, Float, Int
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...experiments.results import Results
from ...task import Illustration
from .._labels import group_labels, legend_title
from .._style import COLOURS, literal, ordered_colours, panel_grid
from ._records import mean_records

_MOST_POINTS = 300
_MOST_LINES = 8
_MOST_PANELS = 12


class _Record(NamedTuple):
    """What one panel shows."""

    label: str
    generations: Int[np.ndarray, " generations"]
    values: Float[np.ndarray, "runs generations"]


class _Group(NamedTuple):
    """The runs that one line stands for."""

    label: str
    colour: str | Float[np.ndarray, " 4"]
    is_member: Bool[np.ndarray, " runs"]


class _Grouping(NamedTuple):
    groups: list[_Group]
    legend_title: str = ""
    note: str = ""  # for the caption


def fitness_figures(results: Results) -> list[Illustration]:
    if _longest_run(results) == 0:
        return []
    records = [
        _read(results, "best_fitness", "Fitness of the best individual"),
        _read(results, "mean_fitness", "Mean fitness"),
    ]
    grouping = _grouping(results)
    caption = (
        "Fitness on each generation's own trials, on which the best individual is partly the luckiest. "
        f"{_how_to_read(results, grouping)}"
    )
    return [Illustration("Fitness over generations", caption, _draw(records, grouping, same_scale=True))]


def measure_figures(results: Results) -> list[Illustration]:
    if _longest_run(results) == 0:
        return []
    records = [_read(results, name, label) for name, label in mean_records(results).items()]
    varying = [record for record in records if _varies(record)]
    if not varying:
        return []
    grouping = _grouping(results)
    caption = (
        "The population's mean of each measure that varied. Diversity is how much two individuals differ at a "
        f"locus, on average. {_how_to_read(results, grouping)}"
    )
    if len(varying) > _MOST_PANELS:
        caption += f" These are the last {_MOST_PANELS} of {len(varying)}; results.nc has them all."
    figure = _draw(varying[-_MOST_PANELS:], grouping, same_scale=False)
    return [Illustration("Measures over generations", caption, figure)]


def _longest_run(results: Results) -> int:
    return int(results.runs["generations"].max())


def _read(results: Results, name: str, label: str) -> _Record:
    longest = _longest_run(results)
    step = math.ceil(longest / _MOST_POINTS)
    values = results.history[name][:, :longest:step].to_numpy()
    values = np.where(np.isfinite(values), values, np.nan)
    if results.manifest.schedule["stop_at_criterion"]:  # leaving stopped runs out would favour the slow ones
        finished = results.finished
        values[finished] = pd.DataFrame(values[finished]).ffill(axis=1)
    return _Record(label, np.arange(0, longest, step), values)


def _varies(record: _Record) -> bool:
    # Unlike nanmin and nanmax, these do not warn if every value is NaN.
    lowest = np.fmin.reduce(record.values, axis=None)
    highest = np.fmax.reduce(record.values, axis=None)
    return bool(lowest < highest)


def _grouping(results: Results) -> _Grouping:
    """A line for each cell if there are few, else for values of the first swept setting."""
    runs = results.runs
    swept = results.manifest.swept
    if not swept:
        return _Grouping([_Group("", COLOURS[0], is_member=np.ones(len(runs), bool))])

    settings = swept if len(results.manifest.cells) <= _MOST_LINES else swept[:1]
    is_ordered = len(settings) == 1 and runs[settings[0]].dtype.kind in "if"
    level_of_run = runs.groupby(settings, sort=is_ordered, dropna=False).ngroup().to_numpy()
    level_count = level_of_run.max() + 1
    evenly_spread = np.linspace(0, level_count - 1, _MOST_LINES).round()
    memberships = [level_of_run == level for level in np.unique(evenly_spread)]

    labels = group_labels([runs[is_member] for is_member in memberships], settings)
    colours = ordered_colours(len(memberships)) if is_ordered else COLOURS
    groups = []
    for place, is_member in enumerate(memberships):
        groups.append(_Group(literal(", ".join(labels[place])), colours[place], is_member))

    notes = []
    if settings != swept:
        notes.append(f"Runs are pooled over {', '.join(swept[1:])}.")
    if len(groups) < level_count:
        notes.append(f"{len(groups)} of the {level_count} values are shown.")
    return _Grouping(groups, legend_title(results, settings), " ".join(notes))


def _how_to_read(results: Results, grouping: _Grouping) -> str:
    text = "The line is the median over runs and the band holds the middle half of them"
    if len(grouping.groups) == 1:
        text += "; the pale band holds them all."
    else:
        text += f". {grouping.note}"
    if results.manifest.schedule["stop_at_criterion"]:
        text += " A run that has stopped keeps its last value."
    return text


def _draw(records: list[_Record], grouping: _Grouping, same_scale: bool) -> Figure:
    is_one_group = len(grouping.groups) == 1
    figure, panels = panel_grid(len(records))
    for panel, record in zip(panels, records, strict=True):
        for group in grouping.groups:
            _draw_spread(panel, record, group, with_range=is_one_group)
        panel.set(xlabel="Generation", ylabel=literal(record.label))
        panel.locator_params(axis="x", integer=True, nbins=5)
        if same_scale and panel is not panels[0]:
            panel.sharey(panels[0])
            panel.autoscale()
    if not is_one_group:
        handles, labels = panels[0].get_legend_handles_labels()
        figure.legend(handles, labels, title=grouping.legend_title, loc="outside upper center", ncols=4)
    return figure


def _draw_spread(panel: Axes, record: _Record, group: _Group, with_range: bool) -> None:
    generations = record.generations
    lowest, lower, median, upper, highest = _quartiles(record.values[group.is_member])
    if with_range:
        panel.fill_between(generations, lowest, highest, color=group.colour, alpha=0.12, linewidth=0)
    panel.fill_between(generations, lower, upper, color=group.colour, alpha=0.3 if with_range else 0.18, linewidth=0)
    marker = "o" if len(generations) == 1 else ""  # a line through one point cannot be seen
    panel.plot(generations, median, color=group.colour, label=group.label, linewidth=1.2, marker=marker)


def _quartiles(values: Float[np.ndarray, "runs generations"]) -> Float[np.ndarray, "5 generations"]:
    """The quartiles over runs, with the lowest value before them and the highest after."""
    quantile = np.nanquantile if np.isnan(values).any() else np.quantile
    in_order = np.sort(values.T.copy()).astype(float)  # sorting is quicker than the partitions that it spares
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "All-NaN slice")  # generations that no run has reached
        return quantile(in_order, [0, 0.25, 0.5, 0.75, 1], axis=1)
