"""How near the champions came to the best possible brain."""

import numpy as np
import pandas as pd

from ..experiments import Results
from ..task import Illustration
from ._labels import value_labels
from ._outcomes import comparable_runs
from ._page import Table
from ._plots import plot_means
from ._statistics import format_estimate, mean_estimate
from ._style import COLOURS, literal, panel_grid

_MOST_CELLS = 24
_ROUNDING = 1e-3


def _cells(results: Results) -> dict[str, pd.DataFrame]:
    """The finished runs of each cell that has a yardstick, by the cell's swept values."""
    if not {"ideal", "blind", "efficiency"} <= set(runs := comparable_runs(results)):
        return {}
    runs = runs.assign(achieved=runs.get("achieved", runs["fitness"])).dropna(subset="ideal")
    cells = results.manifest.cells
    return {
        ", ".join(value_labels(list(cells[int(str(cell))].values()), longest=200)): members
        for cell, members in runs.groupby(runs["run"] % len(cells))
    }


def yardstick_warnings(results: Results) -> list[str]:
    """One cell among many may pass its ideal by chance, so it takes the whole of twice its interval."""
    estimates = {name: mean_estimate(runs["efficiency"]) for name, runs in _cells(results).items() if len(runs) > 3}
    beaten = [name for name, (value, low, _) in estimates.items() if 2 * low - value > 1 + _ROUNDING]
    where = f" ({beaten[0]})" if beaten and beaten[0] else ""
    return [
        f"Champions beat the ideal by more than chance allows{where}. Look for a fault in the task's yardstick."
    ] * bool(beaten)


def yardstick_parts(results: Results) -> tuple[list[Table], list[Illustration]]:
    if not (cells := dict(list(_cells(results).items())[:_MOST_CELLS])):
        return [], []
    columns, swept = ["blind", "achieved", "ideal", "efficiency"], ", ".join(results.manifest.swept)
    rows = [[name, *(format_estimate(mean_estimate(runs[each])) for each in columns)] for name, runs in cells.items()]
    note = (
        "The payoffs of an animal without the sense, of the champions and of the best possible brain, on the same "
        "fresh trials. Efficiency is 0 for the first and 1 for the last."
    )
    figure, (payoffs, efficiencies) = panel_grid(2)
    labels = [literal(label) for label in value_labels(list(cells))]
    for name, colour in zip(columns, ("0.6", COLOURS[0], "0.1", COLOURS[0]), strict=True):
        values = pd.DataFrame([runs[name].to_numpy() for runs in cells.values()]).T
        panel = efficiencies if name == "efficiency" else payoffs
        marker = "_" if name in ("blind", "ideal") else "o"
        plot_means(
            panel,
            range(len(cells)),
            values,
            fmt=marker,
            color=colour,
            label=name,
            markersize=4 if marker == "o" else 20,
        )
    efficiencies.plot(np.arange(len(cells)) - 0.1, values.to_numpy()[:100].T, ".", color="0.7", markersize=3)
    efficiencies.axhline(1, color="0.1", linewidth=0.8, linestyle=":")
    for panel, label in ((payoffs, "Payoff"), (efficiencies, "Efficiency, E")):
        panel.set(ylabel=label, xlabel=literal(swept), xlim=(-0.6, len(cells) - 0.4))
        panel.set_xticks(range(len(cells)), labels, rotation=90 * (sum(map(len, labels)) > 36))
    figure.legend(*payoffs.get_legend_handles_labels(), loc="outside upper left", ncols=3)
    caption = "Means over runs, with 95 % intervals. Grey dots are single runs."
    return [Table("Against the ideal", note, [swept, *columns], rows)], [
        Illustration("Against the ideal", caption, figure)
    ]
