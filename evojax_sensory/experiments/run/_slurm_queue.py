"""Remembering which shards were handed to Slurm, and finding out which of them it still has."""

import json
import os
import shutil
from pathlib import Path

from ..store import Folder, write_atomically
from ._slurm_commands import ArrayElement, Job, SlurmRefused, queued_elements


def remember(folder: Folder, job: Job, script: str, shards_by_job: list[list[str]]) -> None:
    """Keep a job's script, and which shards it has. Its logs will be beside these files."""
    record = json.dumps({"job": job._asdict(), "shards": shards_by_job})
    for suffix, text in {"json": record, "sh": script}.items():
        with write_atomically(folder.slurm_path / f"{job.number}-{job.cluster}.{suffix}") as path:
            path.write_text(text, encoding="utf-8")


def queued_shards(folder: Folder) -> set[str]:
    """The shards of jobs that Slurm has not yet seen end. On a machine without Slurm, none."""
    if shutil.which("squeue") is None:
        return set()
    queues: dict[tuple[str, int], set[ArrayElement]] = {}
    queued = set()
    for path in sorted(folder.slurm_path.glob("[0-9]*.json")):
        job, shards_by_job = _read(path)
        owner = (job.cluster, job.user)
        if owner not in queues:
            queues[owner] = _queue_of(job, path)
        for place, shards in enumerate(shards_by_job):
            if ArrayElement(job.number, place) in queues[owner]:
                queued.update(shards)
    return queued


def _read(path: Path) -> tuple[Job, list[list[str]]]:
    record = json.loads(path.read_bytes())
    if isinstance(record, list):  # the first version kept only the shards
        return Job(path.stem, cluster="", user=os.getuid()), record
    return Job(**record["job"]), record["shards"]


def _queue_of(job: Job, record: Path) -> set[ArrayElement]:
    try:
        return queued_elements(job.cluster, job.user)
    except SlurmRefused as refusal:
        cluster = job.cluster if job.cluster else "the cluster"
        raise SlurmRefused(
            f"It is not known whether job {job.number} is still in the queue of {cluster}. "
            f"{refusal} Try again on that cluster or, if the job has ended, delete {record}."
        ) from None
