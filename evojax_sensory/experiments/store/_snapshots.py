"""A shard's populations as they were in an earlier generation."""

import contextlib
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...evolution import Genes
from ._arrays import DamagedFile, read_arrays, read_needed_arrays, write_arrays
from ._genes import gene_arrays, packed_genes


def write_snapshot(path: Path, runs: NDArray[np.int64], genes: Mapping[str, Genes]) -> None:
    """`genes` has, for each role, a row for each of `runs`."""
    arrays = {"runs": runs}
    for role, of_role in genes.items():
        arrays |= gene_arrays(of_role, f"genes.{role}")
    with contextlib.suppress(FileNotFoundError, DamagedFile):
        earlier = read_arrays(path)  # of the replicates that were here before an extension
        kept = ~np.isin(earlier["runs"], runs)
        arrays = {name: np.concatenate([earlier[name][kept], array]) for name, array in arrays.items()}
    write_arrays(path, arrays)


def read_snapshot(path: Path, run: int, role: str) -> Genes | None:
    if not path.exists():
        return None
    arrays = read_needed_arrays(path)
    runs = arrays["runs"].tolist()
    return packed_genes(arrays, f"genes.{role}").of(runs.index(run)) if run in runs else None
