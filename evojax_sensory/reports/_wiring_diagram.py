"""A network as rows of units joined by arrows, which may also end on other arrows."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch
from matplotlib.path import Path

from ._spaced_labels import SpacedLabels
from ._style import COLOURS, literal

if TYPE_CHECKING:
    from ..networks import Link, Unit

_Point = complex  # x + iy, so that points can be added and scaled

_EXCITING = COLOURS[0]
_INHIBITING = COLOURS[1]
_SILENT_AT_REST = "0.5"
_THINNEST = 0.5  # points
_WIDEST = 3.0
_WIDE_RANGE = 100  # weights that differ by more than this factor get widths on a logarithmic scale
_MET_AT = 0.6  # of the way along a link, where other links end on it
_LABELLED_AT = 0.3, 0.4, 0.22, 0.5, 0.72, 0.8, 0.35, 0.45, 0.26, 0.66, 0.16, 0.85  # the first that is free
_BOW = 0.12  # how far a link's middle is drawn aside, to keep it from another
_LOOP = 0.14  # how far a unit's link to itself reaches


class _Curve(NamedTuple):
    """A cubic Bézier curve."""

    start: _Point
    first_pull: _Point
    second_pull: _Point
    end: _Point

    @classmethod
    def between(cls, start: _Point, end: _Point, bows: int) -> "_Curve":
        """It bends to its own left, so a link and its reverse lie apart."""
        if start == end:
            reach = _LOOP * bows
            return cls(start, start + reach * (1 + 1.3j), start + reach * (1 - 1.3j), end)
        along = end - start
        aside = bows * _BOW * 1j * along / abs(along)
        return cls(start, start + along / 3 + aside, end - along / 3 + aside, end)

    def at(self, share: float) -> _Point:
        rest = 1 - share
        near_start = rest**3 * self.start + 3 * rest**2 * share * self.first_pull
        near_end = share**3 * self.end + 3 * share**2 * rest * self.second_pull
        return near_start + near_end


def draw_diagram(axes: Axes, units: Sequence["Unit"], links: Sequence["Link"], with_list: bool) -> None:
    """Inputs are above, and outputs below. Each link must come after any that it ends on.

    Args:
        with_list: write links' names on them and their values beneath. Otherwise their weights are written on them.
    """
    labels = SpacedLabels(axes)
    places = _places(units)
    for unit in units:
        _write_unit(axes, labels, unit, places[unit.name])

    curves = _curves(links, places)
    widths = _widths(links)
    for link in links:
        _draw_arrow(axes, curves[link.name], _colour(link), widths[link.name], ends_on_link=link.target in curves)

    listed = _without_mirror_images(links)
    labelled = listed if with_list else sorted(links, key=lambda link: -abs(link.weight))
    for link in labelled:
        text = link.name if with_list else _number(link.weight)
        _write_on_link(axes, labels, text, curves[link.name], _colour(link))
    if with_list:
        targets = {link.target for link in links}
        lines = [_in_words(link, is_modulated=link.name in targets) for link in listed]
        axes.text(0, -0.02, literal("\n".join(lines)), fontsize=7, va="top", transform=axes.transAxes)
    axes.set(xlim=(-0.15, 1.15), ylim=(-0.1, 1.1))
    axes.set_axis_off()


def _places(units: Sequence["Unit"]) -> dict[str, _Point]:
    layers = list(dict.fromkeys(unit.layer for unit in units))
    places: dict[str, _Point] = {}
    for layer, height in zip(layers, np.linspace(1, 0, len(layers)), strict=True):
        names = _left_to_right([unit.name for unit in units if unit.layer == layer])
        # Inputs reach the edges and other rows do not, so that few links pass behind a unit.
        is_spread = layer == layers[0] and len(names) > 1
        across = np.linspace(0, 1, len(names)) if is_spread else (np.arange(len(names)) + 0.5) / len(names)
        places |= {name: complex(x, height) for name, x in zip(names, across, strict=True)}
    return places


def _left_to_right(names: Sequence[str]) -> list[str]:
    """Left and right twins lie as each other's mirror image."""
    left = [name for name in names if name.endswith("_L")]
    right = [name for name in names if name.endswith("_R")]
    middle = [name for name in names if name not in left + right]
    return [*left, *middle, *reversed(right)]


def _curves(links: Sequence["Link"], unit_places: dict[str, _Point]) -> dict[str, _Curve]:
    """A link is straight, unless it would then lie on another link or pass through a unit."""
    places = dict(unit_places)
    pairs = [(link.source, link.target) for link in links]
    curves = {}
    for index, link in enumerate(links):
        start = places[link.source]
        end = places[link.target]
        must_bend = (link.target, link.source) in pairs or _passes_through(start, end, unit_places)
        earlier_twins = pairs[:index].count(pairs[index])
        curve = _Curve.between(start, end, bows=int(must_bend) + earlier_twins)
        curves[link.name] = curve
        places[link.name] = curve.at(_MET_AT)
    return curves


def _passes_through(start: _Point, end: _Point, places: dict[str, _Point]) -> bool:
    others = [place for place in places.values() if place not in (start, end)]
    detours = [abs(place - start) + abs(end - place) - abs(end - start) for place in others]
    return any(detour < 0.004 for detour in detours)


def _widths(links: Sequence["Link"]) -> dict[str, float]:
    sizes = [abs(link.weight) for link in links if link.weight != 0]
    smallest = min(sizes, default=1.0)
    largest = max(sizes, default=1.0)
    widths = {}
    for link in links:
        size = abs(link.weight)
        if largest > _WIDE_RANGE * smallest and size > 0:
            share = math.log(size / smallest) / math.log(largest / smallest)
        else:
            share = size / largest
        widths[link.name] = _THINNEST + share * (_WIDEST - _THINNEST)
    return widths


def _colour(link: "Link") -> str:
    if link.weight == 0:
        return _SILENT_AT_REST
    return _INHIBITING if link.weight < 0 else _EXCITING


def _draw_arrow(axes: Axes, curve: _Curve, colour: str, width: float, ends_on_link: bool) -> None:
    """It stops short of a unit, whose label would hide its head."""
    shares = np.linspace(0, 1, 41)
    points = [curve.at(share) for share in shares]
    if not ends_on_link:
        points = [point for point in points[:-1] if abs(point - curve.end) > 0.05] or points
    arrow = FancyArrowPatch(
        path=Path([_xy(point) for point in points]),
        arrowstyle="-|>",
        mutation_scale=7,
        color=colour,
        linewidth=width,
        linestyle="--" if ends_on_link else "-",
        zorder=1,
    )
    axes.add_patch(arrow)


def _write_unit(axes: Axes, labels: SpacedLabels, unit: "Unit", place: _Point) -> None:
    """A dot marks the unit, in case there is no room for its name."""
    axes.plot(*_xy(place), "o", color="0.3", markersize=3, zorder=2)
    text = unit.name if unit.clamp is None else f"{unit.name} = {_number(unit.clamp)}"
    box = {"boxstyle": "round,pad=0.2", "fc": "white" if unit.clamp is None else "0.85", "lw": 0.6}
    label = axes.text(0, 0, literal(text), ha="center", va="center", fontsize=8, bbox=box, zorder=4)
    labels.add(label, [_xy(place + shift) for shift in (0, 0.07j, -0.07j)])


def _write_on_link(axes: Axes, labels: SpacedLabels, text: str, curve: _Curve, colour: str) -> None:
    box = {"fc": "white", "ec": "none", "pad": 0.5}
    label = axes.text(0, 0, literal(text), ha="center", va="center", fontsize=6, color=colour, bbox=box, zorder=3)
    labels.add(label, [_xy(curve.at(share)) for share in _LABELLED_AT])


def _without_mirror_images(links: Sequence["Link"]) -> list["Link"]:
    """A link of the right side is left out if it says nothing that its twin does not."""
    left_side = {link.name: link for link in links if link.name.endswith("_L")}

    def is_mirror_image(link: "Link") -> bool:
        twin = left_side.get(link.name.removesuffix("_R") + "_L")
        return link.name.endswith("_R") and twin is not None and (twin.weight, twin.time) == (link.weight, link.time)

    return [link for link in links if not is_mirror_image(link)]


def _in_words(link: "Link", is_modulated: bool) -> str:
    words = f"{link.name}: {link.source} → {link.target}, {_number(link.weight)}"
    if link.time == math.inf:
        return f"{words}, clamped"
    if is_modulated:  # a time constant matters only to a weight that changes
        return f"{words}, α = {_number(link.time)}"
    return words


def _number(value: float) -> str:
    text = f"{value:,.0f}" if abs(value) >= 10 else f"{value:.2g}"
    return text.replace("-", "−")


def _xy(point: _Point) -> tuple[float, float]:
    return point.real, point.imag
