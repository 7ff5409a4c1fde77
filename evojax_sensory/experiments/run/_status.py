"""How far an experiment has come."""

import collections
import os
from pathlib import Path
from typing import NamedTuple

from ..store import DamagedFile, Folder, Shard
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


def status(folder: str | os.PathLike[str], *, ask_slurm: bool = True) -> Status:
    """Count an experiment's runs by their state. It is safe to ask while they are running."""
    files = Folder(Path(folder).expanduser().absolute())
    manifest = files.manifest()
    last, counts = manifest.generations, collections.Counter[str]()
    waiting, run_here = queued_shards(files) if ask_slurm else set(), files.is_locked()
    lived, seconds, to_live, workers = 0, 0.0, last * manifest.run_count, 0
    for plan in files.shards(manifest):
        try:
            shard = Shard.read_progress(files.shard_path(plan.name))
        except DamagedFile:
            shard = None
        over = 0
        if shard is not None:
            finished = shard.finished(last)
            counts.update(done=int(finished.sum()), failed=int(shard.failed.sum()))
            over, going = int((finished | shard.failed).sum()), ~(finished | shard.failed)
            lived, seconds = lived + int(shard.generation.sum()), seconds + shard.seconds
            to_live -= over * last + int(shard.generation[going].sum())
        if over < len(plan.runs):
            is_running = files.is_locked(plan.name)
            workers += is_running
            state = "running" if is_running else "queued" if run_here or plan.name in waiting else "missing"
            counts[state] += len(plan.runs) - over
    counts["missing"] += manifest.run_count - counts.total()
    return Status(**counts, seconds_left=to_live * seconds / lived / max(1, workers) if lived else None)
