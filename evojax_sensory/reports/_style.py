"""How figures look."""

import math
from contextlib import AbstractContextManager
from typing import Any

import matplotlib
import numpy as np
from jaxtyping import Float
from matplotlib.axes import Axes
from matplotlib.figure import Figure

COLOURS = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999"
"""Okabe and Ito's colours, which readers with any common colour blindness can tell apart."""

_WIDTH = 7.2  # inches
_USUAL_HEIGHT = 3.0
_MOST_COLUMNS = 3
_LAST_OF_VIRIDIS = 0.85  # beyond which it is too pale for a white page

_STYLE: dict[Any, Any] = {
    "axes.prop_cycle": matplotlib.cycler(color=COLOURS),  # type: ignore[attr-defined]
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": "medium",
    "font.size": 9,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # journals ask for text that stays text
    "svg.hashsalt": "evojax-sensory",
}


def house_style() -> AbstractContextManager[None]:
    """A context within which figures are made and saved in the style of the reports."""
    return matplotlib.rc_context(_STYLE)


def new_figure(height: float = _USUAL_HEIGHT) -> Figure:
    """A figure as wide as two journal columns, and `height` inches tall. It needs no screen and no pyplot."""
    return Figure(figsize=(_WIDTH, height), layout="constrained")


def panel_grid(count: int, row_height: float = 2.1) -> tuple[Figure, list[Axes]]:
    """A new figure with `count` panels, up to three in a row. Four make a square."""
    columns = 2 if count == 4 else min(count, _MOST_COLUMNS)
    rows = math.ceil(count / columns)
    figure = new_figure(max(_USUAL_HEIGHT, rows * row_height))
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def literal(text: object) -> str:
    """Users' text, which matplotlib must not read as mathematics."""
    return str(text).replace("$", r"\$")


def ordered_colours(count: int) -> list[Float[np.ndarray, " 4"]]:
    """RGBA colours from dark to light, for values that have an order."""
    return list(matplotlib.colormaps["viridis"](np.linspace(0, _LAST_OF_VIRIDIS, count)))
