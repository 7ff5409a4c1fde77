"""How fast an experiment's compiled loop runs on this machine."""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import jax
import numpy as np

from ...engine import LONGEST_STRIDE, Batch, Slots, choose_path, without_compile_cache
from ..design import Experiment
from ..run import Runner
from ..store import GroupPlan

_FEWEST_LAPS = 3
_LAPS_AIMED_AT = 8


class Throughput(NamedTuple):
    """What `measure_throughput` found."""

    devices: str
    runs: int  # evolved side by side
    population: int
    compile_seconds: float  # with tracing and any race, and without the cache on disk
    seconds_per_generation: float  # of all the runs
    peak_bytes: int  # of the whole process
    path: str
    reason: str  # for that path

    @property
    def lifetimes_per_second(self) -> float:
        return self.runs * self.population / self.seconds_per_generation


def measure_throughput(experiment: Experiment, seconds: float = 2.0) -> Throughput:
    """Time whole generations of the first shard's runs, for about `seconds`. Nothing is saved."""
    began = time.perf_counter()
    with without_compile_cache():
        with TemporaryDirectory() as scratch:
            runner = Runner(experiment, Path(scratch))
        choice = choose_path(runner.batches[0])
        batch = choice.batch
        batch.compile()
        for name in batch.traced:
            batch.program(name)  # waits until it has been compiled
    compile_seconds = time.perf_counter() - began

    cells = _cells_of_first_shard(experiment, runner.groups[0])
    runs = len(cells)
    slots = batch.slots_for(cells, [experiment.schedule.seed] * runs, range(runs))
    return Throughput(
        devices=f"{batch.mesh.size} × {batch.device.device_kind}",
        runs=runs,
        population=batch.group.first.population,
        compile_seconds=compile_seconds,
        seconds_per_generation=_seconds_per_generation(batch, slots, seconds),
        peak_bytes=_peak_bytes(),
        path=batch.target.path,
        reason=choice.reason,
    )


def _cells_of_first_shard(experiment: Experiment, group: GroupPlan) -> list[int]:
    """The cell of each of its runs."""
    within_group = experiment.numbering._replace(cells=len(group.cells))
    runs = min(group.runs_per_shard, within_group.run_count)
    return [group.cells[within_group.cell_of(run)] for run in range(runs)]


def _seconds_per_generation(batch: Batch, slots: Slots, seconds: float) -> float:
    """The median over laps that each start from the founders. The first lap warms up, and does not count."""
    founders = batch.found(slots)
    seconds_per_lap = seconds / _LAPS_AIMED_AT
    generations = 1
    timings: list[float] = []
    deadline = time.perf_counter() + seconds
    while time.perf_counter() < deadline or len(timings) < _FEWEST_LAPS:
        until = np.full(len(slots.places), generations)
        began = time.perf_counter()
        states, _ = jax.block_until_ready(batch.advance(slots, founders, until))
        elapsed = time.perf_counter() - began
        generations_lived = batch.to_host(states.generation, slots).mean()  # a run may stop early
        timings.append(elapsed / generations_lived)
        generations = int(np.clip(seconds_per_lap / timings[-1], 1, LONGEST_STRIDE))
    return float(np.median(timings[1:]))


def _peak_bytes() -> int:
    import resource  # Unix only, and nothing else here needs to be

    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * bytes_per_unit
