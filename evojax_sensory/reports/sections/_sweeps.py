"""What the champions scored, against the swept settings."""

import itertools
import math
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
import pandas as pd
from jaxtyping import Float
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from ...experiments.results import Results
from ...task import Illustration
from .._labels import group_labels, legend_title, setting_label, value_labels
from .._plots import plot_means
from .._runs import comparable_runs, outcome_names
from .._style import COLOURS, literal, panel_grid

_MOST_PANELS = 9
_MOST_DOTS = 600
_MOST_HEAT_MAPS = 6
_MOST_PANELS_OF_HEAT_MAP = 4
_MOST_TICKS = 8
_MOST_UPRIGHT_CHARACTERS = 24  # in all the labels of an axis


class _Setting(NamedTuple):
    """A swept setting, as an axis shows it."""

    name: str
    label: str
    levels: list[Hashable]  # its values, sorted if they are numbers
    is_numeric: bool

    @property
    def places(self) -> Float[np.ndarray, " levels"]:
        """Where its levels lie on the axis of a line plot."""
        if self.is_numeric:
            return np.array(self.levels, float)
        return np.arange(len(self.levels), dtype=float)


class _Series(NamedTuple):
    """The runs that one line stands for."""

    label: str
    runs: pd.DataFrame


def sweep_figures(results: Results) -> list[Illustration]:
    """A plot of the outcomes against each swept setting, and a heat map for each pair of them."""
    runs = comparable_runs(results)
    swept = [name for name in results.manifest.swept if runs[name].nunique() > 1]
    settings = [_setting(results, runs, name) for name in swept]
    fitness, *measures = outcome_names(results)
    outcomes = [fitness] + [name for name in measures if runs[name].nunique() > 1]

    figures = []
    for setting in settings:
        others = [name for name in swept if name != setting.name]
        figures.append(_line_plot(results, runs, outcomes[:_MOST_PANELS], setting, others))
    for across, up in itertools.islice(itertools.combinations(settings, 2), _MOST_HEAT_MAPS):
        others = [name for name in swept if name not in (across.name, up.name)]
        figures.append(_heat_map(runs, outcomes[:_MOST_PANELS_OF_HEAT_MAP], across, up, others))
    return figures


def _setting(results: Results, runs: pd.DataFrame, name: str) -> _Setting:
    levels = runs[name].dropna().unique().tolist()
    is_numeric = runs[name].dtype.kind in "if"
    if is_numeric:
        levels.sort()
    return _Setting(name, setting_label(results, name), levels, is_numeric)


def _line_plot(
    results: Results, runs: pd.DataFrame, outcomes: list[str], setting: _Setting, others: list[str]
) -> Illustration:
    """Each combination of the `others` gets a line of its own, if there are colours enough. Else they are pooled."""
    are_others_apart = bool(others) and len(runs[others].drop_duplicates()) <= len(COLOURS)
    all_series = _series_by(runs, others) if are_others_apart else [_Series("", runs)]
    dot_count = len(setting.levels) * int(runs["replicate"].nunique())
    with_dots = not are_others_apart and dot_count <= _MOST_DOTS

    figure, panels = panel_grid(len(outcomes))
    panel_of = dict(zip(outcomes, panels, strict=True))
    for series, colour in zip(all_series, COLOURS, strict=False):
        _draw_series(panel_of, series, setting, colour, with_dots)
    for outcome, panel in panel_of.items():
        panel.set(xlabel=setting.label, ylabel=literal(outcome))
        _lay_out_x_axis(panel, setting)
    if are_others_apart:
        handles, labels = panels[0].get_legend_handles_labels()
        figure.legend(handles, labels, title=legend_title(results, others), loc="outside upper center", ncols=4)

    caption = "The champions' scores on fresh trials: the mean, with its 95 % interval over replicates."
    if with_dots:
        caption += " Grey dots are single replicates."
    if others and not are_others_apart:
        caption += f" Each replicate is first averaged over {', '.join(others)}."
    return Illustration(f"Outcome against {setting.name}", caption, figure)


def _series_by(runs: pd.DataFrame, settings: list[str]) -> list[_Series]:
    groups = [group for _, group in runs.groupby(settings, sort=False, dropna=False)]
    labels = group_labels(groups, settings)
    return [_Series(", ".join(values), group) for values, group in zip(labels, groups, strict=True)]


def _draw_series(panel_of: dict[str, Axes], series: _Series, setting: _Setting, colour: str, with_dots: bool) -> None:
    place_of_level = dict(zip(setting.levels, setting.places, strict=True))
    places = series.runs[setting.name].map(place_of_level)
    # Cells share their replicates' random numbers, so a replicate, not a run, is the independent unit.
    means = series.runs.groupby([places, "replicate"])[list(panel_of)].mean()
    line_style = "o-" if setting.is_numeric else "o"
    for outcome, panel in panel_of.items():
        if with_dots:
            panel.scatter(means.index.get_level_values(0), means[outcome], s=8, color="0.7", linewidth=0)
        by_place = means[outcome].unstack(0)
        plot_means(panel, by_place.columns, by_place, fmt=line_style, color=colour, label=literal(series.label))


def _lay_out_x_axis(panel: Axes, setting: _Setting) -> None:
    places = setting.places
    if not setting.is_numeric:
        _name_ticks(panel.xaxis, setting, may_slant=True)
        panel.set_xlim(-0.5, len(places) - 0.5)
    elif _suits_a_log_axis(places):
        if places.min() > 0:
            panel.set_xscale("log")
        else:  # with room for a control at zero
            panel.set_xscale("symlog", linthresh=places[places > 0].min())
        panel.autoscale(axis="x")


def _suits_a_log_axis(places: Float[np.ndarray, " levels"]) -> bool:
    """Whether values span a decade or more, and most of them would crowd into the first fifth of a linear axis."""
    positive = places[places > 0]
    if places.min() < 0 or len(positive) < 2:
        return False
    spans_a_decade = positive.max() >= 10 * positive.min()
    is_crowded = len(positive) == 2 or np.median(positive) <= 0.2 * positive.max()
    return bool(spans_a_decade and is_crowded)


def _heat_map(
    runs: pd.DataFrame, outcomes: list[str], across: _Setting, up: _Setting, others: list[str]
) -> Illustration:
    figure, panels = panel_grid(len(outcomes), row_height=2.7)
    for panel, outcome in zip(panels, outcomes, strict=True):
        means = runs.groupby([up.name, across.name])[outcome].mean()
        grid = means.unstack().reindex(index=up.levels, columns=across.levels)
        image = panel.imshow(grid.to_numpy(float), origin="lower", aspect="auto", interpolation="nearest")
        figure.colorbar(image, ax=panel, label=literal(outcome))
        panel.set(xlabel=across.label, ylabel=up.label)
        _name_ticks(panel.xaxis, across, may_slant=True)
        _name_ticks(panel.yaxis, up, may_slant=False)
    pooled = ", ".join(["replicates", *others])
    caption = f"The champions' scores on fresh trials, averaged over {pooled}. White cells have no finished run."
    return Illustration(f"Outcome against {across.name} and {up.name}", caption, figure)


def _name_ticks(axis: Axis, setting: _Setting, may_slant: bool) -> None:
    """For an axis on which the levels lie at 0, 1, 2, …."""
    step = math.ceil(len(setting.levels) / _MOST_TICKS)
    ticks = range(0, len(setting.levels), step)
    labels = [literal(label) for label in value_labels(setting.levels)[::step]]
    if may_slant and len("".join(labels)) > _MOST_UPRIGHT_CHARACTERS:
        axis.set_ticks(ticks, labels, rotation=30, ha="right")
    else:
        axis.set_ticks(ticks, labels)
