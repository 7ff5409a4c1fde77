"""How results look in a notebook."""

import html
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from ._results import Results

_WIDTH, _HEIGHT, _MOST_RUNS, _MOST_POINTS = 420, 90, 32, 200


def as_html(results: "Results") -> str:
    """The learning curves, and the runs; or, for a sweep, each cell's means."""
    runs, swept = results.runs, results.manifest.swept
    heading = f"<b>{html.escape(results.manifest.name)}</b>: {len(results.finished):,} of {len(runs):,} runs finished"
    if swept:
        heading += "; the mean champion of each cell"
        # Champions that stopped at different stages were scored on different tasks.
        alike = [*swept, "stages_left"] if "stages_left" in runs else swept
        runs = runs.drop(columns=["run", "replicate"]).groupby(alike, sort=False, dropna=False).mean().reset_index()
    table = runs.to_html(index=False, max_rows=16, float_format="{:.4g}".format, na_rep="", border=0)
    hint = "<code>.runs</code> and <code>.history</code> hold the numbers; <code>show(results)</code> gives the report."
    return f'<p>{heading}</p>{_curves(results)}<div style="overflow-x:auto">{table}</div><p>{hint}</p>'


def _curves(results: "Results") -> str:
    if "best_fitness" not in results.history or (last := int(results.runs["generations"].max())) < 2:
        return ""
    curves = results.history["best_fitness"][:_MOST_RUNS, : last : -(-last // _MOST_POINTS)].to_numpy().astype(float)
    if not (known := np.isfinite(curves)).any():
        return ""
    low = curves[known].min()
    high = curves[known].max()
    across = np.linspace(0, _WIDTH, curves.shape[1])
    down = _HEIGHT * (high - curves) / (high - low or 1)
    lines = (
        " ".join(map("{:.0f},{:.1f}".format, across[shown], run[shown])) for run, shown in zip(down, known, strict=True)
    )
    labels = {f"{high:.3g}": (_WIDTH + 6, 11), f"{low:.3g}": (_WIDTH + 6, _HEIGHT)}
    labels[f"The best fitness over {last:,} generations"] = 0, _HEIGHT + 16
    return (
        f'<svg width="{_WIDTH + 80}" height="{_HEIGHT + 22}" font-size="12" fill="currentColor">'
        + "".join(f'<polyline points="{line}" fill="none" stroke="#0072B2" opacity="0.4"/>' for line in lines)
        + "".join(f'<text x="{x}" y="{y}">{text}</text>' for text, (x, y) in labels.items())
        + "</svg>"
    )
