"""Compiles whole generations of a task for an H100, and counts launches, registers and spills. No card is needed.

python benchmarks/without_a_card.py TASK [--set NAME=VALUE …] [--runs 256] [--population 128] [--cards 1] [--compare]

TASK is an installed task, a .py file, or a stranger's task such as echo. It needs the extra "cuda".
These are counts, not timings.
"""

import argparse
import os
import sys

os.environ["JAX_PLATFORMS"] = "cpu"  # so that JAX looks for no card

import jax
from cardless import Compilation, assembled, h100s
from catalogue import evolution_of

from evojax_sensory import InputError
from evojax_sensory.compiler import Target, compiler_options, fused_target
from evojax_sensory.engine import describe_loops, group_cells, traced_batches
from evojax_sensory.experiments._diagnosis import explained


def generation(evolution, runs, target, cards):
    """The batch that `evolve` would run on these cards, and its loop over generations, compiled."""
    (group,) = group_cells({0: evolution})
    with explained(evolution.task):
        (batch,) = traced_batches(group, lambda _: runs, target=target, devices=cards)
    return batch, Compilation(batch.traced["advance"], compiler_options(target))


def report(evolution, runs, cards, compare):
    target = fused_target(cards[0])
    batch, compiled = generation(evolution, runs, target, cards)
    yield describe_loops(target.loop_outcomes(batch.traced["advance"].jaxpr))

    ours = [kernel for ptx in compiled.our_ptx for kernel in assembled(ptx)]
    xlas = [kernel for ptx in compiled.xlas_ptx for kernel in assembled(ptx)]
    if ours:
        yield f"Registers for a thread of each of our kernels: {', '.join(str(kernel.registers) for kernel in ours)}."
    spilled = [sum(kernel.spilled_bytes for kernel in kernels) for kernels in (ours, xlas)]
    yield f"Bytes spilled: {spilled[0]:,} by our {len(ours)} kernels, and {spilled[1]:,} by XLA's {len(xlas)}."

    launches = compiled.launches_of_one_pass()
    yield "Launches on each card: " + ", ".join(f"{kind} {count:,}" for kind, count in sorted(launches.items())) + "."
    if compiled.open_loops:
        yield f"Loops whose length is unknown, and which are counted for one pass: {len(compiled.open_loops)}."
    if compare:
        for name, other in {"our XLA path": Target("gpu"), "plain vmap": Target("gpu", plain=True)}.items():
            _, unfused = generation(evolution, runs, other, cards)
            yield f"Launches by {name}: {unfused.launches_of_one_pass().total():,}."
    yield f"launches={launches.total()} spilled_bytes={sum(spilled)}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("task")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("--runs", type=int, default=256)
    parser.add_argument("--population", type=int, default=128)
    parser.add_argument("--cards", type=int, default=1)
    parser.add_argument("--compare", action="store_true", help="also count the launches without our kernels")
    options = parser.parse_args()
    jax.config.update("jax_enable_compilation_cache", False)
    try:
        cards = h100s(options.cards)
        settings = {name: value for name, _, value in (setting.partition("=") for setting in options.set)}
        evolution = evolution_of(options.task, options.population, settings)
        print(
            f"{options.task}: one generation of {options.runs} runs of {options.population}, compiled for "
            f"{len(cards)} × {cards[0].device_kind} with JAX {jax.__version__}"
        )
        for line in report(evolution, options.runs, cards, options.compare):
            print(line, flush=True)
    except InputError as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
