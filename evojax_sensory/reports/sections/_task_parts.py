"""What a task adds to its report: its own figures, and facts about its inputs."""

from collections.abc import Sequence
from typing import NamedTuple

from ...errors import InputError, TaskChanged, notify
from ...experiments._diagnosis import explained
from ...experiments.results import Results
from .._figure_files import Drawing, FigureFormat
from .._labels import cell_label
from .._own_drawings import own_drawings
from .._page import Table

_MOST_CELLS_DRAWN = 4


class TaskParts(NamedTuple):
    figures: Sequence[Drawing] = ()
    facts: Sequence[Table] = ()
    warnings: Sequence[str] = ()


def task_section(results: Results, figure_format: FigureFormat) -> TaskParts:
    """As `parts_from_task`, but a fault in the task becomes a warning: the results are sound, and deserve a report."""
    warnings = []
    try:
        parts = parts_from_task(results, figure_format)
    except Exception as error:
        parts = TaskParts()
        cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        left_out = f"The task's own figures are left out. {cause}"
        notify(left_out)
        warnings.append(left_out)
    if results.allowed_changes:
        warnings.append(f"The task's own figures are drawn with changed code: {results.allowed_changes[0]}.")
    return parts._replace(warnings=warnings)


def parts_from_task(results: Results, figure_format: FigureFormat) -> TaskParts:
    """The figures and facts of each cell if there are few, else of the first and the last."""
    figures: list[Drawing] = []
    tables: list[Table] = []
    for cell, runs in _cells_drawn(results).items():
        task = results.task(runs[0])
        label = cell_label(results, cell)
        where = f" ({label})" if label else ""
        for drawing in own_drawings(task, figure_format, results, runs):
            figures.append(drawing._replace(title=drawing.title + where))
        with explained(task):
            facts = list(task.report_facts().items())
        is_repeated = any(table.rows == facts for table in tables)
        if facts and not is_repeated:
            tables.append(Table(f"Inputs{where}", facts))
    return TaskParts(figures, tables)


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
    """The finished runs of each cell whose figures are drawn."""
    runs_by_cell = results.manifest.runs_by_cell(results.finished)
    cells = sorted(runs_by_cell)
    if len(cells) > _MOST_CELLS_DRAWN:
        cells = [cells[0], cells[-1]]
    return {cell: runs_by_cell[cell] for cell in cells}
