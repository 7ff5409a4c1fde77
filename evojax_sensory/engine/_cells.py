"""Sorts the cells of a sweep into groups that share one compiled program.

Floats and arrays are arguments of the program, so cells may differ in them. All else is part of it.
"""

import dataclasses
import functools
import warnings
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np

from ..compiler import Target
from ..evolution import Anatomy
from ._evolution import Evolution, Run
from ._judging import judge


@dataclasses.dataclass
class Group:
    """Cells with the same shapes. Leaves are known by their place in the flattened `Evolution`."""

    cells: dict[int, Evolution]
    compiled_in: frozenset[int] = frozenset()  # floats and arrays whose values the task needs while it is traced

    @functools.cached_property
    def first(self) -> Evolution:
        return next(iter(self.cells.values()))

    @functools.cached_property
    def anatomies(self) -> dict[str, Anatomy]:
        return self.first.anatomies()

    @functools.cached_property
    def leaves(self) -> dict[int, list[Any]]:
        return {index: jax.tree.leaves(cell) for index, cell in self.cells.items()}

    @functools.cached_property
    def arguments(self) -> list[int]:
        leaves = jax.tree.leaves(self.first)
        return [place for place, leaf in enumerate(leaves) if _is_data(leaf) and place not in self.compiled_in]

    @functools.cached_property
    def shared(self) -> dict[int, Any]:
        """The arrays that are the same in every cell, and so need not be copied for every run."""
        first, *others = self.leaves.values()
        arrays = {place: first[place] for place in self.arguments if eqx.is_array(first[place])}
        return {
            place: array
            for place, array in arrays.items()
            if all(leaves[place] is array or np.array_equal(leaves[place], array) for leaves in others)
        }

    def per_run(self, cells: Sequence[int]) -> dict[int, Any]:
        """The other arguments, stacked for runs of these cells."""
        places = [place for place in self.arguments if place not in self.shared]
        return {place: np.stack([self.leaves[cell][place] for cell in cells]) for place in places}

    def with_arguments(self, arguments: dict[int, Any]) -> Evolution:
        leaves, structure = jax.tree.flatten(self.first)
        merged = [arguments.get(place, leaf) for place, leaf in enumerate(leaves)]
        evolution: Evolution = jax.tree.unflatten(structure, merged)
        return evolution

    def settled(
        self, function: Callable[[Evolution], Any] | None = None, likely: frozenset[int] = frozenset()
    ) -> list["Group"]:
        """Split by the values that the first cell cannot be traced without, as in `int(duration / step)`.

        Args:
            function: what is to be traced; by default, a whole run.
            likely: the places of values that a similar cell needed. Trying those apart makes the search shorter.
        """
        leaves = jax.tree.leaves(self.first)

        def whole_run(evolution: Evolution) -> Any:
            run = Run(evolution, self.anatomies, jax.random.key(0), Target("cpu", plain=True))
            state = run.found({})
            return run.step(state), judge(run, state)

        def with_arguments(arguments: dict[int, Any]) -> Any:
            return (function or whole_run)(self.with_arguments(arguments))

        def can_trace(places: list[int]) -> bool:
            arguments = {place: jnp.asarray(leaves[place]) for place in places}
            try:
                with warnings.catch_warnings():
                    warnings.filterwarnings("error", message=STATIC_ARRAY_WARNING)
                    jax.eval_shape(with_arguments, arguments)
            except Exception:
                if not places:
                    raise
                return False
            return True

        def needed(places: list[int]) -> list[int]:
            if can_trace(places):
                return []
            half = len(places) // 2
            return places if half == 0 else needed(places[:half]) + needed(places[half:])

        can_trace([])  # a fault that has nothing to do with tracing the settings is the user's to see
        found = needed([place for place in self.arguments if place not in likely])
        found += [place for place in self.arguments if place in likely and not can_trace([place])]
        return group_cells(self.cells, self.compiled_in.union(found))


STATIC_ARRAY_WARNING = "A JAX array is being set as static"


def group_cells(cells: dict[int, Evolution], compiled_in: frozenset[int] = frozenset()) -> list[Group]:
    groups: dict[Hashable, dict[int, Evolution]] = {}
    for index, cell in cells.items():
        groups.setdefault(program_key(cell, compiled_in), {})[index] = cell
    return [Group(members, compiled_in) for members in groups.values()]


def program_key(cell: Evolution, compiled_in: frozenset[int] = frozenset()) -> Hashable:
    """Equal for cells that can share a program."""
    leaves, structure = jax.tree.flatten(cell)
    return structure, tuple(_mark(leaf, place in compiled_in) for place, leaf in enumerate(leaves))


def _is_data(leaf: Any) -> bool:
    return isinstance(leaf, float) or (eqx.is_array(leaf) and leaf.dtype.kind in "biufc")


def _mark(leaf: Any, compiled_in: bool) -> Hashable:
    """What must be equal about a leaf for cells to share a program."""
    if isinstance(leaf, float):
        return leaf if compiled_in else float
    if _is_data(leaf):
        return leaf.shape, leaf.dtype, np.asarray(leaf).tobytes() if compiled_in else None
    return (type(leaf), leaf) if isinstance(leaf, Hashable) else id(leaf)
