"""How far an experiment has come."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from ...errors import notify
from ..store import Folder, Shard
from ._slurm_commands import SlurmRefused
from ._slurm_queue import queued_shards
from ._work import Work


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
        return self.running + self.queued + self.missing == 0


def status(folder: str | os.PathLike[str], *, ask_slurm: bool = True) -> Status:
    """Count an experiment's runs by their state. It is safe to ask while they are running."""
    files = Folder(Path(folder).expanduser().absolute())
    manifest = files.manifest()
    shards = {}
    for plan in files.shards(manifest):
        stored = Shard.read_progress(files.shard_path(plan.name))
        shards[plan.name] = Work.in_shard(plan, stored, manifest.generations)

    unfinished_shards = {name for name, work in shards.items() if work.unfinished}
    running_shards = {name for name in unfinished_shards if files.is_locked(name)}
    waiting_shards = _waiting(files, unfinished_shards - running_shards, ask_slurm)

    done = sum(work.done for work in shards.values())
    failed = sum(work.failed for work in shards.values())
    running = sum(shards[name].unfinished for name in running_shards)
    queued = sum(shards[name].unfinished for name in waiting_shards)
    missing = manifest.run_count - done - failed - running - queued
    seconds_left = _seconds_left(shards.values(), workers=max(1, len(running_shards)))
    return Status(done, running, queued, failed, missing, seconds_left)


def _waiting(files: Folder, idle: set[str], ask_slurm: bool) -> set[str]:
    """Those of the idle shards that a process will come to."""
    if not idle:
        return set()
    if files.is_locked():  # by a process that takes all shards in turn
        return idle
    if not ask_slurm:
        return set()
    try:
        return idle & queued_shards(files)
    except SlurmRefused as refusal:
        notify(f"Runs that may be queued are counted as missing. {refusal}")
        return set()


def _seconds_left(shards: Collection[Work], workers: int) -> float | None:
    lived = sum(work.generations_lived for work in shards)
    if lived == 0:
        return None
    seconds_per_generation = sum(work.seconds for work in shards) / lived
    return seconds_per_generation * sum(work.generations_left for work in shards) / workers
