"""The engine's state as the arrays of a shard. Every array has a row for each run."""

from collections.abc import Iterable
from typing import Any

import jax
import numpy as np
from jaxtyping import PyTree

from ...engine import Population, RunState
from . import _array_names as names
from ._arrays import Arrays, prefixed, under
from ._genes import gene_arrays, packed_genes


class OtherMemory(Exception):
    """The algorithm keeps other arrays between generations than those that were stored."""


def state_arrays(states: RunState) -> Arrays:
    arrays = {
        names.GENERATION: np.asarray(states.generation),
        names.STAGES_PASSED: np.asarray(states.stages_passed),
        names.FAILED: np.asarray(states.failed),
    }
    for role, population in states.populations.items():
        arrays |= gene_arrays(population.genes, names.population_genes(role))
        arrays |= prefixed(names.population_fixed(role), population.fixed)
        arrays |= prefixed(names.population_memory(role), _by_path(population.memory))
    if states.streak is not None:
        arrays[names.STREAK] = np.asarray(states.streak)
    return arrays


def stored_states(arrays: dict[str, Any], roles: list[str], like: RunState | None) -> RunState:
    """`like` shows the structure of the algorithm's memory, which is left out without it."""
    populations = {}
    for role in roles:
        memory_like = None if like is None else like.populations[role].memory
        populations[role] = _stored_population(arrays, role, memory_like)
    return RunState(
        generation=arrays[names.GENERATION],
        stages_passed=arrays[names.STAGES_PASSED],
        failed=arrays[names.FAILED],
        populations=populations,
        streak=arrays.get(names.STREAK),
    )


def _stored_population(arrays: Arrays, role: str, memory_like: PyTree) -> Population:
    genes = packed_genes(arrays, names.population_genes(role))
    fixed: dict[str, Any] = under(names.population_fixed(role), arrays)
    if memory_like is None:
        return Population(genes, fixed, memory=None)
    memory = _stored_memory(under(names.population_memory(role), arrays), memory_like)
    return Population(genes, fixed, memory)


def _stored_memory(stored: Arrays, like: PyTree) -> PyTree:
    """Its names belong to the algorithm, or to a library. If they have changed, its arrays are known by their order."""
    wanted = _by_path(like)
    has_same_names = wanted.keys() == stored.keys()
    order = wanted.keys() if has_same_names else stored.keys()
    leaves = [stored[name] for name in order]
    if _types_of_a_row(leaves) != _types_of_a_row(wanted.values()):
        raise OtherMemory
    return jax.tree.unflatten(jax.tree.structure(like), leaves)


def _types_of_a_row(arrays: Iterable[np.ndarray | jax.ShapeDtypeStruct]) -> list[tuple[tuple[int, ...], Any]]:
    return [(array.shape[1:], array.dtype) for array in arrays]


def _by_path(memory: PyTree) -> dict[str, Any]:
    leaves = jax.tree.leaves_with_path(memory)
    return {jax.tree_util.keystr(path, simple=True, separator="."): leaf for path, leaf in leaves}
