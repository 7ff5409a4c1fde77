"""The figures in the report of a run. Each takes groups of runs by their titles, so that a study can compare them."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize

from evojax_sensory import Illustration, Results
from evojax_sensory.reports import COLOURS, new_figure, ordered_colours, plot_histories
from evojax_sensory.senses import pigment

from ._eye import Viewer
from ._males import BANDS, ornament
from ._task import SensoryDrive

_EYES_SHOWN = 16
_MOSAICS_SHOWN = 5
_MALES_SHOWN = 32
_SNAPSHOTS_SHOWN = 12
_HUES = [(0, "#4b0082"), (0.33, "#1f4fd8"), (0.52, "#20b7c9"), (0.67, "#2ca02c"), (0.82, "#e6b800"), (1, "#d62728")]
_BY_PEAK = ScalarMappable(Normalize(350, 620), LinearSegmentedColormap.from_list("spectrum", _HUES))


class Group(NamedTuple):
    """Some finished runs that share their settings."""

    results: Results
    runs: Sequence[int]

    @property
    def task(self) -> SensoryDrive:
        task: SensoryDrive = self.results.task(self.runs[0])
        return task


def report_figures(task: SensoryDrive, results: Results, runs: Sequence[int]) -> Sequence[Illustration]:
    groups = {"": Group(results, runs)}
    figures = [sensitivities(groups), mosaics(groups)]
    if task.males:
        figures.append(male_colours(groups))
    return figures


@eqx.filter_jit
def cone_counts(viewers: Viewer) -> Float[Array, "viewers pixels classes"]:
    """`Viewer.counts` for a stack of viewers."""
    counts: Array = jax.vmap(lambda viewer: viewer.counts)(viewers)
    return counts


def sensitivities(groups: Mapping[str, Group]) -> Illustration:
    figure = new_figure(4.2)
    panels = figure.subplots(2, len(groups), sharex=True, sharey="row", squeeze=False)
    for (above, below), (title, group) in zip(panels.T, groups.items(), strict=True):
        _draw_cones(above, group)
        _draw_surfaces(below, group.task)
        above.set(title=title)
        above.label_outer()
        below.label_outer()
    light = panels[0, -1].collections[0]
    surfaces = panels[1, -1].lines
    figure.legend(handles=[light, *surfaces], loc="outside upper center", ncols=5)
    caption = (
        f"Above, the cone classes of up to {_EYES_SHOWN} champions, over the photons at their depth. Below, the median "
        "and the middle half of what there is to see."
    )
    return Illustration("Sensitivities over the habitat's spectra", caption, figure)


def _draw_cones(panel: Axes, group: Group) -> None:
    task = group.task
    nm = task.wavelengths
    light = np.asarray(task.medium.light_at_depth(task.illuminant_spectra, nm)).mean(0)
    panel.fill_between(nm, light / light.max(), color="0.9", linewidth=0, label="Light")

    viewers = group.results.champions(group.runs[:_EYES_SHOWN]).stacked
    shares = np.asarray(cone_counts(viewers)).mean(1) / task.cones
    curves = np.asarray(pigment(viewers.peaks, nm, task.chromophore)) * (shares / shares.max())[..., None]
    has_cones = shares > 0
    for curve, peak in zip(curves[has_cones], viewers.peaks[has_cones], strict=True):
        panel.plot(nm, curve, color=_BY_PEAK.to_rgba(peak), linewidth=0.8, alpha=0.7)
    panel.set(ylabel="Sensitivity × share", ylim=(0, 1.05))


def _draw_surfaces(panel: Axes, task: SensoryDrive) -> None:
    nm = task.wavelengths
    surfaces = [
        ("Background", task.background_spectra, COLOURS[2]),
        ("Mate", task.mate_spectra, COLOURS[0]),
        ("Food", task.food_spectra, COLOURS[1]),
    ]
    if task.has_rivals:
        surfaces.append(("Rival", task.rival_spectra, COLOURS[3]))
    for label, spectra, colour in surfaces:
        low, median, high = np.quantile(spectra, [0.25, 0.5, 0.75], axis=0)
        panel.fill_between(nm, low, high, color=colour, alpha=0.2, linewidth=0)
        panel.plot(nm, median, color=colour, label=label)
    panel.set(xlabel="Wavelength (nm)", ylabel="Reflectance", xlim=nm[[0, -1]])


def mosaics(groups: Mapping[str, Group]) -> Illustration:
    fewest_runs = min(len(group.runs) for group in groups.values())
    figure = new_figure(0.5 + 1.4 * len(groups))
    panels = figure.subplots(len(groups), min(_MOSAICS_SHOWN, fewest_runs), squeeze=False)
    for row, (title, group) in zip(panels, groups.items(), strict=True):
        for panel, run in zip(row, group.runs, strict=False):
            viewer: Viewer = group.results.champion(run)
            peak_of_each_cone = np.asarray(viewer.peaks)[np.asarray(viewer.cone_classes)]
            _draw_mosaic(panel, np.sort(peak_of_each_cone))
            panel.set(title=f"Run {run}")
        row[0].set_ylabel(title)
    figure.colorbar(_BY_PEAK, ax=panels, label="Peak (nm)", aspect=8 * len(groups))
    caption = (
        "Champions' retinas. Each square is the patch of cones that sees one pixel; order within it has no effect."
    )
    return Illustration("The cone mosaic", caption, figure)


def _draw_mosaic(panel: Axes, peaks: Float[np.ndarray, "pixels cones"]) -> None:
    """A square of pixels, each of which holds a square of cones."""
    pixels, cones = peaks.shape
    side = math.isqrt(pixels)
    cones_across = math.ceil(math.sqrt(cones))
    pixel, cone = np.indices(peaks.shape).reshape(2, -1)
    pixel_row, pixel_column = np.divmod(pixel, side)
    cone_row, cone_column = np.divmod(cone, cones_across)
    x = pixel_column + (cone_column + 1) / (cones_across + 1)
    y = pixel_row + (cone_row + 1) / (cones_across + 1)

    diameter = 55 / (side * (cones_across + 1))  # in points
    panel.scatter(x, y, diameter**2, _BY_PEAK.to_rgba(peaks.ravel()), linewidth=0, rasterized=side > 8)
    panel.set(xlim=(0, side), ylim=(side, 0), xticks=range(side + 1), yticks=range(side + 1), aspect="equal")
    panel.tick_params(length=0, labelbottom=False, labelleft=False)
    panel.grid(color="0.7")
    panel.spines[:].set_visible(True)


def male_colours(groups: Mapping[str, Group]) -> Illustration:
    figure = new_figure(4.4)
    panels = figure.subplots(2, len(groups), sharey="row", squeeze=False)
    for (above, below), (title, group) in zip(panels.T, groups.items(), strict=True):
        shown = group._replace(runs=group.runs[:_MALES_SHOWN])
        _draw_males(above, shown)
        above.set(title=title, xlabel="Wavelength (nm)")

        likeness = shown.results.history["male.mean_food_likeness"][list(shown.runs)]
        plot_histories(below, shown.results, "male.mean_food_likeness", shown.runs, color="0.7")
        below.plot(likeness.mean("run"), color=COLOURS[0])
        below.set(xlabel="Generation", ylim=(-1, 1))
    panels[0, 0].set_ylabel("Males' reflectance")
    panels[1, 0].set_ylabel("Likeness to food")
    figure.legend(*panels[0, -1].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    caption = (
        "Above, the median over runs of the mean male, from the founders (dark) to the last generation (light). Below, "
        "the correlation between his contrast with the background and the food's, in each run and on average."
    )
    return Illustration("Male colour over generations", caption, figure)


def _draw_males(panel: Axes, group: Group) -> None:
    task = group.task
    nm = task.wavelengths
    generations = _generations_shown(group)
    for generation, colour in zip(generations, ordered_colours(len(generations)), strict=True):
        genes = jnp.asarray(_mean_males(group, generation))
        reflectances = np.asarray(jax.vmap(lambda male: ornament(task.spectra, male))(genes))
        panel.plot(nm, np.median(reflectances, axis=0), color=colour, linewidth=1.2)
    panel.plot(nm, task.food_spectra.mean(0), "k", linestyle="--", linewidth=0.9, label="Food")
    panel.plot(nm, task.background_spectra.mean(0), "k", linestyle=":", linewidth=0.9, label="Background")


def _generations_shown(group: Group) -> list[int]:
    """The last generation and any snapshots, thinned out from the last backwards if there are many."""
    last = int(group.results.runs["generations"][group.runs[0]])
    snapshot_every = group.results.manifest.schedule["snapshot_every"]
    earlier = range(0, last, snapshot_every) if snapshot_every else [0]
    generations = sorted({*earlier, last}, reverse=True)
    stride = 1 + len(generations) // _SNAPSHOTS_SHOWN
    return sorted(generations[::stride])


def _mean_males(group: Group, generation: int) -> Float[np.ndarray, "runs bands"]:
    """The mean genes in each run. The founders' are zero, so they need no snapshot."""
    if generation == 0:
        return np.zeros((1, BANDS), np.float32)
    populations = [group.results.population_genes(run, generation, role="male") for run in group.runs]
    return np.array([genes["colour"].mean(0) for genes in populations])
