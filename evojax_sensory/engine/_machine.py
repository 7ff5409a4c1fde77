"""The cores and the memory that this process may use, which a container or a Slurm job keeps below the machine's."""

import os
from collections.abc import Iterator
from pathlib import Path

import loky
import psutil

_OWN_CGROUPS = Path("/proc/self/cgroup")
_CGROUP_ROOT = Path("/sys/fs/cgroup")
SLURM_MEMORY_VARIABLES = {
    "SLURM_MEM_PER_NODE": "",
    "SLURM_MEM_PER_CPU": "SLURM_CPUS_ON_NODE",
    "SLURM_MEM_PER_GPU": "SLURM_GPUS_ON_NODE",
}
"""Each gives mebibytes, for each of the things that the other counts."""


def usable_cores() -> int:
    allowed: int = loky.cpu_count()  # by affinity, and by a container's quota
    return min(allowed, _from_environment("SLURM_CPUS_ON_NODE", default=allowed))


def usable_memory() -> int:
    """In bytes."""
    return min([psutil.virtual_memory().total, *_slurm_limits(), *_cgroup_limits()])


def _from_environment(variable: str, default: int) -> int:
    text = os.environ.get(variable)
    return int(text) if text else default


def _slurm_limits() -> Iterator[int]:
    """Not every cluster enforces these through cgroups."""
    for size, count in SLURM_MEMORY_VARIABLES.items():
        mebibytes = _from_environment(size, default=0) * _from_environment(count, default=1)
        if mebibytes:  # 0 is all that the node has
            yield mebibytes * 2**20


def _cgroup_limits() -> Iterator[int]:
    """Of this process's groups and of those above them, since Slurm and systemd set theirs some way up."""
    if not _OWN_CGROUPS.exists():
        return
    for line in _OWN_CGROUPS.read_text().splitlines():
        _, controllers, name = line.split(":", maxsplit=2)
        group = Path(name.lstrip("/"))
        for level in (group, *group.parents):
            if not controllers:  # version 2
                yield from _limit_in(_CGROUP_ROOT / level / "memory.max")
            elif "memory" in controllers.split(","):
                yield from _limit_in(_CGROUP_ROOT / "memory" / level / "memory.limit_in_bytes")


def _limit_in(file: Path) -> Iterator[int]:
    if not os.access(file, os.R_OK):
        return
    text = file.read_text().strip()
    if text != "max":
        yield int(text)
