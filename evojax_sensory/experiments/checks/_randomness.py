"""Checks that a task draws all its random numbers from the keys that it is given, and uses no key twice."""

from collections.abc import Mapping

import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
from jax.extend import core
from jaxtyping import Array, PRNGKeyArray, PyTree

from ...engine import jit_for_one_call
from ._first_generation import Method
from ._verdicts import Check, verdict

_SEED = 1
_OTHER_SEEDS = (2, 3)


def check_purity(methods: Mapping[str, Method]) -> Check:
    faults = []
    for name, method in methods.items():
        first = _output(method, _SEED)
        again = _output(method, _SEED)
        if not _are_equal(first, again):
            faults.append(
                f"{name} gives another result each time, for the same key. It is run only once, to compile it, so "
                "np.random, the clock and counters are frozen at their first value. Draw with jax.random and the key."
            )
    return verdict("purity", faults)


def check_keys(methods: Mapping[str, Method]) -> Check:
    faults = []
    doubts = []
    for name, method in methods.items():
        if _reuses_a_key(method):
            faults.append(
                f"{name} uses one key for two draws, which are then alike, not independent. Split it: "
                "first, second = jax.random.split(key)."
            )
        if _makes_its_own_key(method):
            advice = f"{name} makes a key of its own, which gives the same numbers every time. Use the key it is given."
            if _ignores_its_key(method):
                faults.append(advice)
            else:
                doubts.append(advice)
    if not faults and _ignores_its_key(methods["individual"]):
        doubts.append("individual does not use its key, so all founders are clones until they mutate.")
    return verdict("use of keys", faults, doubts)


def _reuses_a_key(method: Method) -> bool:
    call = eqx.filter_jit(lambda function, key: function(key))  # JAX looks for reuse in what it traces under `jit`
    try:
        with jax.debug_key_reuse(True):
            eqx.filter_eval_shape(call, method, jr.key(0))
    except jax.errors.KeyReuseError:
        return True
    return False


def _makes_its_own_key(method: Method) -> bool:
    traced, _, _ = eqx.filter_make_jaxpr(method)(jr.key(0))
    return _has_constant_seed(traced.jaxpr)


def _has_constant_seed(jaxpr: core.Jaxpr) -> bool:
    for equation in jaxpr.eqns:
        if equation.primitive.name == "random_seed" and isinstance(equation.invars[0], core.Literal):
            return True
    return any(_has_constant_seed(inner) for inner in core.subjaxprs(jaxpr))


def _ignores_its_key(method: Method) -> bool:
    first = _output(method, _SEED)
    return all(_are_equal(first, _output(method, seed)) for seed in _OTHER_SEEDS)


def _output(method: Method, seed: int) -> list[Array]:
    """The arrays from one call, without any random keys among them. The method is traced anew."""

    def arrays_from(key: PRNGKeyArray) -> PyTree:
        return eqx.filter(method(key), eqx.is_array)

    arrays = jax.tree.leaves(jit_for_one_call(arrays_from)(jr.key(seed)))
    return [array for array in arrays if not jnp.issubdtype(array.dtype, jax.dtypes.prng_key)]


def _are_equal(one: list[Array], other: list[Array]) -> bool:
    return all(np.array_equal(left, right, equal_nan=True) for left, right in zip(one, other, strict=True))
