"""Figures, statistics and the HTML report."""

from ..engine import jit_for_one_call
from ._animation import animate
from ._figure_files import FigureFormat
from ._maps import draw_patches
from ._notebook import show
from ._outcomes import comparable_runs, outcome_names
from ._own_parts import own_drawings, parts_from_task
from ._page import Page, Table, write_page
from ._plots import plot_histories, plot_means, plot_runs
from ._report import report
from ._statistics import (
    Estimate,
    bootstrap_estimate,
    format_estimate,
    mean_estimate,
    median_run,
    paired_difference,
    permutation_test,
    proportion,
)
from ._strongest import report_strongest, strongest_figure
from ._style import COLOURS, house_style, literal, new_figure, ordered_colours, panel_grid
from ._wiring import draw_wiring

__all__ = [
    "COLOURS",
    "Estimate",
    "FigureFormat",
    "Page",
    "Table",
    "animate",
    "bootstrap_estimate",
    "comparable_runs",
    "draw_patches",
    "draw_wiring",
    "format_estimate",
    "house_style",
    "jit_for_one_call",
    "literal",
    "mean_estimate",
    "median_run",
    "new_figure",
    "ordered_colours",
    "outcome_names",
    "own_drawings",
    "paired_difference",
    "panel_grid",
    "parts_from_task",
    "permutation_test",
    "plot_histories",
    "plot_means",
    "plot_runs",
    "proportion",
    "report",
    "report_strongest",
    "show",
    "strongest_figure",
    "write_page",
]
