"""Where a generation's time goes, kernel by kernel.

python benchmarks/kernel_profile.py [TASK] [--runs 256] [--population 128]
"""

import argparse
import collections
import tempfile
from pathlib import Path

import jax
from catalogue import evolution_of
from ours import Ours

from evojax_sensory import configure

GENERATIONS = 8
SHOWN = 15


def nanoseconds_by_kernel(function):
    with tempfile.TemporaryDirectory() as folder:
        with jax.profiler.trace(folder):
            jax.block_until_ready(function())
        (file,) = Path(folder).rglob("*.xplane.pb")
        planes = list(jax.profiler.ProfileData.from_file(str(file)).planes)
    on_devices = [plane for plane in planes if plane.name.startswith("/device:")]
    times = collections.Counter()
    for plane in on_devices or planes:
        for event in (event for line in plane.lines for event in line.events):
            name = dict(event.stats).get("hlo_op")
            if name and not name.startswith(("while", "call", "conditional")):  # which hold others
                times[name] += event.duration_ns
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", nargs="?", default="tungara")
    parser.add_argument("--runs", type=int, default=256)
    parser.add_argument("--population", type=int, default=128)
    options = parser.parse_args()
    configure()
    ours = Ours(evolution_of(options.task, options.population), options.runs)
    device = ours.batch.device.device_kind
    print(f"{options.task}, {options.runs} runs on {device}: {ours.batch.target.path}. {ours.reason}")

    # One generation at a time, and outside a CUDA graph, in which the profiler could not tell the kernels apart.
    step = ours.batch.compiled(lambda run, state: run.step(state), ours.founders, looping=False)
    jax.block_until_ready(step(ours.slots, ours.founders))
    times = nanoseconds_by_kernel(lambda: [step(ours.slots, ours.founders) for _ in range(GENERATIONS)])
    print(f"{len(times)} kernels take {times.total() / GENERATIONS / 1e6:.3g} ms a generation, summed over devices.")
    print("Ours are called ffi_call.\n\n| kernel | µs | share |\n| --- | --- | --- |")
    for name, time in times.most_common(SHOWN):
        print(f"| {name} | {time / GENERATIONS / 1e3:,.1f} | {time / times.total():.1%} |")


if __name__ == "__main__":
    main()
