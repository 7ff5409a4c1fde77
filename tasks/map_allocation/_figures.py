"""The figures of the task `map-allocation`: learned maps, and how they are shared out."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.patches import Circle, Ellipse

from evojax_sensory import Illustration, Results
from evojax_sensory.networks import label_information, patches, quantisation_error, topographic_error
from evojax_sensory.reports import COLOURS, draw_patches, literal, new_figure, panel_grid, plot_runs

from . import _skin as skin
from ._cortex import measure_areas, regions_of_units
from ._task import Learner, MapAllocation

# The most that a figure takes in.
_MOST_MAPS = 3
_MOST_HANDS = 32
_MOST_CHAMPIONS = 64
_MOST_FEATURES = 40
_MOST_EXAMPLES = 5000
_MOST_LEVEL_NAMES = 8
_MOST_LETTERS = 16

_SEGMENT_TINTS = 0.8 * np.array([0.35, 0.65, 1.0])
_PALM_RADIUS = 0.27
_FINGER_ANGLES = 165, 124, 90, 56, 22  # degrees


def report_figures(task: MapAllocation, results: Results, runs: Sequence[int]) -> list[Illustration]:
    maps = learned_maps(task, results, runs)
    if task.inputs is not None:
        return [maps, _innervation(task, results, runs)]
    areas = measure_areas(results, runs[:_MOST_HANDS], seed=0)
    return [maps, homunculus({"Champions": areas})]


def learned_maps(task: MapAllocation, results: Results, runs: Sequence[int]) -> Illustration:
    if task.inputs is None:
        names = [finger[0].upper() + segment[0] for finger in skin.FINGERS for segment in skin.SEGMENTS]
        colours = _region_colours().reshape(len(skin.REGIONS), -1)
        meaning = "the finger (by its initial) and segment (base, mid, tip) that it wins most"
    else:
        names = list(task.label_names)
        colours = None
        meaning = "the label that it wins most"

    shown = runs[:_MOST_MAPS]
    figure, panels = panel_grid(len(shown), row_height=3.3)
    for panel, run in zip(panels, shown, strict=True):
        survey = jax.device_get(_survey(task, results.champion(run)))
        rows, columns = survey.size
        draw_patches(panel, survey.patches.reshape(task.side, task.side)[:rows, :columns], names, colours)
        quality = f"error {survey.quantisation_error:.2f}, torn {survey.topographic_error:.0%}, {survey.bits:.1f} bits"
        panel.set_title(f"Run {run}: {rows} × {columns}\n{quality}")
    caption = (
        f"A map that each champion learned, with each unit coloured by {meaning}. Titles give the quantisation error, "
        "the topographic error, and the information that the winner carries about the label, over all examples."
    )
    return Illustration("Learned maps", caption, figure)


class _Survey(NamedTuple):
    size: Int[Array, "2"]
    patches: Int[Array, " units"]  # the region, or the label, that each unit stands for
    quantisation_error: Float[Array, ""]
    topographic_error: Float[Array, ""]
    bits: Float[Array, ""]


@eqx.filter_jit
def _survey(task: MapAllocation, learner: Learner) -> _Survey:
    map_ = task.reported_map(learner)
    stride = math.ceil(len(task.vectors) / _MOST_EXAMPLES)
    seen = task.afferent(learner, jnp.asarray(task.vectors[::stride]))
    labels = task.labels[::stride]
    label_count = len(task.rivals)
    if task.inputs is None:
        unit_labels = regions_of_units(task, learner, map_)
    else:
        unit_labels = patches(map_, jax.vmap(map_.winner)(seen), labels, label_count)
    return _Survey(
        size=map_.size,
        patches=unit_labels,
        quantisation_error=quantisation_error(map_, seen),
        topographic_error=topographic_error(map_, seen),
        bits=label_information(map_, seen, labels, label_count),
    )


def _innervation(task: MapAllocation, results: Results, runs: Sequence[int]) -> Illustration:
    champions = results.champions(runs[:_MOST_CHAMPIONS])
    densities = np.array([learner.densities[:_MOST_FEATURES] for learner in champions])
    names = [literal(name[:_MOST_LETTERS]) for name in task.region_names[:_MOST_FEATURES]]
    figure = new_figure()
    axes = figure.subplots()
    plot_runs(axes, densities)
    axes.axhline(1, color="0.5", linestyle=":")
    axes.set(ylabel="Receptors, relative to the mean", ylim=(0, None))
    axes.set_xticks(range(len(names)), names, rotation=90 if len(names) > _MOST_LEVEL_NAMES else 0)
    return Illustration("Innervation", "Each feature's share of receptors: champions in grey, and their mean.", figure)


def homunculus(areas: Mapping[str, Float[np.ndarray, "_ regions"]]) -> Illustration:
    """The skin itself, and a hand for each group of runs."""
    hands = {"The skin": np.full(len(skin.REGIONS), 1 / len(skin.REGIONS))}
    hands |= {title: np.nanmean(by_run, axis=0) for title, by_run in areas.items()}
    figure, panels = panel_grid(len(hands))
    for panel, (title, shares) in zip(panels, hands.items(), strict=True):
        _draw_hand(panel, shares)
        panel.set_title(title)
    caption = "A hand, thumb on the left, whose every segment is drawn with its mean share of the map (%) as its area."
    return Illustration("The homunculus", caption, figure)


def _draw_hand(axes: Axes, shares: Float[np.ndarray, " regions"]) -> None:
    axes.add_patch(Circle((0, 0), _PALM_RADIUS, color="0.88"))
    by_finger = shares.reshape(len(skin.FINGERS), -1)
    for angle, finger_shares, colours in zip(_FINGER_ANGLES, by_finger, _region_colours(), strict=True):
        direction = np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])
        reached = _PALM_RADIUS
        for share, colour in zip(finger_shares, colours, strict=True):
            length = 1.15 * np.sqrt(share)
            width = 0.8 * np.sqrt(share)
            x, y = (reached + length / 2) * direction
            axes.add_patch(Ellipse((x, y), length, width, angle=angle, color=colour))
            axes.text(x, y, f"{100 * share:.0f}", ha="center", va="center", fontsize=7)
            reached += length
    axes.set(xlim=(-1.3, 1.3), ylim=(-0.3, 1.5), aspect="equal")
    axes.set_axis_off()


def _region_colours() -> Float[np.ndarray, "fingers segments 3"]:
    """A hue for each finger, which deepens towards its tip."""
    hues = np.array([to_rgb(colour) for colour in COLOURS[: len(skin.FINGERS)]])
    return np.asarray(1 - _SEGMENT_TINTS[:, None] * (1 - hues[:, None]))
