"""How runs and individuals are spread over the devices. On a CPU, each core is a device."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import jax
import numpy as np
from jax import lax
from jax.sharding import Mesh
from jaxtyping import Array, PyTree

from ..compiler import evaluated, pad_population
from ..errors import InputError

RUNS = "runs"
INDIVIDUALS = "individuals"
_FEWEST_INDIVIDUALS = 64  # on one device; fewer would spend their time waiting for each other


class Layout(NamedTuple):
    mesh: Mesh
    per_device: int  # slots for runs
    at_once: int  # runs that are scored at the same time in one memory


def all_devices() -> list[Any]:
    """Those of this host, which must be the only one: each host would try to save runs that it does not hold."""
    hosts = jax.process_count()
    if hosts > 1:
        raise InputError(
            f"JAX is running on {hosts} hosts, as on a TPU slice or after jax.distributed.initialize(), and "
            "evolution uses the devices of one. Run it on a single host, or spread it over machines with --on slurm."
        )
    return list(jax.devices())


def layout_on_cores(runs: int, population: int, cores: Sequence[Any], most_at_once: int | None) -> Layout:
    """Cores share one memory, and each scores a run at a time. So fewer at once means fewer cores."""
    mesh = _device_mesh(runs, population, cores[:most_at_once])
    return Layout(mesh, math.ceil(runs / mesh.shape[RUNS]), mesh.size)


def layout_on_accelerators(runs: int, population: int, cards: Sequence[Any], most_at_once: int | None) -> Layout:
    """Each scores all of its runs together, or else takes them in turns of one size."""
    mesh = _device_mesh(runs, population, cards)
    share = math.ceil(runs / mesh.shape[RUNS])
    turns = math.ceil(share / most_at_once) if most_at_once else 1
    at_once = math.ceil(share / turns)
    return Layout(mesh, turns * at_once, at_once)


def in_turns(function: Callable[[PyTree], PyTree], rows: PyTree, at_once: int) -> PyTree:
    """`function(rows)`, a few rows at a time. Unlike `lax.map`'s batches, these can have a named axis."""
    count = _row_count(rows)
    if count == at_once:
        return function(rows)
    by_turn = jax.tree.map(lambda array: array.reshape(count // at_once, at_once, *array.shape[1:]), rows)
    results = lax.map(function, by_turn)
    return jax.tree.map(lambda array: array.reshape(count, *array.shape[2:]), results)


def without_empty_operands(function: Callable[..., PyTree]) -> Callable[..., PyTree]:
    """The same function, but it makes anew each empty array among its arguments and constants.

    An unused kind of gene is such an array. If `shard_map` reads one, JAX 0.11.2 crashes on several devices.
    """

    def anew_if_empty(array: Any) -> Any:
        return array if array.size else lax.full(array.shape, 0, array.dtype)

    def rewritten(*arguments: PyTree) -> PyTree:
        jaxpr, shapes = jax.make_jaxpr(function, return_shape=True)(*arguments)
        inputs = [anew_if_empty(array) for array in jax.tree.leaves(arguments)]
        results = evaluated(jaxpr, inputs, constants=[anew_if_empty(array) for array in jaxpr.consts])
        return jax.tree.unflatten(jax.tree.structure(shapes), results)

    return rewritten


def _device_mesh(runs: int, population: int, devices: Sequence[Any]) -> Mesh:
    """Runs go side by side. Devices that no run is left for take parts of the populations."""
    across_runs = min(runs, len(devices))
    devices_per_run = len(devices) // across_runs
    useful_parts = max(1, population // _FEWEST_INDIVIDUALS)
    across_individuals = min(devices_per_run, useful_parts)
    grid = np.array(devices[: across_runs * across_individuals]).reshape(across_runs, across_individuals)
    return Mesh(grid, (RUNS, INDIVIDUALS))


def spread_individuals(parts: int, function: Callable[[PyTree], PyTree], population: PyTree) -> PyTree:
    """Each of `parts` devices holds the whole population, scores its own part, and is told the others' scores."""
    if parts == 1:
        return function(population)
    size = _row_count(population)
    share = math.ceil(size / parts)
    start = share * lax.axis_index(INDIVIDUALS)

    def own_part(array: Array) -> Array:
        return lax.dynamic_slice_in_dim(pad_population(array, share * parts), start, share)

    def from_all_devices(array: Array) -> Array:
        gathered: Array = lax.all_gather(array, INDIVIDUALS, tiled=True)
        return gathered[:size]

    own_scores = function(jax.tree.map(own_part, population))
    return jax.tree.map(from_all_devices, own_scores)


def _row_count(tree: PyTree) -> int:
    return len(jax.tree.leaves(tree)[0])
