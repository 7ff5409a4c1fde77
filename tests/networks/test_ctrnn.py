import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.special import expit

from evojax_sensory import InputError, population_map
from evojax_sensory.networks import CTRNN, Link, ModCTRNN, Plan

GENTLE = {"weights": (0.5, 2.0), "neuron_times": (0.5, 3.0), "link_times": (0.5, 3.0), "largest_bias": 1.0}
SIDED = {"sensors": ("eye_L", "eye_R", "nose"), "motors": ("fin_L", "fin_R", "tail"), "interneurons": 2, "links": 24}


def sensed(time):
    return np.array([np.sin(time), np.cos(2 * time), 0.5 + 0 * time])


def solved_by_scipy(network, end):
    """The equations, link by link and by name."""
    plan = network.plan
    links = network.links()
    genes = np.array(plan.gene_of_neuron)
    bias = np.asarray(network.bias)[genes]
    neuron_times = 0.5 * 6 ** ((np.asarray(network.time)[genes] + 1) / 2)
    link_times = [link.time if link.time > 0 else 1 for link in links]
    names = [*plan.neurons, *(link.name for link in links)]
    count = len(plan.neurons)

    def derivatives(time, state):
        potentials, weights = np.split(state, [count])
        z = dict(zip(plan.sensors + plan.neurons, [*sensed(time), *expit(potentials + bias)], strict=True))
        arriving = dict.fromkeys(plan.targets(True), 0.0) | {link.name: link.weight for link in links}
        for link, weight in zip(links, weights, strict=True):
            arriving[link.target] += weight * z[link.source]
        return ([arriving[name] for name in names] - state) / [*neuron_times, *link_times]

    start = [0.0] * count + [link.weight for link in links]
    return solve_ivp(derivatives, (0, end), start, rtol=1e-9, atol=1e-9).y[:count, -1]


@pytest.mark.parametrize(("kind", "mirror"), [(CTRNN, False), (ModCTRNN, True), (ModCTRNN, False)])
def test_steps_converge_to_scipys_solution_at_first_order(kind, mirror):
    network = kind(Plan(**SIDED, mirror=mirror, **GENTLE), key=jr.key(1))
    network = eqx.tree_at(lambda own: own.present, network, jnp.arange(len(network.present)) > 0)
    exact = solved_by_scipy(network, 4.0)
    errors = []
    for steps in (100, 200, 400):
        circuit = network.circuit(4.0 / steps)
        senses = sensed(np.arange(steps) * 4.0 / steps).T
        last, _ = jax.lax.scan(circuit.step, circuit.start(), senses)
        errors.append(np.abs(last.potentials - exact).max())
    assert errors[-1] < 0.03 * np.abs(exact).max()
    np.testing.assert_allclose(np.log2(np.divide(errors[:-1], errors[1:])), 1, atol=0.1)


def test_no_genome_makes_a_state_infinite():
    plan = Plan(**SIDED, weights=(1e3, 1e6), link_times=(1e-3, 1e4), neuron_times=(1e-3, 10))
    networks = jax.vmap(lambda key: ModCTRNN(plan, key=key))(jr.split(jr.key(0), 512))
    networks = eqx.tree_at(lambda own: own.present, networks, replace_fn=jnp.ones_like)

    def largest(network, senses):
        circuit = network.circuit()
        last, _ = jax.lax.scan(circuit.step, circuit.start(), senses)
        return jnp.abs(jnp.concatenate([last.potentials, last.activities, last.weights])).max()

    sizes = jax.jit(population_map(largest))(networks, jnp.full((300, 3), 10.0))
    assert jnp.isfinite(sizes).all()
    assert (sizes >= 1e6).mean() > 0.5  # many did reach the limit


def test_a_mirrored_network_answers_a_mirrored_world_in_mirror():
    network = ModCTRNN(Plan(**SIDED, mirror=True, **GENTLE), key=jr.key(1))
    senses = sensed(np.arange(9.0)).T
    network = eqx.tree_at(lambda own: own.present, network, replace_fn=jnp.ones_like)
    motors = network(senses)
    np.testing.assert_allclose(network(senses[:, [1, 0, 2]]), motors[np.array([1, 0, 2])], rtol=1e-5)
    assert abs(motors[0] - motors[1]) > 1e-3


def test_a_network_built_by_hand_has_those_links_and_is_charged_for_them():
    plan = Plan(("a",), ("m",), interneurons=2, links=6)
    links = [Link("a", "N1", 2), Link("N1", "m", 0, 50), Link("a", "W2", -3), Link("a", "N2", 4), Link("a", "m", 0)]
    network = ModCTRNN.built(plan, links)
    built = network.links()
    assert [(link.source, link.target) for link in built] == [(link.source, link.target) for link in links]
    assert [link.weight for link in built] == pytest.approx([2, 0, -3, 4, 0], rel=1e-4)
    assert built[1].time == pytest.approx(50, rel=1e-4)
    assert [link.name for link in network.working_links()] == ["W2", "W1", "W3"]
    usage = network.usage(network.respond(jnp.zeros((10, 1))).signalling)
    assert tuple(usage) == pytest.approx((2, 9, 10 * 2 * 0.25), rel=1e-4)
    for faulty, message in {Link("a", "W9", 1): "no part", Link("a", "m", 1e3): "outside the plan's range"}.items():
        with pytest.raises(InputError, match=message):
            ModCTRNN.built(plan, [faulty])
    with pytest.raises(InputError, match="needs its twin, eye_R"):
        Plan(("eye_L",), ("m",), mirror=True)


def test_a_plan_may_be_given_its_names_in_lists():
    from_lists = Plan(["eye"], ["fin"])
    from_tuples = Plan(("eye",), ("fin",))
    assert from_lists == from_tuples
    assert hash(from_lists) == hash(from_tuples)
    assert from_lists != Plan(("eye",), ("fin",), links=2)
