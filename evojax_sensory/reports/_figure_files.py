"""A report's figures as files in its folder."""

import io
import re
from pathlib import Path
from typing import Literal, NamedTuple

from ..experiments import write_atomically
from ..task import Illustration
from ._animation import set_in_motion

FigureFormat = Literal["svg", "pdf"]

_FILE = r"figures/\d+-[a-z0-9-]*\.(?:svg|pdf)"
_SAVED_AS = re.compile(rf"Saved as ({_FILE})(?: and ({_FILE}))?\.</figcaption>")  # as page.html.jinja writes it


class Drawing(NamedTuple):
    """An `Illustration` that has been drawn, which is when matplotlib finds most faults."""

    title: str
    caption: str
    contents: dict[FigureFormat, bytes]  # always with SVG, which the page shows


def drawn(illustration: Illustration, figure_format: FigureFormat) -> Drawing:
    contents: dict[FigureFormat, bytes] = {"svg": set_in_motion(_rendered(illustration, "svg"))}
    if figure_format != "svg":
        contents[figure_format] = _rendered(illustration, figure_format)
    return Drawing(illustration.title, illustration.caption, contents)


def save_drawing(drawing: Drawing, number: int, folder: Path) -> list[str]:
    """Gives the names of its files, from the folder."""
    words = re.sub("[^a-z0-9]+", "-", drawing.title.lower())[:60].strip("-")
    files = {f"figures/{number:02}-{words}.{suffix}": content for suffix, content in drawing.contents.items()}
    for name, content in files.items():
        with write_atomically(folder / name) as path:
            path.write_bytes(content)
    return list(files)


def files_named_in(page: Path) -> set[str]:
    """Those that an earlier report saved. Any others in its folder are the user's."""
    text = page.read_text(encoding="utf-8", errors="replace") if page.is_file() else ""
    return {name for names in _SAVED_AS.findall(text) for name in names if name}


def _rendered(illustration: Illustration, figure_format: FigureFormat) -> bytes:
    buffer = io.BytesIO()
    undated = {"Date": None} if figure_format == "svg" else {"CreationDate": None}
    illustration.figure.savefig(buffer, format=figure_format, dpi=200, metadata=undated)
    return buffer.getvalue()
