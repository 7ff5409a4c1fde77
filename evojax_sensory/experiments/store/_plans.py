"""Which runs go into which shard."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Int

from ._numbering import RunNumbering


class GroupPlan(NamedTuple):
    """Cells that share a compiled program, and how many of their runs go into one shard."""

    cells: list[int]
    runs_per_shard: int


class ShardPlan(NamedTuple):
    """Runs of one group that are evolved together and kept in one file."""

    name: str
    group: int
    runs: Int[np.ndarray, " runs"]


def plan_shards(groups: list[GroupPlan], numbering: RunNumbering) -> list[ShardPlan]:
    """Shards are filled in the order of the runs, so more replicates move no run to another shard.

    Example:
        >>> shards = plan_shards([GroupPlan([0, 2], 3), GroupPlan([1], 3)], RunNumbering(replicates=2, cells=3))
        >>> {shard.name: shard.runs.tolist() for shard in shards}
        {'0-00000': [0, 2, 3], '0-00001': [5], '1-00000': [1, 4]}
    """
    table = numbering.table()
    shards = []
    for group, (cells, size) in enumerate(groups):
        runs = table[:, cells].ravel()
        for number, start in enumerate(range(0, len(runs), size)):
            shards.append(ShardPlan(f"{group}-{number:05}", group, runs[start : start + size]))
    return shards
