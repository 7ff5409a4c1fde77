"""The report of one experiment: what was run, what came out, and the figures."""

import collections
import os
from pathlib import Path

import numpy as np

from ..engine import FRESH_ROUNDS
from ..errors import InputError, listed, notify
from ..experiments import Folder, Results, load, refresh_tables
from ..task import Illustration
from ._archives import archive_figures
from ._curves import learning_curves
from ._details import details
from ._figure_files import Drawing, FigureFormat
from ._fronts import front_figures
from ._labels import value_labels
from ._outcomes import outcome_names, sweep_figures
from ._own_parts import parts_from_task, require_the_same_animals
from ._page import Page, Table, write_page
from ._records import nonfinite_records
from ._stages import stage_figures
from ._statistics import format_estimate, mean_estimate
from ._style import house_style
from ._yardstick import yardstick_parts, yardstick_warnings

_MOST_CELLS_LISTED = 100


def report(results: Results | str | os.PathLike[str], *, figure_format: FigureFormat = "svg") -> Path:
    """Rebuild the tables, the figures and report.html from what a result folder holds, finished or not."""
    results = results if isinstance(results, Results) else load(results)
    require_the_same_animals(results)
    refresh_tables(Folder(results.folder))
    manifest, warnings = results.manifest, _warnings(results)
    with house_style():
        try:
            own_figures, facts = parts_from_task(results, figure_format)
        except Exception as error:  # the results themselves are sound, and deserve their report
            cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
            warnings.append(f"The task's own figures are left out. {cause}")
            notify(warnings[-1])
            own_figures, facts = [], []
        if results.allowed_changes:
            warnings.append(f"The task's own figures are drawn with changed code: {results.allowed_changes[0]}.")
        drawings = front_figures, archive_figures, sweep_figures, stage_figures, learning_curves
        usual = [figure for draw in drawings for figure in draw(results)]
        figures: list[Illustration | Drawing] = [*usual, *own_figures] if manifest.swept else [*own_figures, *usual]
        against_ideal, of_efficiency = yardstick_parts(results)
        outcomes = [_outcomes(results), *against_ideal] if results.finished else []
        page = Page(
            manifest.name, _summary(results), warnings, outcomes + facts, [*of_efficiency, *figures], details(results)
        )
        return write_page(page, results.folder, figure_format)


def _summary(results: Results) -> str:
    manifest, schedule = results.manifest, results.manifest.schedule
    cells = f" of each of {len(manifest.cells):,} cells" if manifest.swept else ""
    size = "" if "population" in manifest.swept else f" of {schedule['population']:,} individuals"
    limit = "at most " * schedule["stop_at_criterion"]
    return (
        f"{manifest.provenance['task_summary']} {schedule['replicates']:,} independent runs{cells}, each a "
        f"population{size} evolved for {limit}{manifest.generations:,} generations."
    ).strip()


def _warnings(results: Results) -> list[str]:
    history, states, found = results.history, collections.Counter(results.states), []
    if waiting := states["missing"] + states["unfinished"]:
        found.append(
            f"{waiting:,} of {states.total():,} runs are not finished. Outcomes are of the finished ones only."
        )
    if results.failed:
        found.append(
            f"{len(results.failed):,} of {states.total():,} runs failed, in a generation without any finite fitness, "
            f"and are left out of the outcomes: {listed([str(run) for run in results.failed])}."
        )
    if (short := results.stage_warning()) is not None:
        found.append(f"{short} Means over champions are by stage in the outcome, and elsewhere of the furthest stage.")
    if patchy := _patchy_measures(results):
        found.append(f"Some champions have no finite {listed(patchy)}, and are left out of the means of that.")
    counted = nonfinite_records(results)
    blocks = (history[name][start : start + 1024] for name in counted for start in range(0, states.total(), 1024))
    if lives := int(sum(np.nansum(block.to_numpy(), dtype=float) for block in blocks)):
        found.append(f"{lives:,} lifetimes had a NaN or infinite fitness. They won no contest and are in no mean.")
    return found + yardstick_warnings(results)


def _patchy_measures(results: Results) -> list[str]:
    """Those that are finite for some of a cell's champions and not for others."""
    runs = results.runs.loc[results.finished]
    is_finite = runs[outcome_names(results)].abs().lt(np.inf).groupby(runs["run"] % len(results.manifest.cells))
    is_patchy = (is_finite.any() & ~is_finite.all()).any()
    return list(is_patchy.index[is_patchy])


def _outcomes(results: Results) -> Table:
    """Runs that ended in different stages were scored on different tasks, and so are never averaged together."""
    runs = results.runs.loc[results.finished]
    stages = ["stages_left"] if "stages_left" in runs and runs["stages_left"].nunique() > 1 else []
    swept = [*results.manifest.swept, *stages]
    names = outcome_names(results)
    note = (
        f"Each run's champion, on {FRESH_ROUNDS} generations' worth of fresh trials that played no part in choosing "
        "it. Means over runs, with 95 % Student intervals; runs.csv has every run."
    )
    if not swept:
        rows = [
            [name, format_estimate(mean_estimate(runs[name])), *(f"{x:.4g}" for x in runs[name].quantile([0, 0.5, 1]))]
            for name in names
        ]
        reached = results.generations_to_criterion().dropna()
        if len(reached) and "stages_left" not in runs:
            note += f" {len(reached)} runs met the criterion, at a median generation of {reached.median():.0f}."
        return Table("Outcome", note, ["", "mean", "lowest run", "median", "highest run"], rows)
    cells = runs.groupby([runs["run"] % len(results.manifest.cells), *stages])
    shown = [cell for _, (_, cell) in zip(range(_MOST_CELLS_LISTED), cells, strict=False)]
    labels = zip(*(value_labels([cell[name].iloc[0] for cell in shown], longest=200) for name in swept), strict=True)
    rows = [
        [*label, str(len(cell)), *(format_estimate(mean_estimate(cell[name])) for name in names[:3])]
        for label, cell in zip(labels, shown, strict=True)
    ]
    note += f" These are the first {len(shown)} of {cells.ngroups:,} rows." * (len(shown) < cells.ngroups)
    return Table("Outcome", note, [*swept, "runs", *names[:3]], rows)
