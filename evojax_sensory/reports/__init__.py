"""Figures, statistics and the HTML report."""

from ._report import report
from ._statistics import Estimate, mean_estimate
from ._style import COLOURS, new_figure

__all__ = ["COLOURS", "Estimate", "mean_estimate", "new_figure", "report"]
