"""`population_map`: one individual's function, applied to a whole population."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array
from jax.extend import core
from jaxtyping import PyTree

from ._dependence import largest_mapped_array
from ._jaxprs import Jaxpr, calls_python
from ._target import Target
from ._tiles import Layout, even_tile, in_tiles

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

        def of_one_individual(*arrays: Array) -> PyTree:
            return function(jax.tree.unflatten(structure, arrays), shared)

        arrays = [jnp.asarray(leaf) for leaf in leaves]
        row_types = [_type_of_a_row(array) for array in arrays]
        jaxpr, result_shapes = jax.make_jaxpr(of_one_individual, return_shape=True)(*row_types)
        results = _map_jaxpr(jaxpr, arrays, target, layout)
        return jax.tree.unflatten(jax.tree.structure(result_shapes), results)

    return mapped


def _map_jaxpr(jaxpr: Jaxpr, population: list[Array], target: Target, layout: Layout) -> list[Array]:
    # Tiles are padded and lanes take every branch, so they would print or call back when nobody asked for it.
    if jaxpr.effects or calls_python(jaxpr):
        return list(jax.vmap(core.jaxpr_as_fun(jaxpr))(*population))
    if target.platform != "cpu":
        return _on_an_accelerator(jaxpr, population, target)
    from . import cpu

    return cpu.map_population(jaxpr, population, layout)


def _common_length(leaves: list[Any]) -> int:
    shapes = [jnp.shape(leaf) for leaf in leaves]
    first_axes = {shape[:1] for shape in shapes}
    if len(first_axes) != 1 or first_axes == {()}:
        raise ValueError(f"Every array of a population needs the same first axis, got shapes {shapes}.")
    return shapes[0][0]


def _type_of_a_row(array: Array) -> jax.ShapeDtypeStruct:
    return jax.ShapeDtypeStruct(array.shape[1:], array.dtype, weak_type=jax.typeof(array).weak_type)


def _on_an_accelerator(jaxpr: Jaxpr, population: list[Array], target: Target) -> list[Array]:
    """`vmap` itself launches the fewest kernels. Only a population that would fill the memory is split."""
    of_one_individual = target.with_fused_loops(core.jaxpr_as_fun(jaxpr))
    of_a_tile = jax.vmap(of_one_individual)
    tile = even_tile(len(population[0]), most=_ACCELERATOR_VALUES // largest_mapped_array(jaxpr))
    return in_tiles(lambda arrays: of_a_tile(*arrays), population, tile)
