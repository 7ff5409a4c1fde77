"""A network's weights as a matrix, with a column for each source and a row for each target."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import CenteredNorm, LinearSegmentedColormap
from matplotlib.ticker import FuncFormatter, Locator

from ._style import COLOURS, literal

if TYPE_CHECKING:
    from ..networks import Link, Unit

_NAME_SIZE = 6  # points
_ROOM_FOR_A_NAME = 1.35 * _NAME_SIZE
_WEIGHT_COLOURS = LinearSegmentedColormap.from_list("weights", [COLOURS[1], "white", COLOURS[0]])
_NO_LINK = "0.88"


def draw_matrix(axes: Axes, units: Sequence["Unit"], links: Sequence["Link"]) -> None:
    """Links that join the same two parts are added up."""
    layer_of = {unit.name: unit.layer for unit in units} | {link.name: "link" for link in links}
    used_sources = {link.source for link in links}
    used_targets = {link.target for link in links}
    sources = [name for name in layer_of if name in used_sources]
    targets = [name for name in layer_of if name in used_targets]
    if not links:
        axes.text(0.5, 0.5, "No links", ha="center", transform=axes.transAxes)
        axes.set_axis_off()
        return

    column_of = {name: index for index, name in enumerate(sources)}
    row_of = {name: index for index, name in enumerate(targets)}
    weights = np.full((len(targets), len(sources)), np.nan)
    for link in links:
        cell = row_of[link.target], column_of[link.source]
        weights[cell] = link.weight if math.isnan(weights[cell]) else weights[cell] + link.weight

    colours = _WEIGHT_COLOURS.with_extremes(bad=_NO_LINK)
    image = axes.imshow(weights, colours, CenteredNorm(), aspect="auto", interpolation="nearest")
    axes.figure.colorbar(image, ax=axes, label="Weight (grey: no link)")
    for border in _borders([layer_of[name] for name in sources]):
        axes.axvline(border, color="0.3", linewidth=0.6)
    for border in _borders([layer_of[name] for name in targets]):
        axes.axhline(border, color="0.3", linewidth=0.6)
    _name_ticks(axes.xaxis, sources)
    _name_ticks(axes.yaxis, targets)
    axes.tick_params("x", labelrotation=90)
    axes.set(xlabel="From", ylabel="To")


def _borders(layers: Sequence[str]) -> list[float]:
    return [index - 0.5 for index in range(1, len(layers)) if layers[index] != layers[index - 1]]


def _name_ticks(axis: Axis, names: Sequence[str]) -> None:
    def name_at(place: float, _: int | None) -> str:
        return literal(names[round(place)]) if 0 <= round(place) < len(names) else ""

    axis.set_major_locator(_AsManyAsFit(axis, len(names)))
    axis.set_major_formatter(FuncFormatter(name_at))
    axis.set_tick_params(labelsize=_NAME_SIZE, length=2)


class _AsManyAsFit(Locator):
    """Every cell, or every second, third and so on, for the size that the axes have when they are drawn."""

    def __init__(self, axis: Axis, cells: int) -> None:
        self._axes = axis.axes
        self._is_across = axis is axis.axes.xaxis
        self._cells = cells

    def __call__(self) -> list[float]:
        box = self._axes.bbox
        pixels = box.width if self._is_across else box.height
        points = pixels * 72 / self._axes.figure.dpi
        step = math.ceil(self._cells * _ROOM_FOR_A_NAME / max(points, 1))
        return list(range(0, self._cells, step))
