"""The report of one experiment. This file alone decides which sections it has, and in what order."""

import os
from pathlib import Path

from ..engine import our_programs
from ..experiments.results import Results, load
from ..experiments.store import Folder, refresh_tables
from ..task import Illustration
from . import sections
from ._figure_files import Drawing, FigureFormat
from ._page import Page, write_page
from ._style import house_style


@our_programs()
def report(results: Results | str | os.PathLike[str], *, figure_format: FigureFormat = "svg") -> Path:
    """Rebuild the tables, the figures and report.html from what a result folder holds, finished or not."""
    results = results.as_stored() if isinstance(results, Results) else load(results)
    sections.require_the_same_animals(results)
    refresh_tables(Folder(results.folder))
    with house_style():
        page = _page(results, figure_format)
        return write_page(page, results.folder, figure_format)


def _page(results: Results, figure_format: FigureFormat) -> Page:
    from_task = sections.task_section(results, figure_format)
    general_figures = [
        *sections.front_figures(results),
        *sections.archive_figures(results),
        *sections.sweep_figures(results),
        *sections.stage_figures(results),
        *sections.fitness_figures(results),
        *sections.measure_figures(results),
    ]
    figures: list[Illustration | Drawing]
    # A sweep is run to compare its cells, and a single cell to see its animals.
    if results.manifest.swept:
        figures = [*general_figures, *from_task.figures]
    else:
        figures = [*from_task.figures, *general_figures]

    return Page(
        title=results.manifest.name,
        summary=sections.summary(results),
        warnings=[*sections.run_warnings(results), *sections.yardstick_warnings(results), *from_task.warnings],
        outcomes=[*sections.outcome_tables(results), *sections.yardstick_tables(results), *from_task.facts],
        figures=[*sections.yardstick_figures(results), *figures],
        details=[sections.settings_table(results), sections.provenance_table(results)],
    )
