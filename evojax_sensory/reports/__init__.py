"""Figures, statistics and the HTML report."""

from ._page import FigureFormat, Page, Table, write_page
from ._report import format_estimate, report
from ._statistics import Estimate, bootstrap_estimate, mean_estimate, paired_difference, proportion
from ._style import COLOURS, house_style, new_figure

__all__ = [
    "COLOURS",
    "Estimate",
    "FigureFormat",
    "Page",
    "Table",
    "bootstrap_estimate",
    "format_estimate",
    "house_style",
    "mean_estimate",
    "new_figure",
    "paired_difference",
    "proportion",
    "report",
    "write_page",
]
