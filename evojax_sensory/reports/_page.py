"""One self-contained HTML page, with its figures as files beside it."""

import base64
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import jinja2

from ..experiments.store import write_atomically
from ..task import Illustration
from ._figure_files import Drawing, FigureFormat, drawn, files_named_in, save_drawing


class Table(NamedTuple):
    """A table under a heading. Its note, if any, stands between them."""

    title: str
    rows: Sequence[Sequence[object]]
    header: Sequence[str] = ()
    note: str = ""


class Page(NamedTuple):
    """What a page shows, from top to bottom."""

    title: str
    summary: str
    warnings: Sequence[str] = ()
    outcomes: Sequence[Table] = ()
    figures: Sequence[Illustration | Drawing] = ()
    details: Sequence[Table] = ()


class _SavedFigure(NamedTuple):
    """A figure as the template takes it."""

    title: str
    caption: str
    files: list[str]
    svg: str  # in base 64


def write_page(page: Page, folder: Path, figure_format: FigureFormat) -> Path:
    """Write report.html and its figures, in place of any earlier page and of the figures that were saved with it."""
    destination = folder / "report.html"
    # All are drawn before any is saved, so that a faulty figure leaves the earlier page whole.
    drawings = [figure if isinstance(figure, Drawing) else drawn(figure, figure_format) for figure in page.figures]
    figures = [_saved(drawing, number, folder) for number, drawing in enumerate(drawings, start=1)]

    stale_files = files_named_in(destination)
    for figure in figures:
        stale_files.difference_update(figure.files)
    for name in stale_files:
        (folder / name).unlink(missing_ok=True)

    html = _template().render(page._asdict(), figures=figures)
    with write_atomically(destination) as path:
        path.write_text(html, encoding="utf-8")
    return destination


def _saved(drawing: Drawing, number: int, folder: Path) -> _SavedFigure:
    files = save_drawing(drawing, number, folder)
    svg = base64.b64encode(drawing.contents["svg"]).decode()
    return _SavedFigure(drawing.title, drawing.caption, files, svg)


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        trim_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    return environment.get_template("page.html.jinja")
