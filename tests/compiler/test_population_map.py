import functools

import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jax import lax

from evojax_sensory import population_map
from evojax_sensory.compiler.cpu._layout import choose_layout, measure_work
from evojax_sensory.networks import Elman, FeedForward


def whole(x):
    """Whole numbers that rounding cannot move: they come from the inputs, which are multiples of 1/8."""
    return jnp.abs(x * 8).astype(int)


def counted(a, b, limit):
    return lax.while_loop(lambda s: s[0] < limit, lambda s: (s[0] + 1, 0.5 * s[1] + b), (0, a))[1]


@jax.custom_vjp
def doubled_gradient(x):
    return x


doubled_gradient.defvjp(lambda x: (x, None), lambda _, gradient: (2 * gradient,))

# Each takes two square matrices and a whole number, any of which may be shared, and gives a square matrix.
OPERATIONS = {
    "product": lambda a, b, n: jnp.tanh(a @ b.T),
    "batched product": lambda a, b, n: jnp.einsum("ijk,kjl->lj", a[:, :, None] * b, b[:, :, None] + a),
    "double sum": lambda a, b, n: jnp.einsum("ij,ji->", a, b) / 9 + a,
    "outer": lambda a, b, n: lax.dot_general(a[0], b[1], (((), ()), ((), ()))),
    "vector": lambda a, b, n: a - (b[0] @ a)[:, None] / 4,
    "smooth": lambda a, b, n: (
        jax.nn.sigmoid(a) * jnp.cos(b) + jnp.sin(3 * a) + jax.nn.relu(b) - jnp.clip(a, -1, b[0, 0])
    ),
    "softmax": lambda a, b, n: jax.nn.softmax(a, axis=0) + b.max(1) - b.prod() / 99 + a.min(),
    "long sum": lambda a, b, n: jnp.tile(a, (9, 2)).mean() + jnp.tile(b, (30, 1)).mean(0) + a,
    "long and short sums": lambda a, b, n: (
        jnp.tile(a, (2, 70, 1, 1)).mean((0, 1)) + jnp.tile(b, (70, 2, 1, 1)).max((0, 1, 3))
    ),
    "shapes": lambda a, b, n: jnp.concatenate([a.T[::-1], b])[::2].reshape(-1).reshape(a.shape),
    "stack": lambda a, b, n: jnp.stack([*a, *b], -1)[:, 1 : len(a) + 1] + jnp.split(a, len(a))[1],
    "pad": lambda a, b, n: lax.pad(a, b[0, 0], [(1, -1, 0), (0, 0, 0)]) + jnp.pad(b, 1)[2:, :-2],
    "cumulative": lambda a, b, n: jnp.cumsum(a, 1) / 3 + lax.cummax(b, 0, reverse=True),
    "scan": lambda a, b, n: lax.scan(lambda h, x: (jnp.tanh(b @ h + x), h), jnp.zeros(len(a)), a, reverse=True)[1],
    "late carry": lambda a, b, n: sum(lax.scan(lambda s, _: ((s[1], a, s[2] + 1), None), (b, b, 0.0), length=3)[0]),
    "fori": lambda a, b, n: lax.fori_loop(0, len(a), lambda i, x: x.at[i].set(b[i] * 0.5 + x[i - 1] / 2), a),
    "while": lambda a, b, n: counted(a, b, n % 4),
    "cond": lambda a, b, n: lax.cond(n % 2 == 0, lambda: a + 1, lambda: b),
    "switch": lambda a, b, n: lax.switch(n % 5 - 1, [lambda x: x, lambda x: b * x, jnp.ones_like], a),
    "gather": lambda a, b, n: a[(jnp.arange(len(a)) * n) % len(a)] + b[n % len(a)],
    "scatter": lambda a, b, n: a.at[n % len(a), jnp.array([0, 0, 1])].add(b[0, 0]),
    "dynamic": lambda a, b, n: lax.dynamic_update_slice(a, lax.dynamic_slice(b, (n, 0), (1, 2)), (0, n)),
    "sort": lambda a, b, n: jnp.sort(a, 0) + lax.top_k(b, 1)[0],
    "random": lambda a, b, n: a + jr.normal(jr.split(jr.fold_in(jr.key(0), n))[1], a.shape),
    "integers": lambda a, b, n: (
        a + (((n << 2) ^ 5) // 3 % 4) + jnp.argmax(jnp.arange(5) == n) + jnp.any(jnp.arange(3) > n)
    ),
    "integer product": lambda a, b, n: a + (jnp.full((2, 2), n % 3) @ jnp.full(2, n % 2))[0],
    "gradient": lambda a, b, n: jax.grad(lambda w: jax.checkpoint(jnp.tanh)(doubled_gradient(w) @ b).sum())(a),
    "solve": lambda a, b, n: jnp.linalg.solve(a @ a.T + 9 * jnp.eye(len(a)), b),
}


def assert_same(function, population, shared, layout="last"):
    ours = jax.jit(population_map(function, layout=layout))(population, shared)
    theirs = jax.jit(jax.vmap(function, (0, None)))(population, shared)
    assert jax.tree.structure(ours) == jax.tree.structure(theirs)
    for one, other in zip(jax.tree.leaves(ours), jax.tree.leaves(theirs), strict=True):
        assert (one.shape, one.dtype) == (other.shape, other.dtype)
        np.testing.assert_allclose(one, other, rtol=2e-4, atol=2e-4)


def matrices(size, side, seed=0):
    drawn = np.random.default_rng(seed).integers(-12, 12, (2 * size + 1, side, side)).astype("float32") / 8
    return {"a": drawn[:size], "b": drawn[size:-1]}, drawn[-1]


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
