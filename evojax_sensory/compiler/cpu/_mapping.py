"""Evaluates one individual's jaxpr for a whole population on a CPU, in the layout that suits it."""

import functools
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array
from jax.experimental.layout import Layout, with_layout_constraint

from .. import _jaxprs
from .._jaxprs import Jaxpr
from .._tiles import in_tiles
from ._kernels import as_one_kernel, with_quick_kernels
from ._lane_values import Value
from ._lanes import evaluate_in_lanes
from ._layout import choose_layout, measure_work


def map_population(jaxpr: Jaxpr, leaves: list[Array], layout: str) -> list[Array]:
    size, constants = len(leaves[0]), list(_jaxprs.opened(jaxpr)[1])
    by_vmap = functools.partial(_by_vmap, jaxpr)
    lanes, tile = choose_layout(measure_work(jaxpr), size)
    if layout == "first" or (layout == "auto" and not lanes):
        return in_tiles(functools.partial(by_vmap, constants), leaves, tile)

    # Lanes look inside functions that have derivatives of their own, so derivatives go through `vmap`.
    by_lanes = jax.custom_jvp(with_quick_kernels(functools.partial(_by_lanes, jaxpr)))
    by_lanes.defjvp(lambda primals, tangents: jax.jvp(by_vmap, primals, tangents))
    return in_tiles(functools.partial(by_lanes, constants), leaves, tile if lanes else min(size, 64))


def _by_vmap(jaxpr: Jaxpr, constants: Sequence[Any], leaves: Sequence[Array]) -> list[Array]:
    def one(arrays: Sequence[Array]) -> list[Array]:
        inputs = [Value(array, False) for array in arrays]
        return [value.array for value in evaluate_in_lanes(jaxpr, inputs, 1, constants)]

    return jax.vmap(one)(leaves)


def _by_lanes(jaxpr: Jaxpr, constants: Sequence[Any], leaves: Sequence[Array]) -> list[Array]:
    width = len(leaves[0])
    inputs = [Value(_population_last(leaf), True) for leaf in leaves]
    results = evaluate_in_lanes(jaxpr, inputs, width, constants)
    return [jnp.moveaxis(value.in_lanes(width), -1, 0) for value in results]


def _population_last(array: Array) -> Array:
    """Left to itself, XLA would keep the genes where they are, and gather from them at every use."""
    if array.ndim == 1 or array.size == 0:
        return jnp.moveaxis(array, 0, -1)
    in_lanes = Layout((*range(1, array.ndim), 0))
    return jnp.moveaxis(as_one_kernel(lambda rows: with_layout_constraint(rows, in_lanes), array), 0, -1)
