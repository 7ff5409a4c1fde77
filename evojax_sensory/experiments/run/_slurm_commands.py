"""Talking to Slurm, whatever the user's environment would have its commands do."""

import os
import re
import subprocess
from collections.abc import Sequence
from typing import NamedTuple

from ...engine import SLURM_MEMORY_VARIABLES
from ...errors import InputError

_ARRAY_IS_TOO_LARGE = "job array|submit limit|MaxSubmit"
_VARIABLES_THAT_FILTER = ("SQUEUE_", "SCANCEL_", "SCONTROL_", "SLURM_CLUSTERS")
_LONGEST_ANSWER_SHOWN = 200
_LONGEST_ERROR_SHOWN = 500


class SlurmRefused(InputError):
    """One of Slurm's commands has failed."""


class Job(NamedTuple):
    """A job array. Its number means something only on its own cluster."""

    number: str
    cluster: str
    user: int


class ArrayElement(NamedTuple):
    """One job of an array, as squeue lists it."""

    number: str  # the array's
    place: int


def _local_cluster() -> str:
    """The name of the one that Slurm's commands reach unless they are told another."""
    for line in _ask("scontrol", "show", "config").splitlines():
        name, _, value = line.partition("=")
        if name.strip() == "ClusterName":
            return value.strip()
    return ""


def submit_held(script: str, arguments: Sequence[str]) -> Job:
    """Queue a job that does not start until it is released.

    `arguments` repeat the script's options, which would otherwise give way to SBATCH_ variables.
    """
    here = _local_cluster()
    # A job inherits our environment, and would take the memory of a job that we are in for its own.
    unwanted = {"SBATCH_WAIT", *SLURM_MEMORY_VARIABLES}
    environment = {name: value for name, value in os.environ.items() if name not in unwanted}
    try:
        answer = _call(["sbatch", "--parsable", "--hold", *arguments], environment, script)
    except SlurmRefused as refusal:
        if re.search(_ARRAY_IS_TOO_LARGE, str(refusal)):
            raise SlurmRefused(f"{refusal} If the array is too large, cap it with --most-jobs.") from None
        raise
    match = re.search(r"^([0-9]+)(?:;(\S+))?$", answer, re.MULTILINE)
    if match is None:
        shown = answer[:_LONGEST_ANSWER_SHOWN]
        raise SlurmRefused(f"sbatch gave no job's number, but {shown!r}. Cancel any job that it has held.")
    number, cluster = match.groups(default=here)
    return Job(number, cluster, os.getuid())


def release(job: Job) -> None:
    _ask("scontrol", *_reaching(job.cluster), "release", job.number)


def cancel(job: Job) -> None:
    _ask("scancel", *_reaching(job.cluster), job.number)


def queued_elements(cluster: str, user: int) -> set[ArrayElement]:
    """All of a user's jobs that have yet to end, in hidden partitions too."""
    where = _reaching(cluster)
    if not where:
        where = ["--federation"]
    # Asking by number is an error once Slurm has forgotten a job.
    listing = _ask("squeue", *where, "--all", f"--user={user}", "--noheader", "--array", "--format=%F %K")
    rows = re.findall(r"^([0-9]+) ([0-9]+)", listing, re.MULTILINE)
    return {ArrayElement(number, int(place)) for number, place in rows}


def _reaching(cluster: str) -> list[str]:
    """Naming a cluster needs an accounting database, which one that stands alone may lack."""
    return [] if cluster in ("", _local_cluster()) else [f"--clusters={cluster}"]


def _ask(*command: str) -> str:
    environment = {name: value for name, value in os.environ.items() if not name.startswith(_VARIABLES_THAT_FILTER)}
    return _call(command, environment)


def _call(command: Sequence[str], environment: dict[str, str], text: str = "") -> str:
    done = subprocess.run(command, input=text, env=environment, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        on_one_line = " ".join(done.stderr.split())
        shown = on_one_line[:_LONGEST_ERROR_SHOWN].rstrip(".")
        raise SlurmRefused(f"Slurm refused: {shown}.")
    return done.stdout
