"""What an experiment needs of memory and disk. What cannot fit is refused before anything is compiled."""

import math
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import jax
import psutil
from jax.extend import core

from ...engine import Batch, Group
from ...errors import InputError

_COPIES = 6  # of the genes while breeding: parents, children, changes, and the checkpoint on the host
_COLUMNS = 32  # a generous guess at the history's width, before the task has been traced
_SHARD_BYTES = 2**26
_RUNS_PER_DEVICE = {"cpu": 64}
_RUNS_PER_ACCELERATOR = 1024


class Hardware(NamedTuple):
    """What a shard is sized for."""

    devices: int
    platform: str
    most_runs: int | None = None


def runs_per_shard(group: Group, generations: int, hardware: Hardware) -> int:
    """Enough to keep the devices busy and the files few, but never more than fits."""
    devices, platform, most_runs = hardware
    genes = sum(_bytes(array) for anatomy in group.anatomies.values() for array in anatomy.arrays.values())
    populations, history = genes * group.first.population, 4 * _COLUMNS * generations
    if (needed := _COPIES * populations + 2 * history) > (memory := _memory()):
        cause = f"generations={generations:,}" if history > populations else f"population={group.first.population:,}"
        raise InputError(
            f"One run needs about {_size(needed)} of memory, and there is {_size(memory)}. "
            f"Reduce {cause}, or the size of an individual, whose genes take {_size(genes)}."
        )
    budget = _SHARD_BYTES if platform == "cpu" else memory // (4 * _COPIES)
    each = min(_RUNS_PER_DEVICE.get(platform, _RUNS_PER_ACCELERATOR), max(1, budget // (populations + history)))
    return max(1, min(most_runs or devices * each, memory // (2 * needed)))


def check_memory(batch: Batch) -> None:
    """Once the programs are traced, the arrays of a lifetime and of the stimuli are known too."""
    largest = max(max(_array_bytes(traced.jaxpr.jaxpr), default=0) for traced in batch.traced.values())
    needed = 2 * largest * (batch.mesh.size if batch.target.platform == "cpu" else 1)
    if needed > (memory := _memory()):
        raise InputError(
            f"Scoring needs about {_size(needed)} of memory, and there is {_size(memory)}. Reduce the number or "
            "the length of the trials, or the size of the network."
        )


def check_disk(folder: Path, batches: list[Batch], replicates: int, generations: int, snapshot_every: int) -> None:
    kept = 1 + (generations // snapshot_every if snapshot_every else 0)
    needed = 0
    for batch in batches:
        state = sum(map(_bytes, jax.tree.leaves(batch.state_shapes))) // batch.size
        needed += (kept * state + 2 * 4 * len(batch.columns) * generations) * replicates * len(batch.group.cells)
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    written = sum(file.stat().st_size for file in folder.rglob("*.n[pc]*")) if folder.exists() else 0
    if needed - written > (free := shutil.disk_usage(existing).free):
        raise InputError(
            f"The results need about {_size(needed)} on the disk of {folder}, which has {_size(free)} free. Free "
            "some, or reduce replicates, generations, population or the sweep, or take snapshots less often."
        )


def _memory() -> int:
    on_device = (jax.devices()[0].memory_stats() or {}).get("bytes_limit")
    return int(on_device or psutil.virtual_memory().total)


def _array_bytes(jaxpr: Any) -> Iterator[int]:
    for equation in jaxpr.eqns:
        if equation.primitive.name != "broadcast_in_dim":  # which XLA does not store
            yield from (_bytes(variable.aval) for variable in equation.outvars if hasattr(variable.aval, "shape"))
    for inner in core.subjaxprs(jaxpr):
        yield from _array_bytes(inner)


def _bytes(array: Any) -> int:
    return math.prod(map(int, array.shape)) * int(array.dtype.itemsize)


def _size(count: float) -> str:
    power = min(5, int(math.log(max(count, 1), 1000)))
    return f"{count / 1000**power:.3g} {('bytes', 'kB', 'MB', 'GB', 'TB', 'PB')[power]}"
