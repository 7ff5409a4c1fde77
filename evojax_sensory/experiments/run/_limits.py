"""What an experiment needs of memory and disk. What cannot fit is refused before anything is compiled."""

import math
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import jax
from jax.extend import core

from ...engine import Batch, Group
from ...errors import InputError
from ._hardware import UNKNOWN, Hardware

_COPIES = 6  # of a run's state while it breeds: parents, children, changes, and checkpoints on the host
_COPIES_ON_HOST = 3  # if it breeds on an accelerator
_FEWEST_ARRAYS = 2  # as large as the largest, that scoring holds at one time; without room for these it is refused
_LIKELY_ARRAYS = 4  # without room for these, fewer runs are scored at once
_COLUMNS = 32  # a generous guess at the history's width, before the task has been traced
_PROCESS_BYTES = 500_000_000  # Python, JAX and the compiler
_PRESUMED_HOST_BYTES = 2 * 10**9  # for a job whose memory is the cluster's default
_PRESUMED_CARD_BYTES = 8 * 10**9  # JAX's share of the smallest card that a cluster is likely to have
_BYTES_PER_CORE = 2**26
_RUNS_PER_CORE = 64
_RUNS_PER_ACCELERATOR = 1024


class Footprint(NamedTuple):
    """The bytes that one run keeps for as long as it lasts."""

    state: int
    history: int

    @classmethod
    def guessed(cls, group: Group, generations: int) -> "Footprint":
        return cls(_gene_bytes(group) * group.first.population, 4 * _COLUMNS * generations)

    @classmethod
    def traced(cls, batch: Batch, generations: int) -> "Footprint":
        """This knows what the algorithm remembers too, such as a covariance matrix."""
        state = sum(map(_bytes, jax.tree.leaves(batch.state_shapes))) // batch.size
        return cls(state, 4 * len(batch.columns) * generations)

    def on_host(self, platform: str) -> int:
        copies = _COPIES if platform == "cpu" else _COPIES_ON_HOST
        return copies * self.state + 2 * self.history


def runs_per_shard(run: Footprint, hardware: Hardware) -> int:
    """Enough to keep the devices busy and the files few, but few enough to leave half of the memory for scoring."""
    host = _known_or(_PRESUMED_HOST_BYTES, hardware.host_bytes) - _PROCESS_BYTES
    fitting = host // (2 * run.on_host(hardware.platform))
    if hardware.platform == "cpu":
        per_device = min(_RUNS_PER_CORE, _BYTES_PER_CORE // (run.state + run.history))
    else:
        per_card = _known_or(_PRESUMED_CARD_BYTES, hardware.card_bytes) // (2 * _COPIES * max(1, run.state))
        fitting = min(fitting, hardware.devices * max(1, per_card))
        per_device = min(_RUNS_PER_ACCELERATOR, per_card // 2)
    wanted = hardware.most_runs or hardware.devices * max(1, per_device)
    return max(1, min(wanted, fitting))


def check_one_run(group: Group, run: Footprint, generations: int, hardware: Hardware) -> None:
    if shortage := _shortage(1, run, hardware):
        cause = f"generations={generations:,}" if run.history > run.state else f"population={group.first.population:,}"
        raise InputError(
            f"One run needs {shortage}. Reduce {cause}, or the size of an individual, whose genes take "
            f"{_size(_gene_bytes(group))}; or ask for more memory, as --memory does on a cluster."
        )


def check_stored_shard(runs: int, run: Footprint, hardware: Hardware) -> None:
    if shortage := _shortage(runs, run, hardware):
        raise InputError(
            f"This experiment began in shards of {runs:,} runs, and one of those needs {shortage}. Go on with more "
            "memory, as --memory gives on a cluster, or begin again in another folder."
        )


def _shortage(runs: int, run: Footprint, hardware: Hardware) -> str:
    """Empty if there is room to keep and breed so many runs."""
    on_host = _PROCESS_BYTES + runs * run.on_host(hardware.platform)
    if on_host > hardware.host_bytes:
        return _needed_and_there(on_host, hardware.host_bytes, "memory")
    on_card = math.ceil(runs / hardware.devices) * _COPIES * run.state
    if on_card > hardware.card_bytes:
        return _needed_and_there(on_card, hardware.card_bytes, "an accelerator's memory")
    return ""


def runs_to_score_at_once(batch: Batch, run: Footprint, hardware: Hardware) -> int:
    """As many as the batch does, if they fit. Otherwise a guess at how many would, for tracing to confirm."""
    largest = max(max(_array_bytes(each.jaxpr.jaxpr), default=0) for each in batch.traced.values())
    if hardware.platform == "cpu":
        kept = _PROCESS_BYTES + batch.size * 2 * (run.state + run.history)
        if batch.takes_runs_in_turn:
            largest *= batch.mesh.size  # each core has its own
        memory = hardware.host_bytes
    else:
        kept = batch.per_device * 2 * run.state
        memory = hardware.card_bytes
    if kept + _LIKELY_ARRAYS * largest <= memory:
        return batch.at_once
    if batch.at_once > 1:
        return max(1, math.floor(batch.at_once * (memory - kept) / (_LIKELY_ARRAYS * largest)))
    if (least := kept + _FEWEST_ARRAYS * largest) > memory:
        whose = "memory" if hardware.platform == "cpu" else "an accelerator's memory"
        raise InputError(
            f"Scoring needs {_needed_and_there(least, memory, whose)}, even for one run at a time. Reduce the "
            "number or the length of the trials, or the size of the network."
        )
    return 1


def check_disk(folder: Path, batches: list[Batch], replicates: int, generations: int, snapshot_every: int) -> None:
    kept = 1 + (generations // snapshot_every if snapshot_every else 0)
    needed = 0
    for batch in batches:
        run = Footprint.traced(batch, generations)
        needed += (kept * run.state + 2 * run.history) * replicates * len(batch.group.cells)
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    written = sum(file.stat().st_size for file in folder.rglob("*.n[pc]*")) if folder.exists() else 0
    if needed - written > (free := shutil.disk_usage(existing).free):
        raise InputError(
            f"The results need about {_size(needed)} on the disk of {folder}, which has {_size(free)} free. Free "
            "some, or reduce replicates, generations, population or the sweep, or take snapshots less often."
        )


def _known_or(presumed: int, memory: float) -> int:
    return presumed if memory == UNKNOWN else int(memory)


def _array_bytes(jaxpr: Any, on_a_device: bool = False) -> Iterator[int]:
    """Of the arrays that one device makes. Those outside `shard_map` are only the devices' parts put together."""
    for equation in jaxpr.eqns:
        name = equation.primitive.name
        if on_a_device and name != "broadcast_in_dim":  # which XLA does not store
            yield from (_bytes(variable.aval) for variable in equation.outvars if hasattr(variable.aval, "shape"))
        for inner in core.jaxprs_in_params(equation.params):
            yield from _array_bytes(inner, on_a_device or name == "shard_map")


def _gene_bytes(group: Group) -> int:
    return sum(_bytes(array) for anatomy in group.anatomies.values() for array in anatomy.arrays.values())


def _bytes(array: Any) -> int:
    return math.prod(map(int, array.shape)) * int(array.dtype.itemsize)


def _needed_and_there(needed: float, memory: float, whose: str) -> str:
    return f"about {_size(needed)} of {whose}, and there is {_size(memory)}"


def _size(count: float) -> str:
    power = min(5, int(math.log(max(count, 1), 1000)))
    return f"{count / 1000**power:.3g} {('bytes', 'kB', 'MB', 'GB', 'TB', 'PB')[power]}"
