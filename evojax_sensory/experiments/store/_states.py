"""The engine's state under the names that a shard gives it. Every array has a row for each run."""

from typing import Any

import jax
from jaxtyping import PyTree

from ...engine import Population, RunState
from ._arrays import Arrays, prefixed, under
from ._genes import gene_arrays, packed_genes

GENERATION = "state.generation"
STAGES_PASSED = "state.stages_passed"
FAILED = "state.failed"
POPULATIONS = "state.populations."
_STREAK = "state.streak"


class OtherMemory(Exception):
    """The algorithm keeps other arrays between generations than those that were stored."""


def state_arrays(states: RunState) -> Arrays:
    arrays: dict[str, Any] = {
        GENERATION: states.generation,
        STAGES_PASSED: states.stages_passed,
        FAILED: states.failed,
    }
    for role, population in states.populations.items():
        arrays |= gene_arrays(population.genes, f"{POPULATIONS}{role}.genes")
        arrays |= prefixed(f"{POPULATIONS}{role}.fixed.", population.fixed)
        arrays |= prefixed(f"{POPULATIONS}{role}.memory.", _by_path(population.memory))
    if states.streak is not None:
        arrays[_STREAK] = states.streak
    return arrays


def stored_population(arrays: Arrays, role: str, memory_like: PyTree = None) -> Population:
    """Without `memory_like`, the algorithm's memory is left out."""
    genes = packed_genes(arrays, f"{POPULATIONS}{role}.genes")
    fixed: dict[str, Any] = under(f"{POPULATIONS}{role}.fixed.", arrays)
    if memory_like is None:
        return Population(genes, fixed, None)
    return Population(genes, fixed, _memory(under(f"{POPULATIONS}{role}.memory.", arrays), memory_like))


def stored_states(arrays: dict[str, Any], populations: dict[str, Population]) -> RunState:
    return RunState(arrays[GENERATION], arrays[STAGES_PASSED], arrays[FAILED], populations, arrays.get(_STREAK))


def _by_path(memory: PyTree) -> dict[str, Any]:
    leaves = jax.tree.leaves_with_path(memory)
    return {jax.tree_util.keystr(path, simple=True, separator="."): leaf for path, leaf in leaves}


def _memory(stored: Arrays, like: PyTree) -> PyTree:
    """Its names belong to the algorithm, or to a library. If they have changed, its arrays are known by their order."""
    wanted = _by_path(like)
    leaves = [stored[name] for name in wanted] if wanted.keys() == stored.keys() else list(stored.values())

    def layout(arrays: Any) -> list[tuple[Any, Any]]:
        return [(array.shape[1:], array.dtype) for array in arrays]

    if layout(leaves) != layout(wanted.values()):
        raise OtherMemory
    return jax.tree.unflatten(jax.tree.structure(like), leaves)
