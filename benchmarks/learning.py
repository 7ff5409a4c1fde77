"""How often tungara's default evolution succeeds on the paper's stimuli, with drift as the control.

python benchmarks/learning.py [RECORDING …] [--runs 64] [--seed 0]
"""

import argparse
from pathlib import Path

from evojax_sensory import evolve
from evojax_sensory.reports import proportion
from evojax_sensory_tasks.tungara import PAPER_STIMULI

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("recordings", nargs="*", type=Path)
parser.add_argument("--runs", type=int, default=64)
parser.add_argument("--seed", type=int, default=0)
options = parser.parse_args()

print("| call | selection | runs in which calls lead noise by 0.7 | 95 % interval |\n" + "| --- " * 4 + "|")
for call, selection in [*((each, "tournament") for each in [None, *options.recordings]), (None, "drift")]:
    settings = {"call": call, "selection": selection, **PAPER_STIMULI}
    runs = evolve("tungara", settings=settings, replicates=options.runs, seed=options.seed, progress=False).runs
    succeeded = runs["call_response"] - runs["noise_response"] >= 0.7
    _, low, high = proportion(succeeded)
    name = call.name if call else "built-in"
    print(f"| {name} | {selection} | {succeeded.sum()} of {len(runs)} | {low:.0%} to {high:.0%} |", flush=True)
