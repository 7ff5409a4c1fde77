"""How fast an experiment's compiled loop runs on this machine."""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import jax
import numpy as np

from ...engine import LONGEST_STRIDE, choose_path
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
    import resource  # Unix only, and nothing else here needs to be

    began = time.perf_counter()
    with TemporaryDirectory() as scratch:
        runner = Runner(experiment, Path(scratch))
    plan = runner.groups[0]
    cached = jax.config.jax_enable_compilation_cache  # type: ignore[attr-defined]
    jax.config.update("jax_enable_compilation_cache", False)
    try:
        batch, reason, _ = choose_path(runner.batches[0])
        batch.compile()
        for name in batch.traced:
            batch.program(name)
    finally:
        jax.config.update("jax_enable_compilation_cache", cached)
    compile_seconds = time.perf_counter() - began

    runs = min(plan.runs_per_shard, experiment.schedule.replicates * len(plan.cells))
    slots = batch.seat(np.resize(plan.cells, runs).tolist(), [experiment.schedule.seed] * runs, range(runs))
    founders, stride, timings = batch.found(slots), 1, list[float]()
    deadline = time.perf_counter() + seconds
    while time.perf_counter() < deadline or len(timings) < 3:
        began = time.perf_counter()
        states, _ = jax.block_until_ready(batch.advance(slots, founders, np.full(runs, stride)))
        timings.append((time.perf_counter() - began) / batch.to_host(states.generation, slots).mean())
        stride = int(np.clip(seconds / 8 / timings[-1], 1, LONGEST_STRIDE))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    devices = f"{batch.mesh.size} × {batch.mesh.devices.flat[0].device_kind}"
    population = batch.group.first.population
    typical = float(np.median(timings[1:]))
    return Throughput(devices, runs, population, compile_seconds, typical, peak, batch.target.path, reason)
