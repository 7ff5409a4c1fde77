import functools
from collections.abc import Mapping, Sequence
from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize

from evojax_sensory import Illustration, Results, senses
from evojax_sensory.reports import COLOURS, new_figure, ordered_colours, plot_histories

from ._males import BANDS, ornament
from ._task import SensoryDrive

Groups = Mapping[str, tuple[Results, Sequence[int]]]
"""By title, some runs that share their settings."""

_RUNS_SHOWN, _MOSAICS_SHOWN = 16, 5
_HUES = [(0, "#4b0082"), (0.33, "#1f4fd8"), (0.52, "#20b7c9"), (0.67, "#2ca02c"), (0.82, "#e6b800"), (1, "#d62728")]
_BY_PEAK = ScalarMappable(Normalize(350, 620), LinearSegmentedColormap.from_list("spectrum", _HUES))
_SURFACES = {"background": COLOURS[2], "mate": COLOURS[0], "food": COLOURS[1], "rival": COLOURS[3]}


@eqx.filter_jit
def cone_counts(viewers: Any) -> Any:
    return jax.vmap(lambda viewer: viewer.counts)(viewers)


def sensitivities(groups: Groups) -> Illustration:
    figure = new_figure(4.2)
    panels = figure.subplots(2, len(groups), sharex=True, sharey="row", squeeze=False)
    for (above, below), (title, (results, runs)) in zip(panels.T, groups.items(), strict=True):
        task = results.task(runs[0])
        nm, viewers = task.wavelengths, results.champions(runs[:_RUNS_SHOWN]).stacked
        shares = np.asarray(cone_counts(viewers)).mean(1) / task.cones
        light = np.asarray(task.medium.light_at_depth(task.illuminant_spectra, nm)).mean(0)
        above.fill_between(nm, light / light.max(), color="0.9", linewidth=0, label="Light")
        curves = np.asarray(senses.pigment(viewers.peaks, nm, task.chromophore)) * (shares / shares.max())[..., None]
        for curve, peak in zip(curves[shares > 0], viewers.peaks[shares > 0], strict=True):
            above.plot(nm, curve, color=_BY_PEAK.to_rgba(peak), linewidth=0.8, alpha=0.7)
        for kind in list(_SURFACES)[: 3 + task.has_rivals]:
            low, middle, high = np.quantile(getattr(task, f"{kind}_spectra"), [0.25, 0.5, 0.75], axis=0)
            below.fill_between(nm, low, high, color=_SURFACES[kind], alpha=0.2, linewidth=0)
            below.plot(nm, middle, color=_SURFACES[kind], label=kind.capitalize())
        above.set(title=title, ylabel="Sensitivity × share", ylim=(0, 1.05))
        below.set(xlabel="Wavelength (nm)", ylabel="Reflectance", xlim=nm[[0, -1]])
        above.label_outer(), below.label_outer()
    figure.legend(handles=[above.collections[0], *below.lines], loc="outside upper center", ncols=5)
    caption = (
        f"Above, the cone classes of up to {_RUNS_SHOWN} champions, over the photons at their depth. Below, the median "
        "and the middle half of what there is to see."
    )
    return Illustration("Sensitivities over the habitat's spectra", caption, figure)


def mosaics(groups: Groups) -> Illustration:
    shown = min(_MOSAICS_SHOWN, *(len(runs) for _, runs in groups.values()))
    figure = new_figure(0.5 + 1.4 * len(groups))
    panels = figure.subplots(len(groups), shown, squeeze=False)
    for row, (title, (results, runs)) in zip(panels, groups.items(), strict=True):
        for panel, run in zip(row, runs, strict=False):
            viewer = results.champion(run)
            _draw_mosaic(panel, np.sort(np.asarray(viewer.peaks)[np.asarray(viewer.cone_classes)]))
            panel.set(title=f"Run {run}")
        row[0].set_ylabel(title)
    figure.colorbar(_BY_PEAK, ax=panels, label="Peak (nm)", aspect=8 * len(groups))
    caption = (
        "Champions' retinas. Each square is the patch of cones that sees one pixel; order within it has no effect."
    )
    return Illustration("The cone mosaic", caption, figure)


def _draw_mosaic(panel: Axes, peaks: Any) -> None:
    side, across = round(len(peaks) ** 0.5), int(np.ceil(peaks.shape[1] ** 0.5))
    pixel, cone = np.indices(peaks.shape).reshape(2, -1)
    x, y = (
        big + (small + 1) / (across + 1)
        for big, small in zip(np.divmod(pixel, side)[::-1], np.divmod(cone, across)[::-1], strict=True)
    )
    panel.scatter(
        x, y, (55 / (side * (across + 1))) ** 2, _BY_PEAK.to_rgba(peaks.ravel()), linewidth=0, rasterized=side > 8
    )
    panel.set(xlim=(0, side), ylim=(side, 0), xticks=range(side + 1), yticks=range(side + 1), aspect="equal")
    panel.tick_params(length=0, labelbottom=False, labelleft=False)
    panel.grid(color="0.7")
    panel.spines[:].set_visible(True)


def male_colours(groups: Groups) -> Illustration:
    figure = new_figure(4.4)
    panels = figure.subplots(2, len(groups), sharey="row", squeeze=False)
    for (above, below), (title, (results, runs)) in zip(panels.T, groups.items(), strict=True):
        task = results.task(runs[0])
        runs, last = runs[: 2 * _RUNS_SHOWN], int(results.runs["generations"][runs[0]])
        generations = sorted({*range(0, last, results.manifest.schedule["snapshot_every"] or last + 1), last})
        generations = generations[:: -1 - len(generations) // 12][::-1]
        for generation, colour in zip(generations, ordered_colours(len(generations)), strict=True):
            genes = (
                np.zeros((1, BANDS), np.float32)
                if generation == 0
                else [results.population_genes(run, generation, role="male")["colour"].mean(0) for run in runs]
            )
            spectra = np.asarray(jax.vmap(functools.partial(ornament, task))(jnp.asarray(genes)))
            above.plot(task.wavelengths, np.median(spectra, axis=0), color=colour, linewidth=1.2)
        for kind, style in (("food", "--"), ("background", ":")):
            above.plot(
                task.wavelengths,
                getattr(task, f"{kind}_spectra").mean(0),
                "k",
                linestyle=style,
                linewidth=0.9,
                label=kind.capitalize(),
            )
        above.set(title=title, xlabel="Wavelength (nm)")
        plot_histories(below, results, "male.mean_food_likeness", runs, color="0.7")
        below.plot(results.history["male.mean_food_likeness"][list(runs)].mean("run"), color=COLOURS[0])
        below.set(xlabel="Generation", ylim=(-1, 1))
    panels[0, 0].set_ylabel("Males' reflectance"), panels[1, 0].set_ylabel("Likeness to food")
    figure.legend(*above.get_legend_handles_labels(), loc="outside upper center", ncols=2)
    caption = (
        "Above, the median over runs of the mean male, from the founders (dark) to the last generation (light). Below, "
        "the correlation between his contrast with the background and the food's, in each run and on average."
    )
    return Illustration("Male colour over generations", caption, figure)


def report_figures(task: SensoryDrive, results: Results, runs: Sequence[int]) -> Sequence[Illustration]:
    groups = {"": (results, runs)}
    return [sensitivities(groups), mosaics(groups), *([male_colours(groups)] if task.males else [])]
