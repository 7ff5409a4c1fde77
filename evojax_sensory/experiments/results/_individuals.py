"""Stored genes as animals that can be called."""

from collections.abc import Sequence
from typing import overload

import jax.numpy as jnp
from jaxtyping import PyTree

from ...evolution import Anatomy
from ..store import Arrays


class Individuals(Sequence[PyTree]):
    """A population. Each item is an individual that can be called, and `stacked` suits `population_map`."""

    def __init__(self, model: PyTree, arrays: Arrays) -> None:
        self._model, self._arrays = model, arrays

    def __len__(self) -> int:
        return len(next(iter(self._arrays.values())))

    @overload
    def __getitem__(self, index: int) -> PyTree: ...
    @overload
    def __getitem__(self, index: slice) -> "Individuals": ...
    def __getitem__(self, index: int | slice) -> PyTree:
        arrays = {name: array[index] for name, array in self._arrays.items()}
        if isinstance(index, slice):
            return Individuals(self._model, arrays)
        return Anatomy.assemble(self._model, {name: jnp.asarray(array) for name, array in arrays.items()})

    @property
    def stacked(self) -> PyTree:
        return Anatomy.assemble(self._model, {name: jnp.asarray(array) for name, array in self._arrays.items()})

    def __repr__(self) -> str:
        return f"<{len(self)} individuals: {type(self._model).__name__} with {', '.join(self._arrays)}>"
