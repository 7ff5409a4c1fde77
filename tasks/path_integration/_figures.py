"""The figures of the task and the study `path-integration`."""

from collections.abc import Mapping, Sequence

import numpy as np
from jaxtyping import Float
from matplotlib.axes import Axes

from evojax_sensory import Illustration, Results
from evojax_sensory.networks import AbstractWired
from evojax_sensory.reports import COLOURS, animate, draw_wiring, new_figure, panel_grid, plot_means

from ._home_vector import find_home_vector
from ._inspection import Watched, state_names, watch
from ._l_journeys import TURNS, LeakFit, mueller_wehner, true_direction
from ._task import PathIntegration

_SHOWN_JOURNEYS = 4
_SEARCH_REACH = 0.5


def report_figures(task: PathIntegration, results: Results, runs: Sequence[int]) -> Sequence[Illustration]:
    ranked = results.runs.loc[list(runs)].sort_values("fitness")["run"].tolist()
    best = ranked[-1]
    median = ranked[len(ranked) // 2]
    best_title = f"Best: run {best}"
    networks = {best_title: results.champion(best), f"Median: run {median}": results.champion(median)}
    watched = {title: watch(task, network) for title, network in networks.items()}
    whose = f"The champion of run {best}"
    return [
        routes(watched),
        journey_in_motion(watched[best_title], whose),
        search_density(watched),
        home_vector(watched[best_title], networks[best_title], whose),
        wiring(networks),
    ]


def routes(groups: Mapping[str, Watched]) -> Illustration:
    figure = new_figure(0.5 + 1.8 * len(groups))
    panels = figure.subplots(len(groups), _SHOWN_JOURNEYS, sharex=True, sharey=True, squeeze=False)
    for row, (title, watched) in zip(panels, groups.items(), strict=True):
        for journey, panel in enumerate(row):
            _draw_journey(panel, watched, journey, outward_colour="0.5", homeward_colour=COLOURS[0])
        row[0].set_ylabel(title)
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return Illustration("Routes", "Fresh journeys. The ant cannot sense the nest, and so walks on over it.", figure)


def journey_in_motion(watched: Watched, whose: str) -> Illustration:
    figure = new_figure(4.0)
    axes = figure.subplots()
    _draw_journey(axes, watched, journey=0, outward_colour="0.8", homeward_colour="0.8")
    (line,) = axes.plot(*_path_from_nest(watched, journey=0).T, color=COLOURS[0], linewidth=1.4)
    animate(line)
    caption = f"{whose} visits the beacons, and then has only its compass and speed."
    return Illustration("A journey in motion", caption, figure)


def _draw_journey(axes: Axes, watched: Watched, journey: int, outward_colour: str, homeward_colour: str) -> None:
    path = _path_from_nest(watched, journey)
    turning_point = 1 + np.count_nonzero(~watched.homeward[journey])
    beacons = watched.beacons[journey, : int(watched.used[journey])]
    axes.plot(*path[: turning_point + 1].T, color=outward_colour, linewidth=1, label="Outward")
    axes.plot(*path[turning_point:].T, color=homeward_colour, linewidth=1, label="Home, and search")
    axes.plot(*beacons.T, "*", color=COLOURS[4], markersize=9, label="Beacon")
    axes.plot(0, 0, "o", color=COLOURS[1], markersize=4, label="Nest")
    axes.set(aspect="equal", xlim=(-1.8, 1.8), ylim=(-1.8, 1.8), xticks=(-1, 0, 1), yticks=(-1, 0, 1))


def _path_from_nest(watched: Watched, journey: int) -> Float[np.ndarray, "points 2"]:
    return np.vstack([np.zeros(2), watched.places[journey]])


def search_density(groups: Mapping[str, Watched]) -> Illustration:
    figure, (*maps, profile) = panel_grid(len(groups) + 1)
    edges = np.linspace(-_SEARCH_REACH, _SEARCH_REACH, 51)
    rings = np.linspace(0, _SEARCH_REACH, 21)
    for panel, (title, watched) in zip(maps, groups.items(), strict=True):
        x, y = watched.searched_places.T
        counts, _, _ = np.histogram2d(x, y, edges)
        panel.pcolormesh(edges, edges, counts.T, cmap="magma_r", rasterized=True)
        panel.set(title=title, aspect="equal", xlabel="x", ylabel="y")
        profile.stairs(watched.search_densities(rings), rings, label=title)
    profile.set(xlabel="Distance from the nest", ylabel="Share of the search, per unit area")
    profile.legend()
    caption = "Where the ant is, once it has come within 0.1 of the nest on its way home."
    return Illustration("Search density", caption, figure)


def home_vector(watched: Watched, network: AbstractWired, whose: str) -> Illustration:
    found = find_home_vector(watched)
    journey = len(found.reading) // 2  # the first that was not fitted
    figure, (left, right) = panel_grid(2)
    for state, colour in zip(found.states, COLOURS[2:4], strict=True):
        left.plot(watched.states[journey, :, state], color=colour, label=state_names(network)[state])
    for axis, name in enumerate("xy"):
        right.plot(watched.places[journey, :, axis], color=COLOURS[axis], label=name)
        right.plot(found.reading[journey, :, axis], color=COLOURS[axis], linestyle="--", linewidth=1)

    outward_steps = int(np.count_nonzero(~watched.homeward[journey]))
    for panel, label in ((left, "State"), (right, "Position")):
        panel.axvline(outward_steps, color="0.7", linewidth=0.8)
        panel.set(xlabel="Step", ylabel=label)
        panel.legend()
    caption = (
        f"{whose} on one journey; the last beacon goes out at the grey line. Left, the two states that best give its "
        "position. Right, that position, and dashed as read from them by a fit to other journeys "
        f"(R² = {found.r_squared:.2f})."
    )
    return Illustration("The home vector over time", caption, figure)


def wiring(networks: Mapping[str, AbstractWired]) -> Illustration:
    figure, panels = panel_grid(len(networks), row_height=3.6)
    for panel, (title, network) in zip(panels, networks.items(), strict=True):
        draw_wiring(panel, network, style="diagram")
        panel.set_title(title)
    caption = (
        "The links that can affect a motor: blue excites, red inhibits, grey rests at zero, and wider is stronger. A "
        "dashed link ends on another. Below are one side's resting weights, and the time constants in steps of those "
        "that change."
    )
    return Illustration("Wiring", caption, figure)


def l_journey_errors(fit: LeakFit) -> Illustration:
    figure = new_figure(3.2)
    axes = figure.subplots()
    turns = np.linspace(0, TURNS[-1], 56)
    of_ants = [mueller_wehner(turn) for turn in turns]
    of_network = fit.scoring[fit.best_leak(fit.replicates)]
    axes.plot(turns, true_direction(turns), color="0.5", label="True direction")
    axes.plot(turns, of_ants, color=COLOURS[1], label="Müller and Wehner's fit to ants")
    plot_means(axes, TURNS, of_network, marker="o", linestyle="none", color=COLOURS[0], label="Leaky network")
    axes.set(xlabel="Turn between the legs (°)", ylabel="Direction taken, from the first leg's (°)")
    figure.legend(loc="outside upper center", ncols=3)
    caption = (
        "Homing after legs of 10 and 5 m. The ants' measured points are not available, so a published fit to them "
        "stands in. The network's are means with 95 % intervals."
    )
    return Illustration("Errors after L-shaped journeys", caption, figure)
