"""The figures of the task and the study `multisensory`."""

from collections.abc import Mapping, Sequence

import equinox as eqx
import jax.random as jr
import numpy as np
from jaxtyping import Array, Float, Shaped
from matplotlib.figure import Figure

from evojax_sensory import Illustration, Results
from evojax_sensory.networks import Kohonen
from evojax_sensory.reports import COLOURS, draw_patches, literal, new_figure, panel_grid, plot_means

from ._experiments import LEVELS, Corrupted, Curves, accuracy_curves
from ._task import Integrator, Mind, Multisensory, Pairs

_MAP_TITLES = "Picture map", "Sound map", "Joint map", "Re-coded sound map"
_CORRUPTED_TITLES = {Corrupted.IMAGE: "the picture", Corrupted.SOUND: "the sound", Corrupted.BOTH: "both"}
_SHOWN_CORRUPTION = 0.6
_TRIALS = 512


def report_figures(task: Multisensory, results: Results, runs: Sequence[int]) -> Sequence[Illustration]:
    run = runs[0]
    mind, tests, curves = _live(task, results.champion(run))
    of_one_run = {name: np.asarray(values)[None] for name, values in curves.items()}
    figures = [
        labelled_patches(mind, task.label_names),
        activity_surfaces(mind, tests, task.label_names),
        corruption_curves({"Joint map": of_one_run["joint"]}, of_one_run["image"], of_one_run["sound"]),
    ]
    whose = f"One lifetime of the champion of run {run}."
    return [figure._replace(caption=f"{figure.caption} {whose}") for figure in figures]


@eqx.filter_jit
def _live(task: Multisensory, champion: Integrator) -> tuple[Mind, Pairs, dict[str, Curves]]:
    """The champion's mind, more tests than a lifetime has of the examples that it held out, and how it does in them."""
    mind = task.reported_mind(champion)
    tests = task.lifetime(steps=1, trials=_TRIALS, key=jr.key(0)).tests
    return mind, tests, accuracy_curves(mind, tests, champion.feedback_strength, task.most_loops)


def labelled_patches(mind: Mind, label_names: Sequence[str]) -> Illustration:
    figure, panels = panel_grid(len(mind.patches), row_height=3.2)
    for panel, title, labels, map_ in zip(panels, _MAP_TITLES, mind.patches, mind.hierarchy.maps, strict=False):
        draw_patches(panel, _as_laid_out(labels, map_), label_names)
        panel.set_title(title)
    return Illustration("Labelled patches", "Each unit has the colour of the label that it stands for.", figure)


def activity_surfaces(mind: Mind, tests: Pairs, label_names: Sequence[str]) -> Illustration:
    figure = new_figure(4.6)
    maps = mind.hierarchy.maps
    intact, corrupted = _activities(mind, tests)
    for row, (state, activities) in enumerate({"intact": intact, "corrupted": corrupted}.items()):
        titles = f"Picture map, {state} picture", "Sound map", f"Joint map, {state} picture"
        for column, title in enumerate(titles):
            _draw_surface(figure, row, column, title, _as_laid_out(activities[column], maps[column]))
    label = literal(label_names[int(tests.labels[0])])
    caption = (
        f"Every unit's activity for a held-out pair of {label}, before any feedback. "
        f"Below, {_SHOWN_CORRUPTION:.0%} of the picture is noise."
    )
    return Illustration("Activity surfaces", caption, figure)


@eqx.filter_jit
def _activities(mind: Mind, tests: Pairs) -> tuple[list[Float[Array, " units"]], list[Float[Array, " units"]]]:
    """Of both senses' maps and the joint map, in the first test: with its picture intact, and corrupted."""
    hierarchy = mind.hierarchy

    def at_level(level: float) -> list[Float[Array, " units"]]:
        pair = [vectors[0] for vectors in tests.corrupted([level, 0.0])]
        of_senses = [map_.activity(stimulus) for map_, stimulus in zip(hierarchy.sensory, pair, strict=True)]
        _, sources = hierarchy.sources(pair)
        return [*of_senses, hierarchy.joint.field(sources)]

    return at_level(0.0), at_level(_SHOWN_CORRUPTION)


def _draw_surface(
    figure: Figure, row: int, column: int, title: str, activity: Float[np.ndarray, "rows columns"]
) -> None:
    axes = figure.add_subplot(2, 3, 3 * row + column + 1, projection="3d")
    shape = np.maximum(activity.shape, 2)  # a surface needs some width, even where the map is a line
    heights = np.broadcast_to(np.maximum(activity, 0), tuple(shape))
    axes.plot_surface(*np.indices(heights.shape), heights, cmap="viridis", vmin=0, vmax=1, rasterized=True)
    axes.set(title=title, zlim=(0, 1), xticks=[], yticks=[], zticks=[0, 1])


def corruption_curves(joint_maps: Mapping[str, Curves], image_alone: Curves, sound_alone: Curves) -> Illustration:
    """Each set of curves has a row for each run."""
    lines = {**joint_maps, "Picture alone": image_alone, "Sound alone": sound_alone}
    figure, panels = panel_grid(len(Corrupted))
    for panel, corrupted in zip(panels, Corrupted, strict=True):
        for (label, curves), colour in zip(lines.items(), COLOURS, strict=False):
            style = "-" if label in joint_maps else "--"
            plot_means(panel, LEVELS, curves[:, corrupted], color=colour, label=label, linestyle=style)
        panel.set(xlabel=f"Corruption of {_CORRUPTED_TITLES[corrupted]}", ylim=(0, 1))
    panels[0].set(ylabel="Share named rightly")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=len(lines))
    caption = "Held-out pairs, with a share of one vector or both replaced by noise."
    return Illustration("Accuracy against corruption", caption, figure)


def _as_laid_out(values: Shaped[Array, " units"], map_: Kohonen) -> Shaped[np.ndarray, "rows columns"]:
    """A value for each unit, in the rows and columns that the map has."""
    rows, columns = np.asarray(map_.size)
    return np.asarray(values).reshape(map_.shape)[:rows, :columns]
