"""The compiler as users call it: for the device that JAX would compute on."""

from collections.abc import Callable
from typing import Any

import equinox as eqx
import jax
from jaxtyping import PyTree

from .. import compiler


def population_map(
    function: Callable[[PyTree, Any], PyTree], *, layout: compiler.Layout = "auto"
) -> Callable[[PyTree, Any], PyTree]:
    """A drop-in for `jax.vmap(function, in_axes=(0, None))` that picks the fastest layout.

    `vmap` keeps the population on the first axis, which leaves a CPU thousands of products too small to
    fill a vector register. Small networks are evaluated with it on the last axis instead, in
    tiles that stay in cache for a whole lifetime. The results agree to rounding.

    On an accelerator it is `vmap`. Only `evolve` fuses loops there, since it can check and time the kernels first.

    Args:
        function: takes one individual (a pytree of arrays) and something that all individuals share.
        layout: where a CPU keeps the population's axis. "auto" decides from the function.

    Example:
        >>> import jax.numpy as jnp
        >>> population_map(lambda weights, light: weights @ light)(jnp.eye(2), jnp.array([3.0, 4.0]))
        Array([3., 4.], dtype=float32)
    """
    if layout not in ("auto", "first", "last"):
        raise ValueError(f'layout must be "auto", "first" or "last", got {layout!r}.')

    def mapped(population: PyTree, shared: Any) -> PyTree:
        target = compiler.usual_target(jax.local_devices()[0])
        return compiler.population_map(function, target, layout)(population, shared)

    return mapped


def jit_for_one_call(function: Callable[..., PyTree]) -> Callable[..., PyTree]:
    """`equinox.filter_jit` without XLA's optimisations, for a small computation such as a figure needs once."""
    options = compiler.options_for_one_call(compiler.usual_target(jax.local_devices()[0]))
    return eqx.filter_jit(function, compiler_options=options)  # type: ignore[call-overload, no-any-return]
