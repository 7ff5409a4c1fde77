"""`population_map` can stand wherever `jax.vmap` can."""

import functools

import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
import pytest
from jax import lax

from evojax_sensory import population_map
from tests.compiler.programs import OPERATIONS, doubled_gradient, matrices


def test_shared_values_stay_what_they_are_and_unmapped_results_are_repeated():
    def function(own, shared):
        first_few = own[: shared["count"]]
        return shared["reduce"](first_few), 7

    result = population_map(function, layout="last")(jnp.ones((3, 4)), {"count": 2, "reduce": jnp.sum})
    np.testing.assert_array_equal(result, [[2, 2, 2], [7, 7, 7]])


def test_derivatives_through_it_respect_custom_rules_and_closures():
    population, shared = matrices(70, 3)

    def loss(mapper, population, shared, scale):
        def function(own, shared):
            return OPERATIONS["scan"](doubled_gradient(own["a"]) * scale, own["b"] @ shared, 0).sum()

        return mapper(function)(population, shared).sum()

    def gradients(mapper):
        differentiated = jax.grad(functools.partial(loss, mapper), argnums=(0, 1, 2))
        return jax.jit(differentiated)(population, shared, 0.5)

    ours = gradients(functools.partial(population_map, layout="last"))
    theirs = gradients(functools.partial(jax.vmap, in_axes=(0, None)))
    assert eqx.tree_equal(ours, theirs, rtol=1e-3, atol=1e-3)


def test_it_nests_under_vmap():
    population, shared = matrices(9, 3)

    def function(own, shared):
        return OPERATIONS["scan"](own["a"], jnp.sin(shared @ own["b"]), 0)

    def for_two_shared_values(mapped):
        return jax.vmap(mapped, (None, 0))(population, jnp.stack([shared, shared.T]))

    ours = for_two_shared_values(population_map(function, layout="last"))
    theirs = for_two_shared_values(jax.vmap(function, (0, None)))
    np.testing.assert_allclose(ours, theirs, atol=1e-5)


def test_callbacks_see_no_padding():
    seen = []
    population_map(lambda x, _: jax.debug.callback(seen.append, x), layout="last")(jnp.arange(67), None)
    jax.effects_barrier()
    assert sorted(map(int, seen)) == list(range(67))


def test_equinoxs_error_is_raised_only_if_someone_meets_its_condition():
    def life(weights, limit):
        last, _ = lax.scan(lambda state, _: (jnp.tanh(weights @ state + 1), None), jnp.zeros(3), length=4)
        return eqx.error_if(last, last[0] > limit, "too large")

    weights = jr.normal(jr.key(0), (70, 3, 3))
    mapped = eqx.filter_jit(population_map(life))
    np.testing.assert_allclose(mapped(weights, 9.0), jax.vmap(life, (0, None))(weights, 9.0), atol=1e-6)
    with pytest.raises(Exception, match="too large"):
        mapped(weights, 0.0)


def test_nobody_and_mismatched_arrays():
    assert population_map(lambda x, _: x.sum())(jnp.zeros((0, 3)), None).shape == (0,)
    with pytest.raises(ValueError, match="same first axis"):
        population_map(lambda x, _: x)((jnp.zeros(2), jnp.zeros(3)), None)


@pytest.mark.parametrize("features", [3, 4])
def test_each_trial_of_a_vmapped_while_loop_stops_on_its_own(features):
    def grown(rate, start):
        return lax.while_loop(lambda state: state.sum() < 50, lambda state: rate * state + 1, start)

    def life(rate, starts):
        return jax.vmap(grown, (None, 0))(rate, starts)

    rates = jnp.linspace(1.1, 2.0, 8)
    starts = jnp.arange(3.0 * features).reshape(3, features)
    expected = jax.vmap(life, (0, None))(rates, starts)
    np.testing.assert_allclose(population_map(life, layout="last")(rates, starts), expected, rtol=1e-5)


def test_trials_of_different_lengths_that_all_individuals_share():
    def life(rate, lengths):
        return jax.vmap(lambda steps: lax.fori_loop(0, steps, lambda _, size: rate * size, 1.0))(lengths)

    rates = jnp.linspace(1.1, 2.0, 8)
    lengths = jnp.array([1, 4, 2])
    found = population_map(life, layout="last")(rates, lengths)
    np.testing.assert_allclose(found, np.asarray(rates)[:, None] ** np.asarray(lengths), rtol=1e-5)
