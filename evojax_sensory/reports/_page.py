"""One self-contained HTML page, and its figures as files beside it."""

import base64
import io
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

import jinja2

from ..experiments import write_atomically
from ..task import Illustration
from ._animation import set_in_motion

FigureFormat = Literal["svg", "pdf"]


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
    figures: list[Illustration]
    details: list[Table]


def write_page(page: Page, folder: Path, figure_format: FigureFormat) -> Path:
    figures = []
    for number, illustration in enumerate(page.figures, 1):
        svg = set_in_motion(_rendered(illustration, "svg"))
        words = re.sub("[^a-z0-9]+", "-", illustration.title.lower())[:60].strip("-")
        name = f"figures/{number:02}-{words}.{figure_format}"
        with write_atomically(folder / name) as path:
            path.write_bytes(svg if figure_format == "svg" else _rendered(illustration, figure_format))
        figures.append({**illustration._asdict(), "file": name, "svg": base64.b64encode(svg).decode()})
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        trim_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    html = templates.get_template("page.html.jinja").render(page._asdict() | {"figures": figures})
    with write_atomically(folder / "report.html") as path:
        path.write_text(html, encoding="utf-8")
    return folder / "report.html"


def _rendered(illustration: Illustration, figure_format: FigureFormat) -> bytes:
    buffer = io.BytesIO()
    undated = {"Date": None} if figure_format == "svg" else {"CreationDate": None}
    illustration.figure.savefig(buffer, format=figure_format, dpi=200, metadata=undated)
    return buffer.getvalue()
