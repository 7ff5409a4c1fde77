import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
import pytest
from scipy.special import expit

from evojax_sensory import population_map
from evojax_sensory.costs import linear
from evojax_sensory.networks import Elman, FeedForward


def elman_in_numpy(net, sound):
    net = jax.tree.map(lambda array: np.asarray(array, float), net)
    context, activities = np.zeros(len(net.context.bias)), []
    for heard in sound:
        features = expit(net.features.weight @ heard + net.feedback @ context + net.features.bias)
        context = expit(net.context.weight @ features + net.context.bias)
        activities += [*features, *context]
    output = expit(net.output.weight @ features + net.output.bias)
    return output, np.array([*activities, *output])


@pytest.mark.parametrize("sizes", [(15, 12, 12, 1), (3, 5, 2, 2), (2, 1, 4, 1)])
def test_a_population_of_elman_networks_agrees_with_a_numpy_loop(sizes):
    sound = np.random.default_rng(0).uniform(size=(20, sizes[0]))
    nets = jax.vmap(lambda key: Elman(*sizes, key=key))(jr.split(jr.key(0), 37))
    responses = jax.jit(population_map(lambda net, heard: net.respond(heard)))(nets, sound)
    for index in (0, 17, 36):
        output, activities = elman_in_numpy(jax.tree.map(lambda array: array[index], nets), sound)  # noqa: B023
        np.testing.assert_allclose(responses.output[index], output, rtol=1e-5)
        np.testing.assert_allclose(responses.signalling[index], np.sum(activities**2), rtol=1e-5)


def test_a_response_can_start_from_any_state():
    net = Elman(3, 4, 5, 1, key=jr.key(0), spread=3.0)
    sound = np.ones((2, 3))
    expected, _ = elman_in_numpy(net, np.pad(sound, ((1, 0), (0, 0))))
    after_silence = net.step(net.at_rest(), jnp.zeros(3))
    np.testing.assert_allclose(net.respond(sound, start=after_silence).output, expected, rtol=1e-5)
    assert net(sound) != pytest.approx(expected, rel=1e-4)


def test_feed_forward_agrees_with_numpy():
    net = FeedForward((6, 4, 3, 2), key=jr.key(0), activation=jnp.tanh)
    activity = np.linspace(-1, 1, 6)
    response = net.respond(jnp.array(activity), linear)
    spent = 0
    for layer in net.layers:
        activity = np.tanh(np.asarray(layer.weight) @ activity + np.asarray(layer.bias))
        spent += np.abs(activity).sum()
    np.testing.assert_allclose(response.output, activity, rtol=1e-5)
    assert response.signalling == pytest.approx(spent, rel=1e-5)
    assert net.usage(0.0).neurons == 9


def test_every_founding_weight_is_its_own_draw():
    weights = np.concatenate([np.ravel(array) for array in jax.tree.leaves(Elman(4, 4, 4, 4, key=jr.key(0)))])
    assert len(np.unique(weights)) == len(weights)


def test_a_pruned_elman_network_is_the_smaller_network_in_output_and_in_costs():
    features, context = np.array([1, 0, 1, 1, 0], bool), np.array([0, 1, 1], bool)
    whole = Elman(3, 5, 3, 2, key=jr.key(0), spread=2.0, prunable=True)
    pruned = eqx.tree_at(lambda net: (net.features.present, net.context.present), whole, (features, context))
    kept = [whole.features.weight[features], whole.features.bias[features], whole.feedback[features][:, context]]
    kept += [whole.context.weight[context][:, features], whole.context.bias[context]]
    kept += [whole.output.weight[:, features], whole.output.bias]
    small = jax.tree.unflatten(jax.tree.structure(Elman(3, 3, 2, 2, key=jr.key(0))), kept)
    sound = np.random.default_rng(0).uniform(size=(9, 3))
    output, activities = elman_in_numpy(small, sound)
    response = pruned.respond(sound, lambda activity: 1 + activity)
    np.testing.assert_allclose(response.output, output, rtol=1e-5)
    np.testing.assert_allclose(pruned.usage(response.signalling), small.usage(np.sum(1 + activities)), rtol=1e-5)


def test_a_pruned_feed_forward_network_is_the_smaller_one():
    whole = FeedForward((2, 3, 1), key=jr.key(0), prunable=True)
    hidden = np.array([True, False, True])
    pruned = eqx.tree_at(lambda net: net.layers[0].present, whole, hidden)
    first, last = whole.layers
    kept = [first.weight[hidden], first.bias[hidden], last.weight[:, hidden], last.bias]
    small = jax.tree.unflatten(jax.tree.structure(FeedForward((2, 2, 1), key=jr.key(0))), kept)
    ours, expected = (net.respond(jnp.array([0.3, -1.0])) for net in (pruned, small))
    np.testing.assert_allclose(ours.output, expected.output, rtol=1e-6)
    np.testing.assert_allclose(pruned.usage(ours.signalling), small.usage(expected.signalling), rtol=1e-6)
