"""Evaluates one individual's jaxpr for a whole population on a CPU, in the layout that suits it."""

import functools
from collections.abc import Callable, Sequence
from typing import cast

import jax
import jax.numpy as jnp
from jax.experimental.layout import Layout as MemoryLayout, with_layout_constraint
from jaxtyping import Array, ArrayLike, Shaped

from .. import _jaxprs
from .._jaxprs import Jaxpr
from .._tiles import Layout, in_tiles
from ._fusion import as_one_kernel
from ._interpreter import evaluate_in_lanes
from ._layout import choose_layout, measure_work
from ._quick_kernels import with_quick_kernels
from ._values import Value

Population = list[Shaped[Array, "individuals ..."]]

_FORCED_LANES = 64  # the tile, when the caller asks for lanes that we would not have chosen


def map_population(jaxpr: Jaxpr, leaves: Population, layout: Layout) -> Population:
    """Evaluate a closed jaxpr for each individual, as `jax.vmap` would.

    Args:
        jaxpr: what one individual computes.
        leaves: an array for each input of the jaxpr.
        layout: the axis that holds the population meanwhile: "first", "last" (in lanes), or "auto" to have it chosen.
    """
    population_size = len(leaves[0])
    chosen = choose_layout(measure_work(jaxpr), population_size)
    use_lanes = chosen.lanes if layout == "auto" else layout == "last"

    if use_lanes:
        evaluate = _differentiable_by_lanes(jaxpr)
        tile = chosen.tile if chosen.lanes else min(population_size, _FORCED_LANES)
    else:
        evaluate = functools.partial(_by_vmap, jaxpr)
        tile = chosen.tile

    # The constants are passed as arguments, because a `custom_jvp` cannot differentiate what it closes over.
    constants = list(_jaxprs.constants_of(jaxpr))
    return in_tiles(functools.partial(evaluate, constants), leaves, tile)


def _differentiable_by_lanes(jaxpr: Jaxpr) -> Callable[[Sequence[ArrayLike], Population], Population]:
    """Lanes look inside functions that have derivatives of their own, so derivatives go through `vmap` instead."""
    by_vmap = functools.partial(_by_vmap, jaxpr)
    by_lanes = functools.partial(_by_lanes, jaxpr)
    differentiable = jax.custom_jvp(with_quick_kernels(by_lanes))
    differentiable.defjvp(lambda primals, tangents: jax.jvp(by_vmap, primals, tangents))
    return differentiable


def _by_vmap(jaxpr: Jaxpr, constants: Sequence[ArrayLike], leaves: Population) -> Population:
    def one_individual(arrays: list[Array]) -> list[ArrayLike]:
        # With no input in lanes, the interpreter applies each equation just as it stands.
        inputs = [Value(array, mapped=False) for array in arrays]
        outputs = evaluate_in_lanes(jaxpr, inputs, width=1, constants=constants)
        return [output.array for output in outputs]

    return cast(Population, jax.vmap(one_individual)(leaves))


def _by_lanes(jaxpr: Jaxpr, constants: Sequence[ArrayLike], leaves: Population) -> Population:
    width = len(leaves[0])
    inputs = [Value(_into_lanes(leaf), mapped=True) for leaf in leaves]
    outputs = evaluate_in_lanes(jaxpr, inputs, width, constants)
    return [jnp.moveaxis(output.in_lanes(width), -1, 0) for output in outputs]


def _into_lanes(array: Shaped[Array, " individuals *shape"]) -> Shaped[Array, "*shape individuals"]:
    """Move the population to the last axis, in memory too.

    Given only a transpose, XLA would keep the genes where they are, and gather from them at every use.
    """
    if array.ndim > 1 and array.size > 0:
        population_innermost = MemoryLayout(major_to_minor=(*range(1, array.ndim), 0))
        array = as_one_kernel(lambda rows: with_layout_constraint(rows, population_innermost), array)
    return jnp.moveaxis(array, 0, -1)
