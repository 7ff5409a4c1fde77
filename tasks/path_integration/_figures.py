from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from jaxtyping import Float
from matplotlib.axes import Axes

from evojax_sensory import Illustration, Results
from evojax_sensory.reports import COLOURS, animate, draw_wiring, new_figure, panel_grid

from ._inspection import Watched
from ._task import PathIntegration

_SEARCH_REACH = 0.5


def _draw_journey(axes: Axes, watched: Watched, number: int, faint: bool = False) -> None:
    places, homeward = np.r_[[[0, 0]], watched.places[number]], np.r_[False, watched.homeward[number]]
    out = (~homeward).sum()
    axes.plot(*places[: out + 1].T, color="0.8" if faint else "0.5", linewidth=1, label="Outward")
    axes.plot(*places[out:].T, color="0.8" if faint else COLOURS[0], linewidth=1, label="Home, and search")
    beacons = watched.journeys.beacons[number, : int(watched.journeys.used[number])]
    axes.plot(*beacons.T, "*", color=COLOURS[4], markersize=9, label="Beacon")
    axes.plot(0, 0, "o", color=COLOURS[1], markersize=4, label="Nest")
    axes.set(aspect="equal", xlim=(-1.8, 1.8), ylim=(-1.8, 1.8), xticks=(-1, 0, 1), yticks=(-1, 0, 1))


def routes(groups: Mapping[str, Watched], shown: int = 4) -> Illustration:
    figure = new_figure(0.5 + 1.8 * len(groups))
    panels = figure.subplots(len(groups), shown, sharex=True, sharey=True, squeeze=False)
    for row, (title, watched) in zip(panels, groups.items(), strict=True):
        for number, panel in enumerate(row):
            _draw_journey(panel, watched, number)
        row[0].set_ylabel(title)
    figure.legend(*panel.get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return Illustration("Routes", "Fresh journeys. The ant cannot sense the nest, and so walks on over it.", figure)


def journey_in_motion(watched: Watched, whose: str) -> Illustration:
    figure = new_figure(4.0)
    axes = figure.subplots()
    _draw_journey(axes, watched, 0, faint=True)
    animate(axes.plot(*np.r_[[[0, 0]], watched.places[0]].T, color=COLOURS[0], linewidth=1.4)[0])
    return Illustration(
        "A journey in motion", f"{whose} visits the beacons, and then has only its compass and speed.", figure
    )


def search_density(groups: Mapping[str, Float[np.ndarray, "points 2"]]) -> Illustration:
    figure, panels = panel_grid(len(groups) + 1)
    edges, rings = np.linspace(-_SEARCH_REACH, _SEARCH_REACH, 51), np.linspace(0, _SEARCH_REACH, 21)
    for panel, (title, places) in zip(panels, groups.items(), strict=False):
        panel.pcolormesh(
            edges, edges, np.histogram2d(places[:, 0], places[:, 1], edges)[0].T, cmap="magma_r", rasterized=True
        )
        panel.set(title=title, aspect="equal", xlabel="x", ylabel="y")
        density = (
            np.histogram(np.linalg.norm(places, axis=1), rings)[0] / max(1, len(places)) / np.diff(np.pi * rings**2)
        )
        panels[-1].stairs(density, rings, label=title)
    panels[-1].set(xlabel="Distance from the nest", ylabel="Share of the search, per unit area")
    panels[-1].legend()
    return Illustration(
        "Search density", "Where the ant is, once it has come within 0.1 of the nest on its way home.", figure
    )


def home_vector(watched: Watched, network: Any, whose: str) -> Illustration:
    pair, fit, reading = watched.home_vector()
    names = [(*network.plan.link_names, *network.plan.neurons)[state] for state in pair]
    figure, (raw, read) = panel_grid(2)
    shown = len(reading) // 2
    for axis, (state, name) in enumerate(zip(pair, names, strict=True)):
        raw.plot(watched.states[shown, :, state], color=COLOURS[2 + axis], label=name)
        read.plot(watched.places[shown, :, axis], color=COLOURS[axis], label="xy"[axis])
        read.plot(reading[shown, :, axis], color=COLOURS[axis], linestyle="--", linewidth=1)
    for panel, label in ((raw, "State"), (read, "Position")):
        panel.axvline((~watched.homeward[shown]).sum(), color="0.7", linewidth=0.8)
        panel.set(xlabel="Step", ylabel=label)
        panel.legend()
    caption = (
        f"{whose} on one journey; the last beacon goes out at the grey line. Left, the two states that best give its "
        f"position. Right, that position, and dashed as read from them by a fit to other journeys (R² = {fit:.2f})."
    )
    return Illustration("The home vector over time", caption, figure)


def wiring(networks: Mapping[str, Any]) -> Illustration:
    figure, panels = panel_grid(len(networks), row_height=3.6)
    for panel, (title, network) in zip(panels, networks.items(), strict=True):
        draw_wiring(panel, network)
        panel.set_title(title)
    caption = (
        "The links that can affect a motor: blue excites, red inhibits, and grey rests at zero. A dashed link ends "
        "on another. Below are one side's resting weights, and the time constants in steps of those that change."
    )
    return Illustration("Wiring", caption, figure)


def report_figures(task: PathIntegration, results: Results, runs: Sequence[int]) -> Sequence[Illustration]:
    from ._inspection import watch

    ranked = results.runs.loc[list(runs)].sort_values("fitness")["run"].tolist()
    best, median = ranked[-1], ranked[len(ranked) // 2]
    networks = {f"Best: run {best}": results.champion(best), f"Median: run {median}": results.champion(median)}
    watched = {title: watch(task, network, 48) for title, network in networks.items()}
    first, whose = next(iter(networks)), f"The champion of run {best}"
    return [
        routes(watched),
        journey_in_motion(watched[first], whose),
        search_density({title: each.places[each.searching] for title, each in watched.items()}),
        home_vector(watched[first], networks[first], whose),
        wiring(networks),
    ]
