"""A report inside a notebook."""

import html
from pathlib import Path

from ..experiments.results import Results
from ._report import report


class Shown:
    """A page, which a notebook displays in a frame of its own."""

    def __init__(self, page: Path, height: int) -> None:
        self._page = page.read_text(encoding="utf-8")
        self._height = height

    def _repr_html_(self) -> str:
        style = f"width:100%;height:{self._height}px;border:0"
        return f'<iframe sandbox srcdoc="{html.escape(self._page)}" style="{style}"></iframe>'


def show(results: Results, height: int = 700) -> Shown:
    """Write the report, and give what a notebook displays as it."""
    return Shown(report(results), height)
