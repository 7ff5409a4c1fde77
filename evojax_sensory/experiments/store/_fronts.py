"""front.csv, the individuals of each run that no other one dominates, and archive.csv, the elites of an archive."""

import numpy as np
import pandas as pd
from jaxtyping import Bool

from ...engine import Front
from ...evolution import AbstractAlgorithm
from ...settings import kinds_of
from . import _array_names as names
from ._arrays import Arrays, prefixed, under
from ._manifest import Manifest
from ._shards import Shard

FRONT = "front.csv"
ARCHIVE = "archive.csv"


def front_arrays(front: Front | None) -> Arrays:
    """What a shard keeps of its runs' fronts."""
    if front is None:
        return {}
    return {names.FRONT_MEMBERS: np.asarray(front.members)} | prefixed(names.FRONT_SCORES, front.scores)


def has_fronts(shard: Shard) -> bool:
    return names.FRONT_MEMBERS in shard.arrays


def front_file(shard: Shard, manifest: Manifest) -> str:
    """The table in which a shard's members belong. A user's algorithm that is not imported is taken to have a front."""
    cell = manifest.numbering.cell_of(int(shard.runs[0]))
    algorithm = kinds_of(AbstractAlgorithm).get(manifest.algorithm_of(cell))  # type: ignore[type-abstract]
    if algorithm is not None and algorithm.keeps_an_archive:
        return ARCHIVE
    return FRONT


def front_rows(shard: Shard, finished: Bool[np.ndarray, " runs"]) -> pd.DataFrame:
    """A row for each member, in the order of the first objective."""
    rows, individuals = np.nonzero(shard.arrays[names.FRONT_MEMBERS] & finished[:, None])
    scores = {name: values[rows, individuals] for name, values in under(names.FRONT_SCORES, shard.arrays).items()}
    first_objective = next(iter(scores))
    table = pd.DataFrame({"run": shard.runs[rows], "individual": individuals} | scores)
    return table.sort_values(["run", first_objective], kind="stable")
