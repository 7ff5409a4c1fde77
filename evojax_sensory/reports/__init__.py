"""Figures, statistics and the HTML report."""

from ..engine import jit_for_one_call as jit_for_one_call
from ._animation import animate as animate
from ._figure_files import FigureFormat as FigureFormat
from ._maps import draw_patches as draw_patches
from ._notebook import show as show
from ._own_drawings import own_drawings as own_drawings
from ._page import Page as Page, Table as Table, write_page as write_page
from ._plots import plot_histories as plot_histories, plot_means as plot_means, plot_runs as plot_runs
from ._report import report as report
from ._runs import comparable_runs as comparable_runs, outcome_names as outcome_names
from ._statistics import (
    Estimate as Estimate,
    bootstrap_estimate as bootstrap_estimate,
    format_estimate as format_estimate,
    mean_estimate as mean_estimate,
    median_run as median_run,
    paired_difference as paired_difference,
    permutation_test as permutation_test,
    proportion as proportion,
)
from ._strongest import report_strongest as report_strongest, strongest_figure as strongest_figure
from ._style import (
    COLOURS as COLOURS,
    house_style as house_style,
    literal as literal,
    new_figure as new_figure,
    ordered_colours as ordered_colours,
    panel_grid as panel_grid,
)
from ._wiring import draw_wiring as draw_wiring
from .sections import parts_from_task as parts_from_task
