import functools

import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from jax import lax

from evojax_sensory import population_map
from evojax_sensory.compiler.cpu._layout import choose_layout, measure_work
from evojax_sensory.networks import Elman, FeedForward
from tests.compiler.programs import OPERATIONS, doubled_gradient, matrices, whole


def assert_same(function, population, shared, layout="last"):
    ours = jax.jit(population_map(function, layout=layout))(population, shared)
    theirs = jax.jit(jax.vmap(function, (0, None)))(population, shared)
    assert jax.tree.structure(ours) == jax.tree.structure(theirs)
    for one, other in zip(jax.tree.leaves(ours), jax.tree.leaves(theirs), strict=True):
        assert (one.shape, one.dtype) == (other.shape, other.dtype)
        np.testing.assert_allclose(one, other, rtol=2e-4, atol=2e-4)


@pytest.mark.parametrize("name", OPERATIONS)
def test_each_operation_with_any_operand_shared(name):
    def function(own, shared):
        numbers = whole(own["a"][0, 0]), whole(shared[0, 0])
        pairs = (own["a"], own["b"]), (own["a"], shared), (shared, own["b"]), (shared, shared)
        return [OPERATIONS[name](*pair, n) for pair in pairs for n in numbers]

    assert_same(function, *matrices(5, 3))


@settings(max_examples=40)
@given(
    program=st.lists(st.tuples(st.sampled_from(list(OPERATIONS)), *[st.integers(0, 20)] * 3), min_size=2, max_size=5),
    wrapper=st.sampled_from(["plain", "scan", "vmap", "cond"]),
    size=st.sampled_from([1, 2, 7, 33, 64, 131]),
    side=st.integers(2, 4),
    layout=st.sampled_from(["last", "last", "auto", "first"]),
)
def test_generated_programs_equal_vmap(program, wrapper, size, side, layout):
    def function(own, shared):
        numbers = whole(own["b"][0, 1]), whole(shared[1, 0])

        def body(start):
            values = [own["a"], shared, own["b"], start]
            for name, i, j, k in program:
                values.append(jnp.tanh(OPERATIONS[name](values[-1 - i % 2], values[j % len(values)], numbers[k % 2])))
            return values[-1]

        if wrapper == "scan":
            return lax.scan(lambda x, _: (body(x), x.sum()), shared, length=3)
        if wrapper == "vmap":
            return jax.vmap(body)(jnp.stack([shared, -shared]))
        return body(shared) if wrapper == "plain" else lax.cond(numbers[0] > 5, body, jnp.negative, shared)

    assert_same(function, *matrices(size, side), layout)


def test_keys_are_individuals_and_results_like_any_other():
    def function(key, _):
        last, draws = lax.scan(lambda key, _: (jr.split(key)[0], jr.uniform(key)), key, length=9)
        return lax.while_loop(lambda key: jr.uniform(key) < 0.5, lambda key: jr.fold_in(key, 1), last), draws

    keys = jr.split(jr.key(0), 70)
    ours = population_map(function, layout="last")(keys, None)
    theirs = jax.vmap(function, (0, None))(keys, None)
    np.testing.assert_array_equal(jr.key_data(ours[0]), jr.key_data(theirs[0]))
    np.testing.assert_array_equal(ours[1], theirs[1])


def test_shared_values_stay_what_they_are_and_unmapped_results_are_repeated():
    result = population_map(lambda x, shared: (shared["f"](x[: shared["n"]]), 7), layout="last")(
        jnp.ones((3, 4)), {"n": 2, "f": jnp.sum}
    )
    np.testing.assert_array_equal(result, [[2, 2, 2], [7, 7, 7]])


def test_derivatives_through_it_respect_custom_rules_and_closures():
    population, shared = matrices(70, 3)

    def loss(mapper, population, shared, scale):
        def function(own, shared):
            return OPERATIONS["scan"](doubled_gradient(own["a"]) * scale, own["b"] @ shared, 0).sum()

        return mapper(function)(population, shared).sum()

    mappers = functools.partial(population_map, layout="last"), lambda f: jax.vmap(f, (0, None))
    ours, theirs = (
        jax.jit(jax.grad(functools.partial(loss, each), (0, 1, 2)))(population, shared, 0.5) for each in mappers
    )
    assert eqx.tree_equal(ours, theirs, rtol=1e-3, atol=1e-3)


def test_it_nests_under_vmap():
    population, shared = matrices(9, 3)

    def function(own, shared):
        return OPERATIONS["scan"](own["a"], jnp.sin(shared @ own["b"]), 0)

    mappers = population_map(function, layout="last"), jax.vmap(function, (0, None))
    ours, theirs = (jax.vmap(each, (None, 0))(population, jnp.stack([shared, shared.T])) for each in mappers)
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


def test_lanes_are_chosen_for_small_networks():
    def layout(network, stimuli):
        jaxpr = jax.make_jaxpr(lambda net: jax.vmap(net)(stimuli))(network)
        return choose_layout(measure_work(jaxpr), 128).lanes

    key, sounds = jr.key(0), jnp.zeros((12, 70, 15))
    assert layout(Elman(15, 12, 12, 1, key=key), sounds)
    assert not layout(Elman(15, 128, 128, 1, key=key), sounds)
    assert layout(FeedForward((36, 10, 1), key=key), jnp.zeros((64, 36)))
    assert not layout(FeedForward((144, 10, 1), key=key), jnp.zeros((64, 144)))
    assert not layout(FeedForward((16, 32, 32, 1), key=key), jnp.zeros((64, 16)))
