"""front.csv, the individuals of each run that no other one dominates, and archive.csv, MAP-Elites's elites."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...engine import Front
from ...evolution import MAPElites
from ._arrays import Arrays
from ._manifest import Manifest
from ._shards import Shard

FRONT, ARCHIVE = "front.csv", "archive.csv"
MEMBERS, _SCORES = "front_members", "front."


def front_arrays(front: Front | None) -> Arrays:
    """What a shard keeps of its runs' fronts."""
    if front is None:
        return {}
    return {MEMBERS: np.asarray(front.members)} | {_SCORES + name: np.asarray(x) for name, x in front.scores.items()}


def file_for(shard: Shard, manifest: Manifest) -> str:
    kind = manifest.cells[shard.runs[0] % len(manifest.cells)].get("algorithm", manifest.algorithm.get("kind"))
    return ARCHIVE if kind == MAPElites.kind else FRONT


def front_rows(shard: Shard, finished: NDArray[np.bool_]) -> pd.DataFrame:
    """A row for each member, in the order of the first objective."""
    rows, individuals = np.nonzero(shard.arrays[MEMBERS] & finished[:, None])
    scores = {
        name.removeprefix(_SCORES): values[rows, individuals]
        for name, values in shard.arrays.items()
        if name.startswith(_SCORES)
    }
    table = pd.DataFrame({"run": shard.runs[rows], "individual": individuals} | scores)
    return table.sort_values(["run", next(iter(scores))], kind="stable")
