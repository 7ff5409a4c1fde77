"""With the population in lanes, every operation and every kind of loop gives what `jax.vmap` gives."""

import itertools

import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from jax import lax

from evojax_sensory import population_map
from tests.compiler.programs import OPERATIONS, instructions, matrices, run_program, whole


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
        return [OPERATIONS[name](*pair, number) for pair, number in itertools.product(pairs, numbers)]

    assert_same(function, *matrices(5, 3))


@settings(max_examples=40)
@given(
    program=st.lists(instructions(list(OPERATIONS)), min_size=2, max_size=5),
    wrapper=st.sampled_from(["plain", "scan", "vmap", "cond"]),
    size=st.sampled_from([1, 2, 7, 33, 64, 131]),
    side=st.integers(2, 4),
    layout=st.sampled_from(["last", "last", "auto", "first"]),
)
def test_generated_programs_equal_vmap(program, wrapper, size, side, layout):
    def function(own, shared):
        numbers = whole(own["b"][0, 1]), whole(shared[1, 0])

        def body(start):
            return run_program(program, [own["a"], shared, own["b"], start], numbers)

        if wrapper == "scan":
            return lax.scan(lambda x, _: (body(x), x.sum()), shared, length=3)
        if wrapper == "vmap":
            return jax.vmap(body)(jnp.stack([shared, -shared]))
        if wrapper == "cond":
            return lax.cond(numbers[0] > 5, body, jnp.negative, shared)
        return body(shared)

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
