"""Each algorithm's time until the median champion has an efficiency of 0.9 on fresh trials.

python benchmarks/optimisers.py [TASK …] [--algorithms ga pgpe …] [--sweep step_size=0.03,0.1] [--seed 0]
"""

import argparse
import time

import jax
import numpy as np

from evojax_sensory import InputError, configure
from evojax_sensory.engine import LONGEST_STRIDE, Batch, group_cells
from evojax_sensory.experiments.design import design_experiment
from evojax_sensory_tasks.tungara import PAPER_STIMULI

ALGORITHMS = ["ga", "nsga2", "map-elites", "cma-es", "sep-cma-es", "open-es", "pgpe", "gradient"]
EFFICIENCY, GROWTH = 0.9, 1.3


def race(batch, cell, options):
    """Champions are judged at generations that grow by 30 %, off the clock."""
    slots = batch.slots_for([cell] * options.runs, [options.seed] * options.runs, range(options.runs))
    states, generation, seconds, everyone = batch.found(slots), 0, 0.0, np.ones(options.runs, bool)
    batch.program("advance")
    while seconds < options.patience:
        goal = max(generation + 2, round(GROWTH * generation))
        began = time.perf_counter()
        while generation < goal:
            generation = min(goal, generation + LONGEST_STRIDE)
            states, _ = jax.block_until_ready(batch.advance(slots, states, everyone * generation))
        seconds += time.perf_counter() - began
        reached = np.median(
            batch.to_host(batch.judge(slots, states, everyone)["focal"].score.measures["efficiency"], slots)
        )
        if reached >= EFFICIENCY:
            return f"{seconds:.2g} s ({generation})"
    return f"E = {reached:.2f}"


def races(task, algorithm, options):
    sweep = dict(text.split("=") for text in options.sweep)
    try:
        settings = with_prices(task, algorithm) | (PAPER_STIMULI if task == "tungara" else {})
        experiment = design_experiment(task, algorithm=algorithm, sweep=sweep, settings=settings)
        (group,) = group_cells({cell: setup.evolution for cell, setup in enumerate(experiment.setups)})
        batch = Batch(group, options.runs)
    except InputError as error:
        return str(error)
    return "; ".join(race(batch, cell, options) for cell in group.cells)


def with_prices(task, algorithm):
    """NSGA-II needs a second objective."""
    return {"costs.synapses": 1e-5} if algorithm == "nsga2" else {}


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("tasks", nargs="*", default=["tungara", "retina", "interception"])
parser.add_argument("--algorithms", nargs="+", default=ALGORITHMS)
parser.add_argument("--sweep", action="append", default=[], help="a setting of the algorithms, and its values")
parser.add_argument("--runs", type=int, default=16)
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--patience", type=float, default=10, help="seconds, after which the efficiency reached is given")
options = parser.parse_args()
configure()
print(f"{options.runs} runs: seconds (and generations), or E after {options.patience:g} s\n")
print(f"| algorithm | {' | '.join(options.tasks)} |\n" + "| --- " * (1 + len(options.tasks)) + "|")
for algorithm in options.algorithms:
    print(f"| {algorithm} | {' | '.join(races(task, algorithm, options) for task in options.tasks)} |", flush=True)
