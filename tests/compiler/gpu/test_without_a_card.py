"""Whole generations, compiled for an H100 that need not be there. They need the extra "cuda"."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from evojax_sensory._catalogue import registered
from tests.compiler.kernels import HAS_NVRTC

pytestmark = [
    pytest.mark.cardless,
    pytest.mark.skipif(not HAS_NVRTC and not os.environ.get("CI"), reason='needs the extra "cuda"'),
]
ROOT = Path(__file__).parents[3]
RECURRENT = ["tungara", "path-integration", "echo", "tally", "beacon", "examples/chemotaxis.py"]


def python(*arguments):
    environment = os.environ | {"JAX_PLATFORMS": "cpu", "PYTHONPATH": str(ROOT / "benchmarks")}
    done = subprocess.run(
        [sys.executable, *arguments], cwd=ROOT, env=environment, capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def counts(*arguments):
    text = python("benchmarks/without_a_card.py", *arguments)
    launches, spilled = re.fullmatch(r"launches=(\d+) spilled_bytes=(\d+)", text.splitlines()[-1]).groups()
    return int(launches), int(spilled), text


@pytest.mark.parametrize("task", RECURRENT)
def test_a_recurrent_task_takes_few_launches_and_spills_nothing(task):
    launches, spilled, text = counts(task, "--compare")
    assert "Loops fused: 1 of 1." in text
    assert "whose length is unknown" not in text
    assert launches <= 100
    assert spilled == 0
    unfused, plain = (int(count.replace(",", "")) for count in re.findall(r"Launches by .*: ([\d,]+)", text))
    assert 100 < unfused <= plain


@pytest.mark.parametrize(("task", "steps"), [("tungara", 2000), ("path-integration", 100_001)])
def test_a_long_life_takes_no_more(task, steps):
    launches, spilled, _ = counts(task, "--set", f"steps={steps}")
    assert launches <= 100
    assert spilled == 0


@pytest.mark.parametrize("task", sorted(set(registered("tasks")) - set(RECURRENT)))
def test_every_other_task_compiles(task):
    launches, _, _ = counts(task)
    assert launches <= (500 if task == "multisensory" else 150)


@pytest.mark.parametrize("runs", ["256", "2"], ids=["runs side by side", "populations in parts"])
def test_several_cards(runs):
    launches, _, text = counts("tungara", "--cards", "4", "--runs", runs)
    assert "4 × NVIDIA H100" in text
    assert "Loops fused: 1 of 1." in text
    assert launches <= 100


def test_the_counter_counts_each_pass_of_a_loop_and_sees_spills():
    program = """
import jax, jax.numpy as jnp
from cardless import Compilation, assembled, h100s
from evojax_sensory.compiler import fused_target, population_map
from evojax_sensory.compiler.gpu import _registers

(card,) = h100s()
on_card = jax.NamedSharding(jax.sharding.Mesh([card], "all"), jax.P())
weights = jax.ShapeDtypeStruct((512, 24, 24), "float32", sharding=on_card)

def life(steps):
    return lambda own, _: jax.lax.fori_loop(0, steps, lambda _, state: jnp.tanh(own @ state), own[0])

for steps in (100, 200, 300):
    print(Compilation(jax.jit(jax.vmap(life(steps))).trace(weights, None), {}).launches().total())
_registers._REGISTERS = 10_000  # so that all 576 weights are held
fused = Compilation(jax.jit(population_map(life(100), fused_target(card))).trace(weights, None), {})
print(assembled(*fused.our_ptx)[0].spilled_bytes, fused.our_ptx[0].count(".version 9.0"))
"""
    short, middle, long, spilled, for_any_driver = map(int, python("-c", program).split())
    assert long - middle == middle - short >= 100
    assert spilled > 1000
    assert for_any_driver == 1
