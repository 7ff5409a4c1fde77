"""Today's genomes, beside those that a run was stored with."""

from collections.abc import Mapping

from ...engine import tasks_by_role
from ...evolution import Anatomy, Genome
from ...task import Task
from ..store import StoredRun


def genomes_of(task: Task, anatomies: Mapping[str, Anatomy]) -> dict[str, Genome]:
    """The genome of each role."""
    return {role: anatomies[role].genome(role_task) for role, role_task in tasks_by_role(task).items()}


def has_same_arrays(run: StoredRun, task: Task, anatomies: Mapping[str, Anatomy]) -> bool:
    """Whether the run has every array of today's individuals, packed in the same way. Bounds may differ."""
    for role, genome in genomes_of(task, anatomies).items():
        if _packing(genome) != _packing(run.shard.genome(run.row, role)):
            return False
        evolving = {segment.name for segment in genome.segments}
        fixed = anatomies[role].arrays.keys() - evolving
        if not fixed.issubset(run.shard.fixed(run.row, role)):
            return False
    return True


def _packing(genome: Genome) -> list[tuple[str, tuple[int, ...], type]]:
    return [(segment.name, segment.shape, type(segment.kind)) for segment in genome.segments]
