"""A shard's populations as they were in an earlier generation."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from jaxtyping import Int

from ...evolution import Genes
from . import _array_names as names
from ._arrays import Arrays, DamagedFile, read_arrays, read_needed_arrays, write_arrays
from ._genes import gene_arrays, packed_genes


def write_snapshot(path: Path, runs: Int[np.ndarray, " runs"], genes: Mapping[str, Genes]) -> None:
    """`genes` has, for each role, a row for each of `runs`."""
    arrays = {names.RUNS: runs}
    for role, of_role in genes.items():
        arrays |= gene_arrays(of_role, names.snapshot_genes(role))
    write_arrays(path, _with_earlier_runs(arrays, path))


def _with_earlier_runs(arrays: Arrays, path: Path) -> Arrays:
    """Replicates that are added reach a generation later than the others, whose rows the file already has."""
    try:
        earlier = read_arrays(path)
    except (FileNotFoundError, DamagedFile):
        return arrays
    kept = ~np.isin(earlier[names.RUNS], arrays[names.RUNS])
    return {name: np.concatenate([earlier[name][kept], array]) for name, array in arrays.items()}


def read_snapshot(path: Path, run: int, role: str) -> Genes | None:
    """A run's population, or None if it was not kept."""
    if not path.exists():
        return None
    arrays = read_needed_arrays(path)
    runs = arrays[names.RUNS].tolist()
    if run not in runs:
        return None
    return packed_genes(arrays, names.snapshot_genes(role)).of(runs.index(run))
