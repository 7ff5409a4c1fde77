from collections.abc import Mapping, Sequence
from typing import Any

import equinox as eqx
import jax
import jax.random as jr
import numpy as np
from jaxtyping import Float

from evojax_sensory import Illustration, Results
from evojax_sensory.reports import COLOURS, draw_patches, literal, new_figure, panel_grid, plot_means

from ._experiments import CORRUPTED, LEVELS, accuracy_curves
from ._task import Integrator, Mind, Multisensory, Pairs

_TITLES = "Picture map", "Sound map", "Joint map", "Re-coded sound map"
_SHOWN_CORRUPTION = 0.6


def champion_figures(task: Multisensory, champion: Integrator, run: int) -> list[Illustration]:
    mind, tests, curves = _lived(task, champion)
    lines = {
        "Joint map": curves["joint"][None],
        "Picture alone": curves["image"][None],
        "Sound alone": curves["sound"][None],
    }
    figures = (
        labelled_patches(mind, task.label_names),
        activity_surfaces(mind, tests, task.label_names),
        corruption_curves(lines),
    )
    return [each._replace(caption=f"{each.caption} One lifetime of the champion of run {run}.") for each in figures]


@eqx.filter_jit
def _lived(task: Multisensory, champion: Integrator) -> tuple[Mind, Pairs, dict[str, Any]]:
    lifetime = task.stimuli(jr.key(0))
    mind = task.grown(task.architecture, task.upbringings(champion), lifetime)
    tests = task.lifetime(1, 512, jr.key(0)).tests
    return mind, tests, accuracy_curves(mind, tests, champion.feedback_strength, task.most_loops)


def _as_laid_out(values: Any, map_: Any) -> np.ndarray:
    rows, columns = np.asarray(map_.size)
    return np.asarray(values).reshape(map_.shape)[:rows, :columns]


def labelled_patches(mind: Mind, names: Sequence[str]) -> Illustration:
    figure, panels = panel_grid(len(mind.patches), row_height=3.2)
    for panel, title, labels, map_ in zip(panels, _TITLES, mind.patches, mind.hierarchy.maps, strict=False):
        draw_patches(panel, _as_laid_out(labels, map_), names)
        panel.set_title(title)
    return Illustration("Labelled patches", "Each unit has the colour of the label that it stands for.", figure)


@eqx.filter_jit
def _activities(mind: Mind, tests: Pairs) -> list[Any]:
    def of_pair(pair: Any) -> list[Any]:
        senses = [map_.activity(x) for map_, x in zip(mind.hierarchy.sensory, pair, strict=True)]
        return [*senses, mind.hierarchy.joint.field(mind.hierarchy.sources(pair)[1])]

    return [of_pair(jax.tree.map(lambda x: x[0], tests.corrupted([level, 0.0]))) for level in (0.0, _SHOWN_CORRUPTION)]


def activity_surfaces(mind: Mind, tests: Pairs, names: Sequence[str]) -> Illustration:
    figure = new_figure(4.6)
    for row, (state, activities) in enumerate(zip(("intact", "corrupted"), _activities(mind, tests), strict=True)):
        for column, (title, activity, map_) in enumerate(zip(_TITLES, activities, mind.hierarchy.maps, strict=False)):
            axes: Any = figure.add_subplot(2, 3, 3 * row + column + 1, projection="3d")
            heights = np.maximum(_as_laid_out(activity, map_), 0)
            heights = heights.repeat(1 + (len(heights) == 1), 0).repeat(1 + (heights.shape[1] == 1), 1)  # a line
            axes.plot_surface(*np.indices(heights.shape), heights, cmap="viridis", vmin=0, vmax=1, rasterized=True)
            axes.set(
                title=title + f", {state} picture" * (column != 1), zlim=(0, 1), xticks=[], yticks=[], zticks=[0, 1]
            )
    caption = (
        f"Every unit's activity for a held-out pair of {literal(names[int(tests.labels[0])])}, before any feedback. "
        f"Below, {_SHOWN_CORRUPTION:.0%} of the picture is noise."
    )
    return Illustration("Activity surfaces", caption, figure)


def corruption_curves(lines: Mapping[str, Float[Any, "runs corrupted levels"]]) -> Illustration:
    figure, panels = panel_grid(len(CORRUPTED))
    for which, (panel, title) in enumerate(zip(panels, ("the picture", "the sound", "both"), strict=True)):
        for (label, right), colour in zip(lines.items(), COLOURS, strict=False):
            plot_means(
                panel, LEVELS, right[:, which], color=colour, label=label, linestyle="--" if "alone" in label else "-"
            )
        panel.set(xlabel=f"Corruption of {title}", ylim=(0, 1))
    panels[0].set(ylabel="Share named rightly")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=len(lines))
    return Illustration(
        "Accuracy against corruption", "Held-out pairs, with a share of one vector or both replaced by noise.", figure
    )


def report_figures(task: Multisensory, results: Results, runs: Sequence[int]) -> Sequence[Illustration]:
    return champion_figures(task, results.champion(runs[0]), runs[0])
