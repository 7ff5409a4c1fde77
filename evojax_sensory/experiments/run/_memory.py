"""How many runs there is memory for. What cannot fit is refused before anything is compiled."""

import math
from collections.abc import Iterator

from jax.extend import core

from ...engine import Batch, Group
from ...errors import InputError
from ._footprint import Footprint, array_bytes, in_units, individual_bytes
from ._hardware import UNKNOWN, Hardware

_BREEDING_COPIES = 6  # of a run's state: parents, children, changes, and checkpoints on the host
_BREEDING_COPIES_ON_HOST = 3  # if it breeds on an accelerator
_RESTING_COPIES = 2  # of a run's history at any time, and of its state while it is scored
_BREEDING_SHARE = 2  # breeding may take one part in this many of the memory, and the rest is left for scoring
_FEWEST_ARRAYS = 2  # as large as the largest, that scoring holds at one time; without room for these it is refused
_LIKELY_ARRAYS = 4  # without room for these, fewer runs are scored at once
_PROCESS_BYTES = 500_000_000  # Python, JAX and the compiler
_PRESUMED_HOST_BYTES = 2 * 10**9  # for a job whose memory is the cluster's default
_PRESUMED_CARD_BYTES = 8 * 10**9  # JAX's share of the smallest card that a cluster is likely to have
_BYTES_PER_CORE = 2**26
_RUNS_PER_CORE = 64
_RUNS_PER_ACCELERATOR = 1024

_HOST_MEMORY = "memory"
_CARD_MEMORY = "an accelerator's memory"


def runs_per_shard(run: Footprint, hardware: Hardware) -> int:
    """Enough to keep the devices busy and the files few, but few enough to leave half of the memory for scoring."""
    host_bytes = _known_or(hardware.host_bytes, _PRESUMED_HOST_BYTES) - _PROCESS_BYTES
    fitting = host_bytes // (_BREEDING_SHARE * _bytes_on_host(run, hardware))
    if hardware.is_cpu:
        wanted_per_device = min(_RUNS_PER_CORE, _BYTES_PER_CORE // run.total)
    else:
        card_bytes = _known_or(hardware.card_bytes, _PRESUMED_CARD_BYTES)
        fitting_per_card = card_bytes // (_BREEDING_SHARE * _BREEDING_COPIES * max(1, run.state))
        fitting = min(fitting, hardware.devices * max(1, fitting_per_card))
        wanted_per_device = min(_RUNS_PER_ACCELERATOR, fitting_per_card // 2)

    wanted = hardware.most_runs
    if wanted is None:
        wanted = hardware.devices * max(1, wanted_per_device)
    return max(1, min(wanted, fitting))


def runs_to_score_at_once(batch: Batch, run: Footprint, hardware: Hardware) -> int:
    """As many as the batch does, if they fit. Otherwise a guess at how many would, for tracing to confirm."""
    largest = _largest_array_bytes(batch)
    if hardware.is_cpu:
        memory = hardware.host_bytes
        resting = _PROCESS_BYTES + batch.size * _RESTING_COPIES * run.total
        if batch.takes_runs_in_turn:
            largest *= batch.mesh.size  # each core has its own
    else:
        memory = hardware.card_bytes
        resting = batch.per_device * _RESTING_COPIES * run.state

    likely = _LIKELY_ARRAYS * largest
    if resting + likely <= memory:
        return batch.at_once
    if batch.at_once > 1:
        return max(1, math.floor(batch.at_once * (memory - resting) / likely))
    least = resting + _FEWEST_ARRAYS * largest
    if least > memory:
        shortage = _in_words(least, memory, _HOST_MEMORY if hardware.is_cpu else _CARD_MEMORY)
        raise InputError(
            f"Scoring needs {shortage}, even for one run at a time. Reduce the number or the length of the trials, "
            "or the size of the network."
        )
    return 1


def check_one_run(group: Group, run: Footprint, generations: int, hardware: Hardware) -> None:
    shortage = _shortage(1, run, hardware)
    if shortage is not None:
        cause = f"generations={generations:,}" if run.history > run.state else f"population={group.first.population:,}"
        raise InputError(
            f"One run needs {shortage}. Reduce {cause}, or the size of an individual, whose genes take "
            f"{in_units(individual_bytes(group))}; or ask for more memory, as --memory does on a cluster."
        )


def check_stored_shard(runs: int, run: Footprint, hardware: Hardware) -> None:
    shortage = _shortage(runs, run, hardware)
    if shortage is not None:
        raise InputError(
            f"This experiment began in shards of {runs:,} runs, and one of those needs {shortage}. Go on with more "
            "memory, as --memory gives on a cluster, or begin again in another folder."
        )


def _shortage(runs: int, run: Footprint, hardware: Hardware) -> str | None:
    """What is lacking to keep and breed so many runs, in words, or None if there is room."""
    on_host = _PROCESS_BYTES + runs * _bytes_on_host(run, hardware)
    if on_host > hardware.host_bytes:
        return _in_words(on_host, hardware.host_bytes, _HOST_MEMORY)
    on_card = math.ceil(runs / hardware.devices) * _BREEDING_COPIES * run.state
    if on_card > hardware.card_bytes:
        return _in_words(on_card, hardware.card_bytes, _CARD_MEMORY)
    return None


def _in_words(needed: float, present: float, memory: str) -> str:
    return f"about {in_units(needed)} of {memory}, and there is {in_units(present)}"


def _bytes_on_host(run: Footprint, hardware: Hardware) -> int:
    copies = _BREEDING_COPIES if hardware.is_cpu else _BREEDING_COPIES_ON_HOST
    return copies * run.state + _RESTING_COPIES * run.history


def _known_or(memory: float, presumed: int) -> int:
    return presumed if memory == UNKNOWN else int(memory)


def _largest_array_bytes(batch: Batch) -> int:
    sizes = [0]
    for program in batch.traced.values():
        sizes += _sizes_of_arrays(program.jaxpr.jaxpr, on_a_device=False)
    return max(sizes)


def _sizes_of_arrays(jaxpr: core.Jaxpr, on_a_device: bool) -> Iterator[int]:
    """The bytes of each array that one device makes. Those outside `shard_map` are only the devices' parts together."""
    for equation in jaxpr.eqns:
        name = equation.primitive.name
        if on_a_device and name != "broadcast_in_dim":  # which XLA does not store
            yield from (array_bytes(variable.aval) for variable in equation.outvars if hasattr(variable.aval, "shape"))
        for inner in core.jaxprs_in_params(equation.params):
            yield from _sizes_of_arrays(inner, on_a_device or name == "shard_map")
