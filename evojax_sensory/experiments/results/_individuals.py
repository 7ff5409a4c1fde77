"""Stored genes as animals that can be called."""

from collections.abc import Sequence
from typing import Any, overload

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
    def __getitem__(self, index: int) -> PyTree: ...
    @overload
    def __getitem__(self, index: slice) -> "Individuals": ...
    def __getitem__(self, index: int | slice) -> PyTree:
        arrays = {name: array[index] for name, array in self._arrays.items()}
        if isinstance(index, slice):
            return Individuals(self._models[index], arrays)
        return Anatomy.assemble(self._models[index], {name: jnp.asarray(array) for name, array in arrays.items()})

    @property
    def stacked(self) -> PyTree:
        """All of them on a first axis. A Python number in which they differ becomes an array too."""
        distinct = list({id(model): model for model in self._models}.values())
        if len({jax.tree.structure(model) for model in distinct}) > 1:
            raise InputError(_UNLIKE)
        model = distinct[0] if len(distinct) == 1 else jax.tree.map(_shared_or_stacked, *self._models)
        return Anatomy.assemble(model, {name: jnp.asarray(array) for name, array in self._arrays.items()})

    def __repr__(self) -> str:
        kind = type(self._models[0]).__name__ if self._models else "none"
        return f"<{len(self)} individuals: {kind} with {', '.join(self._arrays)}>"


def _shared_or_stacked(*leaves: Any) -> Any:
    if all(leaf == leaves[0] for leaf in leaves):
        return leaves[0]
    if not all(isinstance(leaf, float) for leaf in leaves):  # a whole number may be a size or a count of steps
        raise InputError(_UNLIKE)
    return jnp.array(leaves)
