"""Talking to Slurm, and remembering which shards were handed to it."""

import json
import shutil
import subprocess
from pathlib import Path

from ...errors import InputError
from ..store import Folder, write_atomically


def slurm_path(folder: Folder) -> Path:
    return folder.path / "slurm"


def submit_script(folder: Folder, script: str, shards_by_task: list[list[str]]) -> str:
    """Hand a job array to Slurm, and give its number. Its logs will be beside the script."""
    slurm_path(folder).mkdir(exist_ok=True)
    job = _call(["sbatch", "--parsable"], script).strip().partition(";")[0]
    for suffix, text in {"json": json.dumps(shards_by_task), "sh": script}.items():
        with write_atomically(slurm_path(folder) / f"{job}.{suffix}") as path:
            path.write_text(text, encoding="utf-8")
    return job


def queued_shards(folder: Folder) -> set[str]:
    """The shards of jobs that Slurm has not yet seen end. On a machine without Slurm, none."""
    jobs = {path.stem: json.loads(path.read_bytes()) for path in slurm_path(folder).glob("[0-9]*.json")}
    if not jobs or shutil.which("squeue") is None:
        return set()
    # Asking by number is an error once Slurm has forgotten a job, so ask for all of this user's.
    tasks = map(str.split, _call(["squeue", "--me", "--noheader", "--array", "--format=%F %K"]).splitlines())
    return {name for job, index in tasks if job in jobs and index.isdigit() for name in jobs[job][int(index)]}


def _call(command: list[str], text: str = "") -> str:
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    if done.returncode:
        raise InputError(f"Slurm refused: {' '.join(done.stderr.split())}")
    return done.stdout
