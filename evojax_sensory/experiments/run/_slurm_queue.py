"""Remembering which shards were handed to Slurm, and finding out which of them it still has."""

import json
import os
import shutil
from pathlib import Path

from ..store import Folder, write_atomically
from ._slurm_commands import Job, SlurmRefused, queued_tasks


def slurm_path(folder: Folder) -> Path:
    return folder.path / "slurm"


def remember(folder: Folder, job: Job, script: str, shards_by_task: list[list[str]]) -> None:
    """The job's logs will be beside these files."""
    record = json.dumps({"job": job._asdict(), "shards": shards_by_task})
    for suffix, text in {"json": record, "sh": script}.items():
        with write_atomically(slurm_path(folder) / f"{job.number}-{job.cluster}.{suffix}") as path:
            path.write_text(text, encoding="utf-8")


def queued_shards(folder: Folder) -> set[str]:
    """The shards of jobs that Slurm has not yet seen end. On a machine without Slurm, none."""
    if shutil.which("squeue") is None:
        return set()
    queues: dict[tuple[str, int], set[tuple[str, str]]] = {}
    queued = set()
    for path in sorted(slurm_path(folder).glob("[0-9]*.json")):
        job, shards_by_task = _read(path)
        if (job.cluster, job.user) not in queues:
            queues[job.cluster, job.user] = _queue_of(job, path)
        for index, shards in enumerate(shards_by_task):
            if (job.number, str(index)) in queues[job.cluster, job.user]:
                queued.update(shards)
    return queued


def _read(path: Path) -> tuple[Job, list[list[str]]]:
    record = json.loads(path.read_bytes())
    if isinstance(record, list):  # the first version kept only the shards
        return Job(path.stem, cluster="", user=os.getuid()), record
    return Job(**record["job"]), record["shards"]


def _queue_of(job: Job, record: Path) -> set[tuple[str, str]]:
    try:
        return queued_tasks(job.cluster, job.user)
    except SlurmRefused as refusal:
        raise SlurmRefused(
            f"It is not known whether job {job.number} is still in the queue of {job.cluster or 'the cluster'}. "
            f"{refusal} Try again on that cluster or, if the job has ended, delete {record}."
        ) from None
