"""A report's figures as files in its folder."""

import io
import re
from pathlib import Path
from typing import Literal, NamedTuple

from ..experiments.store import write_atomically
from ..task import Illustration
from ._animation import set_in_motion

FigureFormat = Literal["svg", "pdf"]

_LONGEST_NAME = 60
_DOTS_PER_INCH = 200  # of the parts that are pictures
_FILE = r"figures/\d+-[a-z0-9-]*\.(?:svg|pdf)"
_SAVED_AS = re.compile(rf"Saved as ({_FILE})(?: and ({_FILE}))?\.</figcaption>")  # as page.html.jinja writes it


class Drawing(NamedTuple):
    """An `Illustration` that has been drawn, which is when matplotlib finds most faults."""

    title: str
    caption: str
    contents: dict[FigureFormat, bytes]  # always with SVG, which the page shows


def drawn(illustration: Illustration, figure_format: FigureFormat) -> Drawing:
    """Render an illustration as SVG, and also in `figure_format` if that is another."""
    contents: dict[FigureFormat, bytes] = {"svg": set_in_motion(_rendered(illustration, "svg"))}
    if figure_format != "svg":
        contents[figure_format] = _rendered(illustration, figure_format)
    return Drawing(illustration.title, illustration.caption, contents)


def save_drawing(drawing: Drawing, number: int, folder: Path) -> list[str]:
    """Save a drawing in each of its formats. Returns the names of the files, relative to the folder."""
    hyphenated = re.sub("[^a-z0-9]+", "-", drawing.title.lower())
    stem = hyphenated[:_LONGEST_NAME].strip("-")
    names = []
    for suffix, content in drawing.contents.items():
        name = f"figures/{number:02}-{stem}.{suffix}"
        with write_atomically(folder / name) as path:
            path.write_bytes(content)
        names.append(name)
    return names


def files_named_in(page: Path) -> set[str]:
    """The figures that an earlier report saved. Any other files in its folder are the user's."""
    if not page.is_file():
        return set()
    text = page.read_text(encoding="utf-8", errors="replace")
    names: set[str] = set()
    for sentence in _SAVED_AS.finditer(text):
        names.update(name for name in sentence.groups() if name)
    return names


def _rendered(illustration: Illustration, figure_format: FigureFormat) -> bytes:
    buffer = io.BytesIO()
    undated = {"Date": None} if figure_format == "svg" else {"CreationDate": None}
    illustration.figure.savefig(buffer, format=figure_format, dpi=_DOTS_PER_INCH, metadata=undated)
    return buffer.getvalue()
