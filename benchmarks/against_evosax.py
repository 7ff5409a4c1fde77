"""Whole generations a second, as a ratio to evosax in the same process.

python benchmarks/against_evosax.py [TASK …] [--runs 16 …] [--population 128] [--criterion]
"""

import argparse
import itertools
import platform
import time
from functools import partial
from importlib.metadata import version
from typing import NamedTuple

import equinox as eqx
import jax
import jax.random as jr
import numpy as np
from catalogue import TASKS, evolution_of
from limits import logistic_peak, matrix_peak, needs_of_a_life, seconds
from ours import Ours

from evojax_sensory import configure, population_map
from evojax_sensory.engine import LONGEST_STRIDE

configure()  # before evosax, whose import starts JAX
jax.config.update("jax_enable_compilation_cache", False)
from peer import Peer  # noqa: E402

PEER_FOR_CRITERION = {"std": 0.15, "elite_ratio": 0.1, "crossover_rate": 0.0}  # the best of five tried
REPEATS = 7


def check_same_fitness(task, peer):
    keys = jr.split(jr.key(1), peer.population)
    population = jax.jit(jax.vmap(lambda key: eqx.filter(task.individual(key), eqx.is_array)))(keys)
    stimuli = task.stimuli(jr.key(2))
    score = population_map(lambda one, heard: task.score(eqx.combine(one[0], peer.static), heard, one[1]))
    ours = jax.jit(score)((population, keys), stimuli)
    theirs = jax.jit(peer.scores)(population, stimuli, keys)
    # A chaotic network magnifies rounding, so a few individuals may differ.
    agreeing = np.isclose(ours.fitness, theirs.fitness, rtol=1e-3, atol=1e-3).mean()
    if agreeing < 0.9 or np.ptp(theirs.fitness) == 0:
        raise SystemExit(f"The two sides give the same fitness to only {agreeing:.0%} of individuals.")


class Timing(NamedTuple):
    """Seconds for a generation, and for compiling."""

    generation: float
    compiling: float
    way: str


class Contest:
    """Both sides, compiled."""

    def __init__(self, evolution, runs):
        peer = Peer(evolution.task, evolution.population, runs)
        check_same_fitness(evolution.task, peer)
        began = time.perf_counter()
        self.ours = Ours(evolution, runs)
        self.ours.advance(1)
        self.our_compile = time.perf_counter() - began
        self.stride = int(np.clip(0.3 * 4 / seconds(lambda: self.ours.advance(4)), 4, LONGEST_STRIDE))
        self.peer_stride = max(2, self.stride // (4 if jax.default_backend() == "cpu" else 8))
        self.variants = peer.variants(self.peer_stride)

    def timed(self):
        """Ours, the peer's best, and its best in full float32. They are timed in turn, to meet the same noise."""
        trial = {each: min(seconds(each.run) for _ in range(3)) for each in self.variants}
        best = min(trial, key=trial.get)
        best_in_float32 = min((each for each in trial if each.precision == "highest"), key=trial.get)
        laps = {each: [] for each in ("ours", best, best_in_float32)}
        for _ in range(REPEATS):
            for side, times in laps.items():
                if side == "ours":
                    times.append(seconds(partial(self.ours.advance, self.stride)) / self.stride)
                else:
                    times.append(seconds(side.run) / self.peer_stride)
        ours = Timing(np.median(laps["ours"]), self.our_compile, self.ours.batch.target.path)
        return ours, *(Timing(np.median(laps[each]), each.compiling, each.name) for each in (best, best_in_float32))


def slowdown(plain, extended, runs):
    sides = [Ours(evolution, runs) for evolution in (plain, extended)]
    times = np.median([[seconds(partial(side.advance, 40)) for side in sides] for _ in range(2 * REPEATS + 1)], axis=0)
    return times[1] / times[0]


def generations_to_criterion(evolution, runs, generations=LONGEST_STRIDE):
    ours = Ours(eqx.tree_at(lambda each: each.history.generations, evolution, 1), runs)  # as the peer counts it
    records = ours.batch.to_host(ours.advance(generations)[1], ours.slots)
    peer = Peer(evolution.task, evolution.population, runs, **PEER_FOR_CRITERION)
    (variant,) = peer.variants(generations, most=1)
    met = (records[:, :generations, ours.batch.columns.index("stages_passed")] > 0, np.asarray(variant.run()[1][2]))
    return [np.where(each.any(1), each.argmax(1) + 1, np.inf) for each in met]


def race(evolution, runs, paces):
    for (side, pace), needed in zip(paces.items(), generations_to_criterion(evolution, runs), strict=True):
        yield (
            f"{side}: {np.isfinite(needed).sum()} of {runs} runs met the criterion in {LONGEST_STRIDE} "
            f"generations; the median run in {np.median(needed):.0f}, or {np.median(needed) * pace:.2f} s."
        )


def against_limits(task, lives, ours, peer, peak):
    operations, logistics = (lives * each for each in needs_of_a_life(task))
    products, activations = operations / peak, logistics / logistic_peak()
    return (
        f"{operations / ours / 1e9:.0f} GFLOP/s, {products / ours:.0%} of the peak. At this machine's peaks, "
        f"its products take {1e3 * products:.2g} ms and its activations {1e3 * activations:.2g} ms, which alone "
        f"would be {peer / (products + activations):.1f}×."
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=list(TASKS), help=", ".join(TASKS))
    parser.add_argument("--runs", type=int, nargs="+", default=[16])
    parser.add_argument("--population", type=int, default=128)
    parser.add_argument("--criterion", action="store_true", help="also race tungara to its criterion")
    options = parser.parse_args()
    device, peak = jax.devices()[0].device_kind, matrix_peak()
    print(f"JAX {jax.__version__}, evosax {version('evosax')}, {jax.device_count()} × {device} ({platform.machine()})")
    print(f"Populations of {options.population}; float32 matrix-product peak {peak / 1e9:.0f} GFLOP/s\n")
    columns = ["task", "runs", "our path", "ours, ms", "evosax, ms", "ratio", "evosax in float32, ms", "ratio"]
    columns += ["compiling, s", "evosax's fastest layout"]
    print("|", " | ".join(columns), "|\n" + "| --- " * len(columns) + "|")
    evolutions = {name: evolution_of(name, options.population) for name in options.tasks}
    notes = []
    for runs, (name, evolution) in itertools.product(options.runs, evolutions.items()):
        contest = Contest(evolution, runs)
        ours, *peers = contest.timed()
        row = [name, f"{runs:,}", ours.way, f"{1e3 * ours.generation:.3g}"]
        for peer in peers:
            row += [f"{1e3 * peer.generation:.3g}", f"{peer.generation / ours.generation:.1f}×"]
        best = peers[0]
        print("|", " | ".join([*row, f"{ours.compiling:.1f} against {best.compiling:.1f}", best.way]), "|", flush=True)

        if jax.default_backend() == "gpu":
            notes.append(f"{name}, {runs:,} runs: {contest.ours.reason}")
        if name in ("tungara", "retina", "echo"):
            lives = runs * options.population
            limits = against_limits(evolution.task, lives, ours.generation, best.generation, peak)
            notes.append(f"{name}, {runs:,} runs: {limits}")
        if name == "tungara" and options.criterion:
            notes += race(evolution, runs, {"ours": ours.generation, "evosax": best.generation})
    if {"tungara", "tungara-staged"} <= set(evolutions):
        slowing = slowdown(evolutions["tungara"], evolutions["tungara-staged"], options.runs[0])
        notes.append(f"Stages, masks and prices make a generation of tungara {slowing:.2f} times as long.")
    print("", *notes, sep="\n")


if __name__ == "__main__":
    main()
