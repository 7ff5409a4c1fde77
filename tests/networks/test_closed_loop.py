from pathlib import Path

import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
import pytest

from evojax_sensory import evolve
from evojax_sensory.networks import closed_loop


class Adder:
    def start(self):
        return 0.0

    def step(self, state, senses):
        return state + senses[0], jnp.stack([state + senses[0]])


def live(steps, trace):
    def move(body, motors, now):
        return {"place": 0.5 * body["place"] - 0.1 * motors[0], "step": now.step, "noise": now.noise[0]}

    body = {"place": 1.0, "step": -1, "noise": 0.0}
    return closed_loop(
        Adder(),
        body,
        lambda own, now: own["place"] + now.noise,
        move,
        steps=steps,
        noises=1,
        key=jr.key(0),
        trace=trace,
    )


@pytest.mark.parametrize("steps", [5, 64, 150])
def test_a_closed_loop_is_a_plain_loop_with_new_noise_at_each_step(steps):
    traced = live(steps, trace=True).body
    place = 1.0
    total = 0.0
    for noise, expected in zip(np.asarray(traced["noise"]), np.asarray(traced["place"]), strict=True):
        total += place + noise
        place = 0.5 * place - 0.1 * total
        assert place == pytest.approx(expected, abs=1e-4)
    assert traced["step"].tolist() == list(range(steps))
    assert len(np.unique(traced["noise"])) == steps
    last = live(steps, trace=False)
    assert float(last.body["place"]) == pytest.approx(place, abs=1e-4)
    assert float(last.brain) == pytest.approx(total, abs=1e-4)


def test_memory_does_not_grow_with_a_lifes_length_unless_it_is_traced():
    def memory(steps, trace):
        used = jax.jit(lambda: live(steps, trace)).lower().compile().memory_analysis()
        return used.temp_size_in_bytes + used.output_size_in_bytes

    assert memory(64_000, False) == memory(640, False) < memory(64_000, True) / 100


def test_the_example_worm_learns_to_stay_at_the_source():
    results = evolve(Path(__file__).parents[2] / "examples/chemotaxis.py", generations=60, replicates=4)
    assert results.runs["fed"].median() > 0.8 > 0.6 > results.history["mean_fed"][:, 0].max()
