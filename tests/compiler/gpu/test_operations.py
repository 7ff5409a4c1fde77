"""Each operation inside a kernel, on the values at which C and JAX part ways."""

import functools
import itertools

import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
import pytest
from jax import lax

from evojax_sensory.compiler.gpu._formulas import _IDENTITIES, ELEMENTWISE
from evojax_sensory.compiler.gpu._fusion import _expanded
from tests.compiler.kernels import assert_equals_vmap

FLOATS = [0.0, -0.0, 0.3, -0.5, 1, -1, 1.5, 2.5, -7.25, 40, 300, 2**31, -(2**31), 2**32, 1e30, np.inf, -np.inf, np.nan]
INTEGERS = ["int8", "uint8", "int16", "uint16", "int32", "uint32"]
COMPARISONS = ["eq", "ne", "lt", "le", "gt", "ge", "max", "min"]


def awkward_values(dtype):
    if dtype == "bool":
        return np.array([False, True])
    if "float" in dtype:
        return np.array(FLOATS, dtype)
    limits = np.iinfo(dtype)
    values = [0, 1, 2, 7, limits.bits - 1, limits.bits, 100, limits.max - 1, limits.max]
    if limits.min < 0:
        values += [-1, -3, limits.min]
    return np.array(values, dtype)


def every_pair(dtype):
    return np.array(list(itertools.product(awkward_values(dtype), repeat=2)))


def in_a_loop(function):
    def looped(own, shared):
        one_row = jax.tree.map(lambda array: array[None], own)
        return lax.map(lambda row: function(row, shared), one_row)

    return looped


def by_name(names, *operands):
    return {name: getattr(lax, name)(*operands) for name in names if hasattr(lax, name)}


def conversions(value, wide):
    dtypes = ["bool", "float32", *INTEGERS]
    if wide:
        dtypes += ["int64", "uint64", "float64"]
    return {dtype: lax.convert_element_type(value, dtype) for dtype in dtypes}


def on_floats(pair, _):
    x, y = pair
    unary = """abs acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erf_inv erfc exp exp2 expm1 floor is_finite
        log log1p log2 logistic neg round rsqrt sign sin sinh sqrt square stop_gradient tan tanh"""
    whole = jnp.dtype(x.dtype.name.replace("float", "int"))
    return {
        **by_name(unary.split(), x),
        **by_name([*COMPARISONS, "add", "sub", "mul", "div", "rem", "pow", "atan2", "nextafter"], x, y),
        **conversions(x, wide=x.dtype == "float64"),
        "lgamma": lax.lgamma(jnp.minimum(abs(x), 300) + 0.1),
        "rint": jnp.rint(x),
        "powers": [x**power for power in (-3, 0, 1, 2, 5)],
        "whole power": lax.pow(x, jnp.int32(3)),
        "clamp": lax.clamp(y, x, y + 1),
        "bits": lax.bitcast_convert_type(x, whole),
        "slope": jax.grad(lambda value: jnp.tanh(value) + value)(x),
        "literals": jnp.where(x > y, jnp.nan, jnp.where(x < 0, -jnp.inf, 1e-7)),
        "searchsorted": [jnp.searchsorted(x[None], y, side, method="compare_all") for side in ("left", "right")],
    }


def on_integers(pair, _):
    x, y = pair
    shifts = ["shift_left", "shift_right_arithmetic", "shift_right_logical"]
    binary = [*COMPARISONS, *shifts, "add", "sub", "mul", "div", "rem", "bitwise_and", "bitwise_or", "bitwise_xor"]
    return {
        **by_name(["neg", "sign", "clz", "population_count", "bitwise_not", "square"], x),
        **by_name(binary, x, y),
        **conversions(x, wide=x.dtype.itemsize == 8),
        "others": [abs(x), x**3, x // y, x % y, jnp.where(x > y, jnp.iinfo(x.dtype).min, x)],
    }


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_floats(dtype):
    with jax.enable_x64(dtype == "float64"):
        assert_equals_vmap(in_a_loop(on_floats), every_pair(dtype), None, 1e-5 if dtype == "float32" else 1e-11)


@pytest.mark.parametrize("dtype", [*INTEGERS, "int64", "uint64"])
def test_integers(dtype):
    with jax.enable_x64("64" in dtype):
        assert_equals_vmap(in_a_loop(on_integers), every_pair(dtype), None, 1e-7)


def test_booleans():
    def on_booleans(pair, _):
        x, y = pair
        return [by_name(COMPARISONS, x, y), x & y, x | y, x ^ y, ~x, pair.all(), pair.any(), conversions(x, False)]

    assert_equals_vmap(in_a_loop(on_booleans), every_pair("bool"), None)


def test_no_formula_goes_untested():
    programs = [jax.make_jaxpr(on_floats)(np.ones(2, "float32"), 0), jax.make_jaxpr(on_integers)(np.ones(2, "int8"), 0)]
    text = "\n".join(str(_expanded(program)) for program in programs)
    used = {name for name in ELEMENTWISE if f"{name} " in text or f"{name}[" in text}
    assert ELEMENTWISE - used - _IDENTITIES <= {"eq_to", "log2", "one_minus_square"}  # not in every JAX


def test_rows_with_ties_and_nan():
    def of_row(row, _):
        return {
            **{name: getattr(jnp, name)(row) for name in ("max", "min", "sum", "prod", "argmax", "argmin")},
            **by_name(["cumsum", "cumprod", "cummax", "cummin"], row),
            "reversed": lax.cumsum(row, reverse=True),
            "sorted": (jnp.sort(row), jnp.argsort(row), jnp.argsort(row, descending=True)),
            "top": lax.top_k(jnp.nan_to_num(row) + 1, 3),
            "of nothing": (row[:0].sum(), row[:0].prod(), (row[:0] > 0).all(), (row[:0] > 0).any()),
            "parity": lax.reduce_xor(row > 0, (0,)),
        }

    values = np.float32([0, -0.0, 1, 1, -2, 0.5, 3, 3, np.inf, -np.inf, np.nan])
    assert_equals_vmap(in_a_loop(of_row), np.random.default_rng(0).choice(values, (300, 5)), None)


@pytest.mark.parametrize("mode", ["clip", "fill"])
def test_places_outside_an_array(mode):
    def look_up(own, table):
        matrix, places = own
        row, column, _ = places
        marked = matrix.at[places, column]
        return {
            "gathers": [array.at[places].get(mode=mode) for array in (matrix, table, matrix > 0, matrix.astype(int))],
            "two places": table.at[row, places].get(mode=mode),
            "unsigned": table.at[places.astype("uint8")].get(mode=mode),
            "window": lax.dynamic_slice(table, (row, column), (2, 3)),
            "written window": lax.dynamic_update_slice(matrix, table[:2, :2], (row, column)),
            "set": matrix.at[row].set(table[0, :3], mode=mode),
            "combined": [getattr(marked, how)(matrix[0], mode=mode) for how in ("add", "subtract", "min", "max")],
            "multiplied": matrix.at[:, row].multiply(3, mode=mode),
            "along": jnp.take_along_axis(matrix, places[None], 0, mode=mode),
        }

    random = np.random.default_rng(0)
    population = random.normal(0, 3, (200, 4, 3)).astype("float32"), random.integers(-8, 9, (200, 3), "int32")
    assert_equals_vmap(in_a_loop(look_up), population, random.normal(size=(6, 5)).astype("float32"))


def test_moves_are_right_at_known_places_and_at_computed_ones():
    def moved(own, shared):
        cube, place = own
        arrays = [
            lax.pad(cube, cube[0, 0, 0], [(1, 2, 1), (-1, 0, 0), (0, -2, 2)]),
            lax.reshape(cube, (4, 1, 6), (2, 0, 1)),
            cube.reshape(6, 4)[1::2, ::-1],
            jnp.concatenate([cube[:, :0], shared, cube[:, 1:]], 1),
            jnp.stack(jnp.unstack(cube, axis=1), -1),
            jnp.split(cube, [1, 3], 2)[1],
            jnp.tile(cube[0], (2, 1, 3)),
            jnp.roll(cube, 2, 2),
            jnp.cumsum(cube, 1) + jnp.sort(cube, 2),
            jnp.diag(cube[0]) + np.float32([1, 2, 3]),
            jnp.broadcast_to(cube[:1], (5, 2, 3, 4)) * jnp.arange(4),
        ]
        return arrays, [array.ravel()[place % array.size] for array in arrays]

    cubes = np.random.default_rng(0).normal(size=(151, 2, 3, 4)).astype("float32")
    assert_equals_vmap(in_a_loop(moved), (cubes, np.arange(151)), cubes[0])


@pytest.mark.parametrize("wide", [False, True])
def test_random_bits_are_jaxs_own(wide):
    bit_types = ["uint8", "uint16", "uint32"]
    if wide:
        bit_types.append("uint64")

    def draws(own, shared_keys):
        key, number = own
        keys = jr.split(jr.fold_in(key, number), (2, 3))
        return [
            keys,
            keys[number % 2],
            jr.key_data(shared_keys[number % 4]),
            jr.key(number),
            [jr.bits(key, (3, 2), dtype) for dtype in bit_types],
            jr.bits(key, (100_000,))[number % 100_000],
            jax.vmap(functools.partial(jr.fold_in, key))(jnp.arange(3)),
            jax.vmap(lambda key: jr.randint(key, (2,), -5, 1000))(keys[0]),
            jr.uniform(key),
            jr.normal(key, (3,)),
            jr.bernoulli(key, 0.3, (4,)),
            jr.categorical(key, jnp.zeros(4)),
            jr.choice(key, 5, p=jnp.arange(5.0) / 10),
            jr.permutation(key, 5),
            jr.poisson(key, 3.0),
        ]

    with jax.enable_x64(wide):
        population = jr.split(jr.key(0), 37), jnp.arange(-18, 19) * (2**40 + 1 if wide else 99_999_989)
        assert_equals_vmap(in_a_loop(draws), population, jr.split(jr.key(1), 4), 1e-5)
