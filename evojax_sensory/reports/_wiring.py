"""A diagram of a wired network, in which links may end on links."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ._style import COLOURS, literal


def draw_wiring(axes: Axes, network: Any) -> None:
    """A `CTRNN` or `ModCTRNN`, with sensors above and motors below, and only its `working_links`."""
    plan, links = network.plan, network.working_links()
    inner = [name for name in plan.neurons[len(plan.motors) :] if any(link.source == name for link in links)]
    places = _row(plan.sensors, 1.0, 0.0) | _row(inner, 0.75, -0.08) | _row(plan.motors, 0.0, 0.25)
    for name, (x, y) in places.items():
        axes.text(x, y, literal(name), ha="center", va="center", fontsize=8, bbox={"boxstyle": "round", "fc": "white"})
    changing, legend = {link.target for link in links}, []
    for link in links:  # each comes after the one that it ends on
        start, end, onto_link = places[link.source], places[link.target], link.target in plan.link_names
        places[link.name] = start + 0.6 * (end - start)
        colour = "0.5" if link.weight == 0 else COLOURS[link.weight < 0]
        arrow = {"arrowstyle": "-|>", "color": colour, "shrinkA": 9, "shrinkB": 1 if onto_link else 9, "linewidth": 1}
        axes.annotate("", end, start, arrowprops=arrow | {"linestyle": "--" if onto_link else "-"}, zorder=1)
        if not (plan.mirror and link.name.endswith("_R")):
            box = {"fc": "white", "ec": "none", "pad": 0.5}
            x, y = start + 0.3 * (end - start)
            axes.text(x, y, link.name, fontsize=6, ha="center", color=colour, bbox=box)
            timing = f", α = {link.time:,.1f}" * (link.name in changing)
            legend.append(f"{link.name}: {link.source} → {link.target}, {link.weight:,.1f}{timing}")
    axes.text(0, -0.1, literal("\n".join(legend)), fontsize=7, va="top")
    axes.set(xlim=(-0.15, 1.15), ylim=(-0.08, 1.08))
    axes.set_axis_off()


def _row(names: Sequence[str], height: float, margin: float) -> dict[str, Any]:
    """Left and right twins lie as each other's mirror image."""

    def side(name: str) -> tuple[int, int]:
        return {"_L": (-1, names.index(name)), "_R": (1, -names.index(name))}.get(name[-2:], (0, 0))

    across = np.linspace(margin, 1 - margin, len(names))
    return {name: np.array([x, height]) for name, x in zip(sorted(names, key=side), across, strict=True)}
