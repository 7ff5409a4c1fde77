"""How far an experiment has come."""

import collections
import os
from pathlib import Path
from typing import NamedTuple

from ...errors import notify
from ..store import DamagedFile, Folder, Shard, ShardPlan
from ._slurm_commands import SlurmRefused
from ._slurm_queue import queued_shards


class Status(NamedTuple):
    """Counts of runs. Missing ones are neither finished nor being worked on; the same command again resumes them."""

    done: int = 0
    running: int = 0
    queued: int = 0
    failed: int = 0
    missing: int = 0
    seconds_left: float | None = None  # at the pace so far; None before the first checkpoint

    @property
    def is_over(self) -> bool:
        return not (self.running or self.queued or self.missing)


class _ShardProgress(NamedTuple):
    name: str
    unfinished: int  # runs, as are the next two
    done: int = 0
    failed: int = 0
    generations_lived: int = 0  # summed over the runs, as is the next
    generations_left: int = 0
    seconds: float = 0.0


def status(folder: str | os.PathLike[str], *, ask_slurm: bool = True) -> Status:
    """Count an experiment's runs by their state. It is safe to ask while they are running."""
    files = Folder(Path(folder).expanduser().absolute())
    manifest = files.manifest()
    shards = [_progress(files, plan, manifest.generations) for plan in files.shards(manifest)]
    unfinished = [shard for shard in shards if shard.unfinished]
    running = {shard.name for shard in unfinished if files.is_locked(shard.name)}
    waiting = _waiting(files, {shard.name for shard in unfinished} - running, ask_slurm)

    counts = collections.Counter[str]()
    for shard in shards:
        counts.update(done=shard.done, failed=shard.failed)
        if shard.name in running:
            counts["running"] += shard.unfinished
        elif shard.name in waiting:
            counts["queued"] += shard.unfinished
    counts["missing"] = manifest.run_count - counts.total()
    return Status(**counts, seconds_left=_seconds_left(shards, workers=max(1, len(running))))


def _progress(files: Folder, plan: ShardPlan, generations: int) -> _ShardProgress:
    try:
        shard = Shard.read_progress(files.shard_path(plan.name))
    except DamagedFile:
        shard = None
    if shard is None:
        return _ShardProgress(plan.name, len(plan.runs), generations_left=generations * len(plan.runs))
    finished = shard.finished(generations)
    is_over = finished | shard.failed
    unfinished = len(plan.runs) - int(is_over.sum())
    return _ShardProgress(
        plan.name,
        unfinished,
        done=int(finished.sum()),
        failed=int(shard.failed.sum()),
        generations_lived=int(shard.generation.sum()),
        generations_left=generations * unfinished - int(shard.generation[~is_over].sum()),
        seconds=shard.seconds,
    )


def _waiting(files: Folder, idle: set[str], ask_slurm: bool) -> set[str]:
    """Those of the idle shards that a process will come to."""
    if not idle or files.is_locked():
        return idle
    if not ask_slurm:
        return set()
    try:
        return idle & queued_shards(files)
    except SlurmRefused as refusal:
        notify(f"Runs that may be queued are counted as missing. {refusal}")
        return set()


def _seconds_left(shards: list[_ShardProgress], workers: int) -> float | None:
    lived = sum(shard.generations_lived for shard in shards)
    if not lived:
        return None
    seconds_each = sum(shard.seconds for shard in shards) / lived
    return seconds_each * sum(shard.generations_left for shard in shards) / workers
