"""What the champions scored, against the swept settings."""

import itertools
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..experiments import Results
from ..task import Illustration
from ._labels import setting_label, value_labels
from ._plots import plot_means
from ._style import COLOURS, literal, panel_grid

_MOST_PANELS, _MOST_DOTS, _MOST_TICKS, _MOST_MAPS = 9, 600, 8, 6


def outcome_names(results: Results) -> list[str]:
    columns = list(results.runs.columns)
    return columns[2 + len(results.manifest.swept) + 1 :]  # after run, replicate, the settings and generations


def comparable_runs(results: Results) -> pd.DataFrame:
    """The finished runs that got furthest. Those that ended in an earlier stage were scored on another task."""
    runs = results.runs.loc[results.finished]
    return runs[runs["stages_left"] == runs["stages_left"].min()] if "stages_left" in runs else runs


def sweep_figures(results: Results) -> list[Illustration]:
    runs = comparable_runs(results)
    swept = [name for name in results.manifest.swept if runs[name].nunique() > 1]
    names = outcome_names(results)
    varying = [name for name in names if name == names[0] or runs[name].nunique() > 1][:_MOST_PANELS]
    figures = [_against(results, runs, name, varying, swept) for name in swept]
    pairs = itertools.islice(itertools.combinations(swept, 2), _MOST_MAPS)
    return figures + [_heat_map(results, runs, pair, varying[:4], swept) for pair in pairs]


def _against(results: Results, runs: pd.DataFrame, setting: str, outcomes: list[str], swept: list[str]) -> Illustration:
    levels, others = _levels(runs[setting]), [name for name in swept if name != setting]
    is_numeric = runs[setting].dtype.kind in "if"
    places = dict(zip(levels, np.array(levels if is_numeric else range(len(levels)), float), strict=True))
    apart = others if others and len(runs[others].drop_duplicates()) <= len(COLOURS) else []
    series = [part for _, part in runs.groupby(apart, sort=False, dropna=False)] if apart else [runs]
    names = zip(*(value_labels([part[name].iloc[0] for part in series]) for name in apart), strict=True)
    with_dots = not apart and len(levels) * runs["replicate"].nunique() <= _MOST_DOTS
    figure, panels = panel_grid(len(outcomes))
    for part, colour, label in zip(series, COLOURS, list(map(", ".join, names)) or [""], strict=False):
        # Cells share their replicates' random numbers, so a replicate, not a run, is the independent unit.
        units = part.groupby([part[setting].map(places), "replicate"])[outcomes].mean()
        for panel, outcome in zip(panels, outcomes, strict=True):
            if with_dots:
                panel.scatter(units.index.get_level_values(0), units[outcome], s=8, color="0.7", linewidth=0)
            table = units[outcome].unstack(0)
            plot_means(panel, table.columns, table, fmt="o-" if is_numeric else "o", color=colour, label=literal(label))
    for panel, outcome in zip(panels, outcomes, strict=True):
        panel.set(xlabel=setting_label(results, setting), ylabel=literal(outcome))
        if is_numeric:
            _scale(panel, np.array(levels, float))
        else:
            _name_ticks(panel.xaxis, levels, slanted=True)
            panel.set_xlim(-0.5, len(levels) - 0.5)
    if apart:
        title = ", ".join(setting_label(results, name) for name in apart)
        figure.legend(*panels[0].get_legend_handles_labels(), title=title, loc="outside upper center", ncols=4)
    caption = (
        "The champions' scores on fresh trials: the mean, with its 95 % interval over replicates."
        + " Grey dots are single replicates." * with_dots
        + f" Each replicate is first averaged over {', '.join(others)}." * (others != apart)
    )
    return Illustration(f"Outcome against {setting}", caption, figure)


def _heat_map(
    results: Results, runs: pd.DataFrame, pair: tuple[str, str], outcomes: list[str], swept: list[str]
) -> Illustration:
    across, up = pair
    columns, rows = _levels(runs[across]), _levels(runs[up])
    figure, panels = panel_grid(len(outcomes), row_height=2.7)
    for panel, outcome in zip(panels, outcomes, strict=True):
        means = runs.groupby([up, across])[outcome].mean().unstack().reindex(index=rows, columns=columns)
        image = panel.imshow(means.to_numpy(float), origin="lower", aspect="auto", interpolation="nearest")
        figure.colorbar(image, ax=panel, label=literal(outcome))
        panel.set(xlabel=setting_label(results, across), ylabel=setting_label(results, up))
        _name_ticks(panel.xaxis, columns, slanted=True)
        _name_ticks(panel.yaxis, rows, slanted=False)
    pooled = ", ".join(["replicates", *(name for name in swept if name not in pair)])
    caption = f"The champions' scores on fresh trials, averaged over {pooled}. White cells have no finished run."
    return Illustration(f"Outcome against {across} and {up}", caption, figure)


def _levels(values: "pd.Series[Any]") -> list[Any]:
    levels = values.dropna().unique().tolist()
    return sorted(levels) if values.dtype.kind in "if" else levels


def _scale(panel: Axes, places: Any) -> None:
    """Values that spread over decades get a log axis, with room for a control at zero."""
    positive = places[places > 0]
    if places.min() < 0 or len(positive) < 2 or (np.median(positive) > 0.2 * positive[-1] and len(positive) > 2):
        return
    if positive[-1] >= 10 * positive[0]:
        panel.set_xscale("log") if places.min() > 0 else panel.set_xscale("symlog", linthresh=positive[0])
        panel.autoscale(axis="x")


def _name_ticks(axis: Any, levels: list[Any], slanted: bool) -> None:
    labels = [literal(label) for label in value_labels(levels)]
    step = -(-len(labels) // _MOST_TICKS)
    slant = {"rotation": 30, "ha": "right"} if slanted and sum(map(len, labels[::step])) > 24 else {}
    axis.set_ticks(range(0, len(labels), step), labels[::step], **slant)
