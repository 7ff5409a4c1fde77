"""`population_map`: one individual's function, applied to a whole population."""

from collections.abc import Callable
from typing import Any, Literal

import jax
import jax.numpy as jnp
from jax import Array
from jax.extend import core
from jaxtyping import PyTree

from ._dependence import largest_mapped_array
from ._jaxprs import Jaxpr, calls_python
from ._target import Target
from ._tiles import even_tile, in_tiles

Layout = Literal["auto", "first", "last"]

_ACCELERATOR_VALUES = 2**27  # in one array of one tile


def population_map(
    function: Callable[[PyTree, Any], PyTree], target: Target, layout: Layout = "auto"
) -> Callable[[PyTree, Any], PyTree]:
    """`jax.vmap(function, in_axes=(0, None))`, as it is best computed on `target`. Only a CPU heeds `layout`."""

    def mapped(population: PyTree, shared: Any) -> PyTree:
        leaves, structure = jax.tree.flatten(population)
        size = _common_length(leaves)
        if target.plain or size == 0:
            return jax.vmap(lambda individual: function(individual, shared))(population)

        def one_life(*arrays: Array) -> PyTree:
            return function(jax.tree.unflatten(structure, arrays), shared)

        arrays = [jnp.asarray(leaf) for leaf in leaves]
        jaxpr, result = jax.make_jaxpr(one_life, return_shape=True)(*map(_one_row, arrays))
        # Tiles are padded and lanes take every branch, so they would print or call back when nobody asked for it.
        if jaxpr.effects or calls_python(jaxpr):
            results = jax.vmap(core.jaxpr_as_fun(jaxpr))(*arrays)
        elif target.platform == "cpu":
            from . import cpu

            results = cpu.map_population(jaxpr, arrays, layout)
        else:
            results = _on_an_accelerator(jaxpr, arrays, target)
        return jax.tree.unflatten(jax.tree.structure(result), results)

    return mapped


def _common_length(leaves: list[Any]) -> int:
    shapes = [jnp.shape(leaf) for leaf in leaves]
    first_axes = {shape[:1] for shape in shapes}
    if len(first_axes) != 1 or first_axes == {()}:
        raise ValueError(f"Every array of a population needs the same first axis, got shapes {shapes}.")
    return shapes[0][0]


def _one_row(array: Array) -> jax.ShapeDtypeStruct:
    return jax.ShapeDtypeStruct(array.shape[1:], array.dtype, weak_type=jax.typeof(array).weak_type)


def _on_an_accelerator(jaxpr: Jaxpr, population: list[Array], target: Target) -> list[Array]:
    """`vmap` itself launches the fewest kernels. Only a population that would fill the memory is split."""
    everyone = jax.vmap(target.with_fused_loops(core.jaxpr_as_fun(jaxpr)))
    tile = even_tile(len(population[0]), most=_ACCELERATOR_VALUES // largest_mapped_array(jaxpr))
    return in_tiles(lambda arrays: everyone(*arrays), population, tile)
