"""Leaving failed runs out of an analysis, while the others keep their places, and so their pairs."""

from collections.abc import Callable, Iterable
from typing import TypeVar

import jax
import numpy as np
from jaxtyping import Float
from numpy.typing import ArrayLike

from ..experiments.results import Results, RunNumber

Found = TypeVar("Found")


def finished_among(results: Results, runs: Iterable[RunNumber]) -> list[int]:
    """Those of these runs that have a champion."""
    finished = set(results.finished)
    return [int(run) for run in runs if run in finished]


def for_finished(results: Results, runs: Iterable[RunNumber], analysis: Callable[[list[int]], Found]) -> Found:
    """Apply `analysis` to the finished runs among these, and give each of the others a row of NaN.

    `analysis` returns an array, or any pytree of arrays, with a row for each run that it is given.
    """
    asked = [int(run) for run in runs]
    finished = finished_among(results, asked)
    is_finished = np.isin(asked, finished)

    def with_gaps(rows: ArrayLike) -> Float[np.ndarray, "runs ..."]:
        row_shape = np.shape(rows)[1:]
        table = np.full((len(asked), *row_shape), np.nan)
        table[is_finished] = rows
        return table

    found: Found = jax.tree.map(with_gaps, analysis(finished))
    return found
