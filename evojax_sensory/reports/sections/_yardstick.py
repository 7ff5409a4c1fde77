"""How near the champions came to the best possible brain."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...experiments.results import Results
from ...task import Illustration
from .._labels import LONGEST_IN_A_TABLE, value_labels
from .._page import Table
from .._plots import plot_means
from .._runs import comparable_runs, split_by_cell
from .._statistics import format_estimate, mean_estimate
from .._style import COLOURS, literal, panel_grid

_TITLE = "Against the ideal"
_COLUMNS = "blind", "achieved", "ideal", "efficiency"
_MOST_CELLS = 24
_MOST_DOTS = 100  # in one cell
_MOST_UPRIGHT_CHARACTERS = 36  # in all the labels of an axis
_FEWEST_RUNS_TO_WARN = 4
_ROUNDING = 1e-3


class _Cell(NamedTuple):
    label: str  # its swept values
    runs: pd.DataFrame


def yardstick_warnings(results: Results) -> list[str]:
    for cell in _cells(results):
        if _beats_the_ideal(cell.runs):
            where = f" ({cell.label})" if cell.label else ""
            return [
                f"Champions beat the ideal by more than chance allows{where}. Look for a fault in the task's yardstick."
            ]
    return []


def yardstick_tables(results: Results) -> list[Table]:
    rows = []
    for cell in _cells_shown(results):
        means = [format_estimate(mean_estimate(cell.runs[name])) for name in _COLUMNS]
        rows.append([cell.label, *means])
    if not rows:
        return []
    note = (
        "The payoffs of an animal without the sense, of the champions and of the best possible brain, on the same "
        "fresh trials. Efficiency is 0 for the first and 1 for the last."
    )
    return [Table(_TITLE, rows, header=[", ".join(results.manifest.swept), *_COLUMNS], note=note)]


def yardstick_figures(results: Results) -> list[Illustration]:
    cells = _cells_shown(results)
    if not cells:
        return []
    places = np.arange(len(cells))
    figure, (payoffs, efficiencies) = panel_grid(2)

    plot_means(payoffs, places, _by_cell(cells, "blind"), fmt="_", color="0.6", markersize=20, label="blind")
    plot_means(payoffs, places, _by_cell(cells, "achieved"), fmt="o", color=COLOURS[0], markersize=4, label="achieved")
    plot_means(payoffs, places, _by_cell(cells, "ideal"), fmt="_", color="0.1", markersize=20, label="ideal")
    payoffs.set_ylabel("Payoff")

    efficiency = _by_cell(cells, "efficiency")
    plot_means(efficiencies, places, efficiency, fmt="o", color=COLOURS[0], markersize=4)
    efficiencies.plot(places - 0.1, efficiency.to_numpy()[:_MOST_DOTS].T, ".", color="0.7", markersize=3)
    efficiencies.axhline(1, color="0.1", linewidth=0.8, linestyle=":")
    efficiencies.set_ylabel("Efficiency, E")

    ticks = [literal(label) for label in value_labels([cell.label for cell in cells])]
    rotation = 90 if len("".join(ticks)) > _MOST_UPRIGHT_CHARACTERS else 0
    for panel in (payoffs, efficiencies):
        panel.set(xlabel=literal(", ".join(results.manifest.swept)), xlim=(-0.6, len(cells) - 0.4))
        panel.set_xticks(places, ticks, rotation=rotation)
    handles, labels = payoffs.get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside upper left", ncols=3)
    return [Illustration(_TITLE, "Means over runs, with 95 % intervals. Grey dots are single runs.", figure)]


def _cells(results: Results) -> Iterator[_Cell]:
    """The finished runs of each cell that has a yardstick."""
    runs = comparable_runs(results)
    if not {"ideal", "blind", "efficiency"}.issubset(runs.columns):
        return
    if "achieved" not in runs:  # the yardstick measures the fitness itself
        runs = runs.assign(achieved=runs["fitness"])
    runs = runs.dropna(subset="ideal")
    for cell, members in split_by_cell(results, runs):
        swept = results.manifest.cells[cell]
        labels = value_labels(list(swept.values()), LONGEST_IN_A_TABLE)
        yield _Cell(", ".join(labels), members)


def _cells_shown(results: Results) -> list[_Cell]:
    return list(itertools.islice(_cells(results), _MOST_CELLS))


def _by_cell(cells: list[_Cell], column: str) -> pd.DataFrame:
    """A column for each cell. Those with fewer runs are filled up with NaN."""
    return pd.DataFrame([cell.runs[column].to_numpy() for cell in cells]).T


def _beats_the_ideal(runs: pd.DataFrame) -> bool:
    """One cell among many may pass its ideal by chance, so it must do so by twice the margin of its interval."""
    if len(runs) < _FEWEST_RUNS_TO_WARN:
        return False
    efficiency = mean_estimate(runs["efficiency"])
    margin = efficiency.value - efficiency.low
    return efficiency.value - 2 * margin > 1 + _ROUNDING
