from collections.abc import Mapping, Sequence
from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
from jaxtyping import Float
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.patches import Circle, Ellipse

from evojax_sensory import Illustration, Results
from evojax_sensory.networks import label_information, patches, quantisation_error, topographic_error
from evojax_sensory.reports import COLOURS, draw_patches, literal, new_figure, panel_grid, plot_runs

from . import _skin as skin
from ._cortex import examined, regions_of_units
from ._task import Learner, MapAllocation

_SHADES = np.array([0.35, 0.65, 1.0])[:, None]
_REGION_COLOURS = np.concatenate([1 - _SHADES * 0.8 * (1 - np.array(to_rgb(colour))) for colour in COLOURS[:5]])
_MOST_FEATURES = 40


def report_figures(task: MapAllocation, results: Results, runs: Sequence[int]) -> list[Illustration]:
    if task.inputs is not None:
        return [learned_maps(task, results, runs), _innervation(task, results, runs)]
    return [learned_maps(task, results, runs), homunculus({"Champions": examined(results, runs[:32], 0, False).areas})]


@eqx.filter_jit
def _surveyed(task: MapAllocation, learner: Learner) -> tuple[Any, ...]:
    lifetime = task.stimuli(jr.key(0))
    map_, stride = task.grown(learner, lifetime)[0], -(-len(task.vectors) // 5000)
    seen = task.afferent(learner, jnp.asarray(task.vectors[::stride]))
    labels = task.labels[::stride]
    classes = len(task.rivals)
    quality = (
        quantisation_error(map_, seen),
        topographic_error(map_, seen),
        label_information(map_, seen, labels, classes),
    )
    if task.inputs is None:
        return map_.size, regions_of_units(task, learner, map_), quality
    return map_.size, patches(map_, jax.vmap(map_.winner)(seen), labels, classes), quality


def learned_maps(task: MapAllocation, results: Results, runs: Sequence[int]) -> Illustration:
    figure, panels = panel_grid(len(runs[:3]), row_height=3.3)
    for panel, run in zip(panels, runs, strict=False):
        (rows, columns), labels, (error, torn, bits) = jax.device_get(_surveyed(task, results.champion(run)))
        grid = labels.reshape(task.side, task.side)[:rows, :columns]
        if task.inputs is None:
            draw_patches(panel, grid, [name[0].upper() + name.split()[1][0] for name in skin.REGIONS], _REGION_COLOURS)
        else:
            draw_patches(panel, grid, task.label_names)
        panel.set_title(f"Run {run}: {rows} × {columns}\nerror {error:.2f}, torn {torn:.0%}, {bits:.1f} bits")
    meaning = (
        "the finger (by its initial) and segment (base, mid, tip) that it wins most"
        if task.inputs is None
        else "the label that it wins most"
    )
    caption = (
        f"A map that each champion learned, with each unit coloured by {meaning}. Titles give the quantisation error, "
        "the topographic error, and the information that the winner carries about the label, over all examples."
    )
    return Illustration("Learned maps", caption, figure)


def _innervation(task: MapAllocation, results: Results, runs: Sequence[int]) -> Illustration:
    densities = np.array([learner.densities for learner in results.champions(runs[:64])])[:, :_MOST_FEATURES]
    figure = new_figure()
    axes, places = figure.subplots(), np.arange(densities.shape[1])
    plot_runs(axes, densities)
    axes.axhline(1, color="0.5", linestyle=":")
    axes.set(ylabel="Receptors, relative to the mean", ylim=(0, None))
    axes.set_xticks(
        places, [literal(name[:16]) for name in task.region_names[:_MOST_FEATURES]], rotation=90 * (len(places) > 8)
    )
    return Illustration("Innervation", "Each feature's share of receptors: champions in grey, and their mean.", figure)


def homunculus(areas: Mapping[str, Float[np.ndarray, "runs regions"]]) -> Illustration:
    figure, panels = panel_grid(1 + len(areas))
    even = np.full((1, len(skin.REGIONS)), 1 / len(skin.REGIONS))
    for panel, (title, shares) in zip(panels, {"The skin": even, **areas}.items(), strict=True):
        _draw_hand(panel, np.nanmean(shares, axis=0))
        panel.set_title(title)
    caption = "A hand, thumb on the left, whose every segment is drawn with its mean share of the map (%) as its area."
    return Illustration("The homunculus", caption, figure)


def _draw_hand(axes: Axes, shares: Float[np.ndarray, " regions"]) -> None:
    axes.add_patch(Circle((0, 0), 0.27, color="0.88"))
    sizes = np.sqrt(shares).reshape(len(skin.FINGERS), -1)
    for finger, (angle, segments) in enumerate(zip(np.radians([165, 124, 90, 56, 22]), sizes, strict=True)):
        lengths = 1.15 * segments
        for segment, middle in enumerate(0.27 + np.cumsum(lengths) - lengths / 2):
            centre = (middle * np.cos(angle), middle * np.sin(angle))
            colour = _REGION_COLOURS[3 * finger + segment]
            axes.add_patch(
                Ellipse(centre, lengths[segment], 0.8 * segments[segment], angle=np.degrees(angle), color=colour)
            )
            axes.text(*centre, f"{100 * segments[segment] ** 2:.0f}", ha="center", va="center", fontsize=7)
    axes.set(xlim=(-1.3, 1.3), ylim=(-0.3, 1.5), aspect="equal")
    axes.set_axis_off()
