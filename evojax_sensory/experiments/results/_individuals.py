"""Stored genes as animals that can be called."""

import operator
from collections.abc import Sequence
from typing import SupportsIndex, overload

import jax
import jax.numpy as jnp
from jaxtyping import PyTree

from ...errors import InputError
from ...evolution import Anatomy
from ..store import Arrays

_UNLIKE = "These individuals differ in more than their numbers, so they cannot be stacked. Ask for one cell's runs."


class Individuals(Sequence[PyTree]):
    """A population. Each item is an individual that can be called, and `stacked` suits `population_map`."""

    def __init__(self, models: Sequence[PyTree], arrays: Arrays) -> None:
        """`models` has for each individual all that is not an array, which may differ between the cells of a sweep."""
        self._models = models
        self._arrays = arrays

    def __len__(self) -> int:
        return len(self._models)

    @overload
    def __getitem__(self, index: SupportsIndex) -> PyTree: ...
    @overload
    def __getitem__(self, index: slice) -> "Individuals": ...
    def __getitem__(self, index: SupportsIndex | slice) -> PyTree:
        if isinstance(index, slice):
            return Individuals(self._models[index], {name: array[index] for name, array in self._arrays.items()})
        row = operator.index(index)
        return _assembled(self._models[row], {name: array[row, ...] for name, array in self._arrays.items()})

    @property
    def stacked(self) -> PyTree:
        """All of them on a first axis. A Python number in which they differ becomes an array too."""
        return _assembled(self._common_model(), self._arrays)

    def _common_model(self) -> PyTree:
        distinct = {id(model): model for model in self._models}  # the runs of one cell share theirs
        if len(distinct) == 1:
            return self._models[0]
        structures = {jax.tree.structure(model) for model in distinct.values()}
        if len(structures) > 1:
            raise InputError(_UNLIKE)
        return jax.tree.map(_shared_or_stacked, *self._models)

    def __repr__(self) -> str:
        kind = type(self._models[0]).__name__ if self._models else "none"
        return f"<{len(self)} individuals: {kind} with {', '.join(self._arrays)}>"


def _assembled(model: PyTree, arrays: Arrays) -> PyTree:
    return Anatomy.assemble(model, {name: jnp.asarray(array) for name, array in arrays.items()})


def _shared_or_stacked(*leaves: object) -> object:
    if all(leaf == leaves[0] for leaf in leaves):
        return leaves[0]
    if not all(isinstance(leaf, float) for leaf in leaves):  # a whole number may be a size or a count of steps
        raise InputError(_UNLIKE)
    return jnp.array(leaves)
