"""A population of Kohonen maps, as a ratio to MiniSom on every core, for the same online learning.

python benchmarks/against_minisom.py [--sides 10 20 36] [--maps 32] [--steps 1000] [--features 36]
"""

import argparse
import multiprocessing
import os
import time
from importlib.metadata import version

import numpy as np
from minisom import MiniSom

RATE, REPEATS = 0.5, 7


def peer_trains(start, stimuli, radius, dtype):
    """`train` takes the stimuli in order. `train_batch_offline` is another rule, and no quicker a stimulus."""
    som = MiniSom(*start.shape, sigma=radius, learning_rate=RATE)
    som._weights = start.astype(dtype)
    som.train(stimuli.astype(dtype), len(stimuli))
    return som.get_weights()


def our_program(side, stimuli, starts, radius):
    """The maps are dealt out to the devices and compiled as `evolve` does it."""
    import jax
    from jax.sharding import Mesh, NamedSharding, PartitionSpec

    from evojax_sensory import population_map
    from evojax_sensory.compiler import compiler_options, usual_target
    from evojax_sensory.networks import Kohonen, LearningSchedule

    decay = 1 / (1 + 2 * np.arange(len(stimuli), dtype=np.float32) / len(stimuli))  # MiniSom's default
    schedule = LearningSchedule(RATE * decay, radius * decay)
    blank = Kohonen(stimuli.shape[1], (side, side), key=jax.random.key(0))
    train = population_map(lambda start, seen: blank.with_grid(start).learn(seen, schedule).grid)
    mesh = Mesh(np.array(jax.devices()[: np.gcd(len(starts), jax.device_count())]), "maps")
    apart = PartitionSpec("maps")
    sharded = jax.shard_map(train, mesh=mesh, in_specs=(apart, PartitionSpec()), out_specs=apart, check_vma=False)
    starts = jax.device_put(starts, NamedSharding(mesh, apart))
    compiled = jax.jit(sharded).lower(starts, stimuli).compile(compiler_options(usual_target(jax.devices()[0])))
    return lambda: np.asarray(compiled(starts, stimuli))


def seconds(function):
    began = time.perf_counter()
    function()
    return time.perf_counter() - began


def quantisation_error(grids, stimuli):
    som = MiniSom(*grids[0].shape)
    errors = []
    for som._weights in grids:
        errors.append(som.quantization_error(stimuli))
    return np.mean(errors)


def compare(pool, side, options):
    random = np.random.default_rng(side)
    mixing = random.normal(size=(4, options.features))  # four hidden causes, so that there is something to map
    stimuli, held_out = (np.tanh(random.normal(size=(2, options.steps, 4)) @ mixing)).astype(np.float32)
    starts = random.uniform(-0.1, 0.1, (options.maps, side, side, options.features)).astype(np.float32)
    ours = our_program(side, stimuli, starts, side / 4)
    peers = [
        lambda dtype=dtype: pool.starmap(peer_trains, [(start, stimuli, side / 4, dtype) for start in starts])
        for dtype in (np.float32, np.float64)
    ]
    errors = [quantisation_error(each(), held_out) for each in (ours, peers[1])]
    if abs(errors[0] / errors[1] - 1) > 0.01:
        raise SystemExit(f"The two sides' quantisation errors differ: {errors}.")
    peer = min(peers, key=seconds)
    return *np.median([(seconds(ours), seconds(peer)) for _ in range(REPEATS)], axis=0), *errors


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sides", type=int, nargs="+", default=[10, 20, 36])
    parser.add_argument("--maps", type=int, default=32)
    parser.add_argument("--steps", type=int, default=1000)
    parser.add_argument("--features", type=int, default=36)
    options, cores = parser.parse_args(), len(os.sched_getaffinity(0))
    os.environ["OMP_NUM_THREADS"] = "1"  # each core has a process of its own
    with multiprocessing.get_context("spawn").Pool(cores) as pool:
        import jax

        from evojax_sensory import configure

        configure()
        print(f"JAX {jax.__version__} on {jax.device_count()} × {jax.devices()[0].device_kind}")
        print(f"MiniSom {version('minisom')} on {cores} cores; {options.maps} maps, {options.steps} steps\n")
        print("| units | ours, ms | MiniSom, ms | ratio | quantisation errors |\n" + "| --- " * 5 + "|")
        for side in options.sides:
            ours, peer, our_error, peer_error = compare(pool, side, options)
            times = f"{1e3 * ours:.3g} | {1e3 * peer:.0f} | {peer / ours:.1f}×"
            print(f"| {side} × {side} | {times} | {our_error:.4f} and {peer_error:.4f} |", flush=True)


if __name__ == "__main__":
    main()
