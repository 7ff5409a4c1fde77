"""Leaving failed runs out of an analysis, while the others keep their places, and so their pairs."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import jax
import numpy as np
from numpy.typing import NDArray

from ..experiments import Results

Found = TypeVar("Found")


def finished_among(results: Results, runs: Iterable[int]) -> list[int]:
    """Those of these runs that have a champion."""
    finished = set(results.finished)
    return [int(run) for run in runs if run in finished]


def for_finished(results: Results, runs: Iterable[int], analysis: Callable[[list[int]], Found]) -> Found:
    """`analysis` of the finished runs among these gives arrays with a row for each. The others get rows of NaN."""
    asked = list(runs)
    finished = finished_among(results, asked)

    def with_gaps(rows: Any) -> NDArray[np.float64]:
        table = np.full((len(asked), *np.shape(rows)[1:]), np.nan)
        table[np.isin(asked, finished)] = rows
        return table

    found: Found = jax.tree.map(with_gaps, analysis(finished))
    return found
