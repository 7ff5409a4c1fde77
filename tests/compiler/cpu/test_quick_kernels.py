import functools

import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
import pytest
import scipy.special
from jax import lax

from evojax_sensory.compiler import Target, compiler_options
from evojax_sensory.compiler.cpu import with_quick_kernels

pytestmark = pytest.mark.skipif(jax.default_backend() != "cpu", reason="only a CPU has its kernels replaced")
EXACT = {lax.logistic: scipy.special.expit, lax.tanh: np.tanh, lax.sin: np.sin, lax.cos: np.cos}
WAVES = (lax.sin, lax.cos)


def quick(function):
    return jax.jit(with_quick_kernels(function))


@pytest.mark.parametrize("function", EXACT)
def test_elementary_functions_are_right_to_rounding(function):
    reaches = [1e-20, 1e-3, 0.5, 4, 20, 80]
    if function is not lax.logistic:
        reaches.append(3000)
    values = np.outer(reaches, np.random.default_rng(0).uniform(-1, 1, 100_000)).astype("float32")
    exact = EXACT[function](values.astype(float))
    error_at_a_root = 1e-9 if function in WAVES else 0

    ours = quick(function)(values)
    assert not np.array_equal(ours, function(values))
    np.testing.assert_allclose(ours, exact, rtol=4 * np.finfo("float32").eps, atol=error_at_a_root)
    assert abs(ours).max() <= 1


@pytest.mark.parametrize("function", EXACT)
def test_elementary_functions_keep_their_exact_values_and_nan(function):
    extremes = [] if function in WAVES else [-200, 200, -3e38, 3e38]
    values = np.resize(np.float32([0, np.nan, np.inf, -np.inf, *extremes]), 64)
    np.testing.assert_array_equal(quick(function)(values), function(values))


def test_the_sine_of_a_huge_angle_is_right_to_the_rounding_of_the_angle():
    angles = np.geomspace(3000, 1e38, 100_000).astype("float32")
    errors = abs(quick(lax.sin)(angles) - np.sin(angles.astype(float)))
    allowed = np.minimum(2 * np.spacing(angles), 2)
    assert (errors <= allowed).all()


@pytest.mark.parametrize("impl", ["threefry2x32", "rbg"])
@pytest.mark.parametrize("partitionable", [True, False])
def test_random_numbers_are_jaxs_own_wherever_they_are_drawn(impl, partitionable):
    def step(key, turn):
        return jr.fold_in(key, turn), jr.bits(key, (5, 7))

    def draws(key):
        keys = jr.split(jr.fold_in(key, 2**32 - 1), (2, 3))
        _, looped = lax.scan(step, key, jnp.arange(4))
        return [
            jr.bits(key),
            jr.bits(key, (0, 3)),
            jr.bits(key, (9,), jnp.uint8),
            jr.key_data(keys),
            jr.key_data(jax.vmap(jr.fold_in, (None, 0))(key, jnp.arange(5))),
            jr.key_data(jax.vmap(jax.vmap(jr.fold_in, (0, None)), (None, 0))(keys[0], jnp.arange(4))),
            jax.vmap(jax.vmap(lambda key: jr.randint(key, (4,), 0, 1000)))(keys),
            lax.cond(looped[0, 0, 0] > 5, lambda: jr.permutation(key, 50), lambda: jnp.arange(50)),
            looped,
        ]

    with jax.threefry_partitionable(partitionable):
        key = jr.key(12345, impl=impl)
        for ours, theirs in zip(quick(draws)(key), jax.jit(draws)(key), strict=True):
            np.testing.assert_array_equal(ours, theirs)


def test_a_draw_inside_a_loop_needs_no_loop_of_its_own():
    def draws(keys):
        return lax.map(lambda key: jr.normal(jr.split(key)[0], (100,)), keys)

    def count_loops(jitted):
        keys = jr.split(jr.key(0), 3)
        return jitted.lower(keys).as_text().count("stablehlo.while")

    assert count_loops(quick(draws)) == 1
    assert count_loops(jax.jit(draws)) > 1


def through_the_engines_options(function, values):
    traced = jax.jit(Target("cpu").with_quick_kernels(function)).trace(values)
    return traced.lower().compile(compiler_options(Target("cpu"), program=traced.jaxpr))(values)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_every_elementary_function_is_right_with_our_options(dtype):
    names = "arccos arcsin arcsinh arctan arctanh cbrt cos cosh exp exp2 expm1 log log1p sin sinh sqrt tan tanh"

    def functions(numpy, x):
        return {name: getattr(numpy, name)(x) for name in names.split()} | {
            "over one": numpy.arctan2(x, 1.0),
            "bearing": numpy.arctan2(x - 0.5, x[::-1] - 0.5),
            "power": x ** x[::-1],
        }

    values = np.random.default_rng(0).uniform(0.01, 0.99, 1024).astype(dtype)
    with jax.enable_x64(dtype == "float64"):
        found = through_the_engines_options(functools.partial(functions, jnp), values)
        phase = through_the_engines_options(lambda x: jnp.log(jax.lax.complex(jnp.ones_like(x), x)).imag, values)
    for name, expected in functions(np, values).items():
        np.testing.assert_allclose(found[name], expected, rtol=1e-5, err_msg=name)
    np.testing.assert_allclose(phase, np.arctan(values), rtol=1e-5)


def test_a_bearing_keeps_its_wide_vectors():
    traced = jax.jit(Target("cpu").with_quick_kernels(lambda x: jnp.arctan2(x, -x))).trace(jnp.ones(64))
    assert compiler_options(Target("cpu"), program=traced.jaxpr) == compiler_options(Target("cpu"))
