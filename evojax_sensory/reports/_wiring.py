"""A diagram of a wired network, in which links may end on links."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from jaxtyping import Float
from matplotlib.axes import Axes

from ._style import COLOURS, literal

if TYPE_CHECKING:  # a report of a task without networks should not wait for them to be imported
    from ..networks import AbstractWired, Link

_Point = Float[np.ndarray, " 2"]

_EXCITING = COLOURS[0]
_INHIBITING = COLOURS[1]
_SILENT_AT_REST = "0.5"
_NAMED_AT = 0.3  # of the way along a link
_MET_AT = 0.6  # where other links end on it
_CLEAR_OF_NEURON = 9  # points


def draw_wiring(axes: Axes, network: "AbstractWired") -> None:
    """A `CTRNN` or `ModCTRNN`, with sensors above and motors below, and only its `working_links`."""
    plan = network.plan
    links = network.working_links()
    sources = {link.source for link in links}
    targets = {link.target for link in links}
    interneurons = [name for name in plan.neurons if name not in plan.motors and name in sources]

    places = _row(plan.sensors, height=1.0, margin=0.0)
    places |= _row(interneurons, height=0.75, margin=-0.08)
    places |= _row(plan.motors, height=0.0, margin=0.25)
    for name, (x, y) in places.items():
        axes.text(x, y, literal(name), ha="center", va="center", fontsize=8, bbox={"boxstyle": "round", "fc": "white"})

    legend = []
    for link in links:  # each comes after the one that it ends on
        start = places[link.source]
        end = places[link.target]
        places[link.name] = start + _MET_AT * (end - start)
        _draw_arrow(axes, start, end, _colour(link), ends_on_link=link.target in plan.link_names)
        is_mirror_image = plan.mirror and link.name.endswith("_R")
        if not is_mirror_image:
            _write_name(axes, link, start + _NAMED_AT * (end - start))
            legend.append(_in_words(link, is_modulated=link.name in targets))

    axes.text(0, -0.1, literal("\n".join(legend)), fontsize=7, va="top")
    axes.set(xlim=(-0.15, 1.15), ylim=(-0.08, 1.08))
    axes.set_axis_off()


def _row(names: Sequence[str], height: float, margin: float) -> dict[str, _Point]:
    """Places at equal steps, where left and right twins lie as each other's mirror image."""
    left = [name for name in names if name.endswith("_L")]
    right = [name for name in names if name.endswith("_R")]
    middle = [name for name in names if name not in left + right]
    in_order = [*left, *middle, *reversed(right)]
    across = np.linspace(margin, 1 - margin, len(names))
    return {name: np.array([x, height]) for name, x in zip(in_order, across, strict=True)}


def _colour(link: "Link") -> str:
    if link.weight == 0:
        return _SILENT_AT_REST
    return _INHIBITING if link.weight < 0 else _EXCITING


def _draw_arrow(axes: Axes, start: _Point, end: _Point, colour: str, ends_on_link: bool) -> None:
    arrow = {
        "arrowstyle": "-|>",
        "color": colour,
        "linewidth": 1,
        "linestyle": "--" if ends_on_link else "-",
        "shrinkA": _CLEAR_OF_NEURON,
        "shrinkB": 1 if ends_on_link else _CLEAR_OF_NEURON,
    }
    axes.annotate("", tuple(end), tuple(start), arrowprops=arrow, zorder=1)


def _write_name(axes: Axes, link: "Link", place: _Point) -> None:
    x, y = place
    box = {"fc": "white", "ec": "none", "pad": 0.5}
    axes.text(x, y, link.name, fontsize=6, ha="center", color=_colour(link), bbox=box)


def _in_words(link: "Link", is_modulated: bool) -> str:
    words = f"{link.name}: {link.source} → {link.target}, {link.weight:,.1f}"
    if is_modulated:  # a time constant matters only to a weight that changes
        words += f", α = {link.time:,.1f}"
    return words
