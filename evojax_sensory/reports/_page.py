"""One self-contained HTML page, with its figures as files beside it."""

import base64
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from ..experiments import write_atomically
from ..task import Illustration
from ._figure_files import Drawing, FigureFormat, drawn, files_named_in, save_drawing


class Table(NamedTuple):
    title: str
    note: str
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]


class Page(NamedTuple):
    title: str
    summary: str
    warnings: list[str]
    outcomes: list[Table]
    figures: Sequence[Illustration | Drawing]
    details: list[Table]


def write_page(page: Page, folder: Path, figure_format: FigureFormat) -> Path:
    """It takes the place of any earlier page, and of the figures that were saved with that."""
    destination = folder / "report.html"
    drawings = [each if isinstance(each, Drawing) else drawn(each, figure_format) for each in page.figures]
    stale_files = files_named_in(destination)
    figures = []
    for number, drawing in enumerate(drawings, 1):
        files = save_drawing(drawing, number, folder)
        stale_files -= set(files)
        svg = base64.b64encode(drawing.contents["svg"]).decode()
        figures.append({"title": drawing.title, "caption": drawing.caption, "files": files, "svg": svg})
    for name in stale_files:
        (folder / name).unlink(missing_ok=True)
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        trim_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    html = templates.get_template("page.html.jinja").render(page._asdict() | {"figures": figures})
    with write_atomically(destination) as path:
        path.write_text(html, encoding="utf-8")
    return destination
