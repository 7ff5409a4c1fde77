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


class Throughput(NamedTuple):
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
        batch, reason, _ = choose_path(runner.batches[0])
        batch.compile()
        for name in batch.traced:
            batch.program(name)
    compile_seconds = time.perf_counter() - began

    plan = runner.groups[0]
    runs = min(plan.runs_per_shard, experiment.schedule.replicates * len(plan.cells))
    slots = batch.slots_for(np.resize(plan.cells, runs).tolist(), [experiment.schedule.seed] * runs, range(runs))
    return Throughput(
        devices=f"{batch.mesh.size} × {batch.device.device_kind}",
        runs=runs,
        population=batch.group.first.population,
        compile_seconds=compile_seconds,
        seconds_per_generation=_seconds_per_generation(batch, slots, seconds),
        peak_bytes=_peak_bytes(),
        path=batch.target.path,
        reason=reason,
    )


def _seconds_per_generation(batch: Batch, slots: Slots, seconds: float) -> float:
    founders = batch.found(slots)
    stride = 1
    timings: list[float] = []
    deadline = time.perf_counter() + seconds
    while time.perf_counter() < deadline or len(timings) < 3:
        began = time.perf_counter()
        states, _ = jax.block_until_ready(batch.advance(slots, founders, np.full(len(slots.places), stride)))
        timings.append((time.perf_counter() - began) / batch.to_host(states.generation, slots).mean())
        stride = int(np.clip(seconds / 8 / timings[-1], 1, LONGEST_STRIDE))
    return float(np.median(timings[1:]))


def _peak_bytes() -> int:
    import resource  # Unix only, and nothing else here needs to be

    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
