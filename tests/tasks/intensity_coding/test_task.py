import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
import pytest
from scipy.special import expit

from evojax_sensory import calibrate, evolve
from evojax_sensory.costs import Costs
from evojax_sensory_tasks.intensity_coding import IntensityCoding


@pytest.mark.parametrize(("form", "power"), [("linear", 1), ("accelerating", 2)])
def test_the_score_is_what_simulated_poisson_spikes_give(form, power):
    task = IntensityCoding(most_neurons=5, spikes=4.0, costs=Costs(0.1, 0.2, 0.3), signalling_cost=form)
    coder = eqx.tree_at(lambda one: one.present, task.individual(jr.key(3)), jnp.array([1, 1, 0, 1, 1], bool))
    coder = eqx.tree_at(lambda one: one.weight, coder, jnp.array([0.9, 0.5, 1.0, -0.1, 0.7]))
    levels = task.stimuli(jr.key(0))
    random = np.random.default_rng(0)
    threshold, gain, peak, weight, present = map(np.asarray, jax.tree.leaves(coder))
    heard = np.repeat(np.asarray(levels), 20_000)
    rates = (peak * expit(gain * (heard[:, None] - threshold)))[:, present]
    output = random.poisson(4 * rates) / 4 @ weight[present] + random.normal(0, 0.05, len(heard))
    bits = -0.5 * np.log2(1 - np.corrcoef(output, heard)[0, 1] ** 2)
    score = task.score(coder, levels, jr.key(1))
    assert score.measures["information"] == pytest.approx(bits, rel=0.01)
    assert score.measures["information"] - score.fitness == pytest.approx(
        0.4 + 0.44 + 0.3 * (rates**power).sum(1).mean(), rel=1e-4
    )


def test_a_price_prunes_neurons_and_champions_still_report_the_level(tmp_path):
    price = calibrate("intensity-coding", total=1, shares=(1, 0, 0)).neurons
    results = evolve(IntensityCoding, sweep={"costs.neurons": [0, 2 * price]}, generations=300, replicates=3)
    free, priced = results.runs_by_cell()
    assert priced["neurons"].max() < 10 < free["neurons"].min()
    levels = tmp_path / "levels.csv"
    levels.write_text("Level (dB SPL)\n30\n50,5\n70\n90\n")
    outputs = results.probe(levels, runs=[1]).query("output == 'output'")["response"]
    assert abs(np.corrcoef(outputs, [30, 50.5, 70, 90])[0, 1]) > 0.99
