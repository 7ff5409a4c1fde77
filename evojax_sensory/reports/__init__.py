"""Figures, statistics and the HTML report."""

from ._animation import animate
from ._maps import draw_patches
from ._notebook import show
from ._page import FigureFormat, Page, Table, write_page
from ._report import report
from ._statistics import (
    Estimate,
    bootstrap_estimate,
    format_estimate,
    mean_estimate,
    paired_difference,
    permutation_test,
    proportion,
)
from ._strongest import report_strongest, strongest_figure
from ._style import COLOURS, house_style, literal, new_figure, ordered_colours, panel_grid, plot_means
from ._wiring import draw_wiring

__all__ = [
    "COLOURS",
    "Estimate",
    "FigureFormat",
    "Page",
    "Table",
    "animate",
    "bootstrap_estimate",
    "draw_patches",
    "draw_wiring",
    "format_estimate",
    "house_style",
    "literal",
    "mean_estimate",
    "new_figure",
    "ordered_colours",
    "paired_difference",
    "panel_grid",
    "permutation_test",
    "plot_means",
    "proportion",
    "report",
    "report_strongest",
    "show",
    "strongest_figure",
    "write_page",
]
