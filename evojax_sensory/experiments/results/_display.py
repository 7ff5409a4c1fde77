"""How results look in a notebook."""

import html
import math

import numpy as np
import pandas as pd
from jaxtyping import Float

from ..store import Manifest
from ._tables import Tables

_MOST_ROWS = 16
_MOST_RUNS = 32
_MOST_POINTS = 200
_WIDTH = 420  # of the curves, in pixels
_HEIGHT = 90
_HINT = "<code>.runs</code> and <code>.history</code> hold the numbers; <code>show(results)</code> gives the report."


def as_html(manifest: Manifest, tables: Tables) -> str:
    """The learning curves, and the runs; or, for a sweep, each cell's means."""
    runs = tables.runs()
    finished = tables.runs_in_state("finished")
    heading = f"<b>{html.escape(manifest.name)}</b>: {len(finished):,} of {len(runs):,} runs finished"
    if manifest.swept:
        heading += "; the mean champion of each cell"
        runs = _means_of_cells(runs, manifest.swept)
    table = runs.to_html(index=False, max_rows=_MOST_ROWS, float_format="{:.4g}".format, na_rep="", border=0)
    return f'<p>{heading}</p>{_learning_curves(tables)}<div style="overflow-x:auto">{table}</div><p>{_HINT}</p>'


def _means_of_cells(runs: pd.DataFrame, swept: list[str]) -> pd.DataFrame:
    # Champions that stopped at different stages were scored on different tasks.
    alike = [*swept, "stages_left"] if "stages_left" in runs else swept
    cells = runs.drop(columns=["run", "replicate"]).groupby(alike, sort=False, dropna=False)
    return cells.mean().reset_index()


def _learning_curves(tables: Tables) -> str:
    """An SVG of the first runs' best fitness, written directly because matplotlib is slow to import."""
    history = tables.history()
    generations = int(tables.runs()["generations"].max())
    if "best_fitness" not in history or generations < 2:
        return ""
    step = math.ceil(generations / _MOST_POINTS)
    curves = history["best_fitness"][:_MOST_RUNS, :generations:step].to_numpy().astype(float)
    finite = curves[np.isfinite(curves)]
    if finite.size == 0:
        return ""

    low = finite.min()
    high = finite.max()
    span = high - low if high > low else 1
    lines = [_polyline(_HEIGHT * (high - curve) / span) for curve in curves]
    labels = [
        _text(f"{high:.3g}", x=_WIDTH + 6, y=11),
        _text(f"{low:.3g}", x=_WIDTH + 6, y=_HEIGHT),
        _text(f"The best fitness over {generations:,} generations", x=0, y=_HEIGHT + 16),
    ]
    content = "".join(lines + labels)
    return f'<svg width="{_WIDTH + 80}" height="{_HEIGHT + 22}" font-size="12" fill="currentColor">{content}</svg>'


def _polyline(pixels_down: Float[np.ndarray, " points"]) -> str:
    pixels_across = np.linspace(0, _WIDTH, len(pixels_down))
    points = [f"{x:.0f},{y:.1f}" for x, y in zip(pixels_across, pixels_down, strict=True) if np.isfinite(y)]
    return f'<polyline points="{" ".join(points)}" fill="none" stroke="#0072B2" opacity="0.4"/>'


def _text(text: str, x: int, y: int) -> str:
    return f'<text x="{x}" y="{y}">{text}</text>'
