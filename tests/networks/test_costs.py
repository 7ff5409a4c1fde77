import jax
import jax.numpy as jnp
import jax.random as jr
import pytest

from evojax_sensory import InputError, calibrate, evolve
from evojax_sensory.costs import Costs
from evojax_sensory.networks import Elman
from tests.toys import Peak, Spender


def test_costs_by_hand_and_inhibition_earns_nothing():
    net = jax.tree.map(lambda array: jnp.full_like(array, -0.5), Elman(3, 2, 4, 1, key=jr.key(0)))
    total, measures = Costs(neurons=0.1, synapses=0.01, signalling=0.001).charge(net.usage(jnp.array([10.0, 30.0])))
    links = 3 * 2 + 4 * 2 + 2 * 4 + 2 * 1
    expected = {"neurons": 7, "synaptic_weight": links / 2, "signalling": 20}
    expected |= {"neuron_cost": 0.7, "synapse_cost": 0.12, "signalling_cost": 0.02}
    assert {name: float(value) for name, value in measures.items()} == pytest.approx(expected)
    assert total == pytest.approx(0.84)


def test_calibrated_prices_divide_a_founders_and_a_champions_costs_in_amess_shares():
    prices = calibrate(Spender, total=0.2)  # two weights, uniform from 0 to 1: Σ|w| = 1 and Σw² = 2/3
    assert list(vars(prices).values()) == pytest.approx([0.02 / 4, 0.07 / 1, 0.11 * 1.5], rel=0.08)
    results = evolve(Spender(prices), generations=20, replicates=2)
    champions_prices = list(vars(calibrate(results, 1)).values())
    paid = results.runs[["neurons", "synaptic_weight", "signalling"]].mean() * champions_prices
    assert paid.tolist() == pytest.approx([0.1, 0.35, 0.55], rel=0.01)
    with pytest.raises(InputError, match="records no neural costs"):
        calibrate(Peak)
