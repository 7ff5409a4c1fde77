"""What a task or a study adds to its report. A fault in its code is an `InputError` that says where it is."""

import inspect
from collections.abc import Iterable
from typing import Any

from matplotlib.figure import Figure

from ..errors import InputError, TaskChanged
from ..experiments import Results, explained
from ..task import Illustration
from ._figure_files import Drawing, FigureFormat, drawn
from ._labels import value_labels
from ._page import Table

_MOST_CELLS_DRAWN = 4


def parts_from_task(results: Results, figure_format: FigureFormat) -> tuple[list[Drawing], list[Table]]:
    """The figures and facts of each cell if there are few, else of the first and the last."""
    by_cell = _cells_drawn(results)
    drawings: list[Drawing] = []
    tables: list[Table] = []
    for cell in by_cell:
        task = results.task(by_cell[cell][0])
        swept = ", ".join(f"{name} = {value_labels([x])[0]}" for name, x in results.manifest.cells[cell].items())
        where = f" ({swept})" if swept else ""
        for drawing in own_drawings(task, figure_format, results, by_cell[cell]):
            drawings.append(drawing._replace(title=drawing.title + where))
        with explained(task):
            facts = list(task.report_facts().items())
        if facts and not any(table.rows == facts for table in tables):
            tables.append(Table(f"Inputs{where}", "", [], facts))
    return drawings, tables


def require_the_same_animals(results: Results) -> None:
    """A report is not replaced by one that shows other animals than those that evolved."""
    for runs in _cells_drawn(results).values():
        try:
            results.task(runs[0])
        except TaskChanged:
            raise
        except Exception:  # without its task, a report only lacks the task's own figures, and says why
            return


def _cells_drawn(results: Results) -> dict[int, list[int]]:
    by_cell = results.manifest.runs_by_cell(results.finished)
    cells = sorted(by_cell) if len(by_cell) <= _MOST_CELLS_DRAWN else [min(by_cell), max(by_cell)]
    return {cell: by_cell[cell] for cell in cells}


def own_drawings(owner: Any, figure_format: FigureFormat, *arguments: Any) -> list[Drawing]:
    """What a task's or a study's `report_figures` gives for these arguments, drawn."""
    with explained(owner):
        given = owner.report_figures(*arguments)
        illustrations = list(given) if isinstance(given, Iterable) else [given]
    code = inspect.unwrap(type(owner).report_figures).__code__
    place = f"{type(owner).__name__}, in report_figures ({code.co_filename}, line {code.co_firstlineno})"
    if not all(isinstance(each, Illustration) and isinstance(each.figure, Figure) for each in illustrations):
        raise InputError(f"{place}:\nIt must return a list of Illustration(title, caption, figure).")
    drawings = []
    for illustration in illustrations:
        try:
            drawings.append(drawn(illustration, figure_format))
        except Exception as error:
            cause = f"{type(error).__name__}: {' '.join(str(error).split())[:200]}"
            raise InputError(f"{place}:\nThe figure {illustration.title!r} cannot be drawn. {cause}") from error
    return drawings
