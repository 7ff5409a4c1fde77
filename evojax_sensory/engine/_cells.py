"""Sorts the cells of a sweep into groups that share one compiled program.

Floats and arrays are arguments of the program, so cells may differ in them. All else is part of it.
"""

import contextlib
import dataclasses
import functools
import warnings
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np

from ..compiler import Target
from ..evolution import Anatomy
from ._evolution import Evolution
from ._judging import judge
from ._run import Run

STATIC_ARRAY_WARNING = "A JAX array is being set as static"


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

        def is_shared(place: int) -> bool:
            array = first[place]
            if not eqx.is_array(array):
                return False
            return all(leaves[place] is array or np.array_equal(leaves[place], array) for leaves in others)

        return {place: first[place] for place in self.arguments if is_shared(place)}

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
        can_trace = functools.partial(self._can_trace, function or self._whole_run)
        can_trace([])  # a fault that has nothing to do with tracing the settings is the user's to see
        unlikely = [place for place in self.arguments if place not in likely]
        needed = _untraceable(unlikely, can_trace)
        needed += [place for place in self.arguments if place in likely and not can_trace([place])]
        return group_cells(self.cells, self.compiled_in.union(needed))

    def _whole_run(self, evolution: Evolution) -> Any:
        run = Run(evolution, self.anatomies, jax.random.key(0), Target("cpu", plain=True))
        state = run.found({})
        return run.step(state), judge(run, state)

    def _can_trace(self, function: Callable[[Evolution], Any], places: list[int]) -> bool:
        """Whether the function works with tracers in these places of the first cell. With none, a fault is raised."""
        leaves = jax.tree.leaves(self.first)
        arguments = {place: jnp.asarray(leaves[place]) for place in places}
        try:
            with static_arrays_refused():
                jax.eval_shape(lambda traced: function(self.with_arguments(traced)), arguments)
        except Exception:
            if not places:
                raise
            return False
        return True


def _untraceable(places: list[int], can_trace: Callable[[list[int]], bool]) -> list[int]:
    """Finds them by halving, since most places are traceable and each trial is slow."""
    if can_trace(places):
        return []
    if len(places) == 1:
        return places
    half = len(places) // 2
    return _untraceable(places[:half], can_trace) + _untraceable(places[half:], can_trace)


@contextlib.contextmanager
def static_arrays_refused() -> Iterator[None]:
    """Equinox only warns of a tracer in a static field, but that setting must then be compiled in."""
    with warnings.catch_warnings():
        warnings.filterwarnings("error", message=STATIC_ARRAY_WARNING)
        yield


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
        contents = np.asarray(leaf).tobytes() if compiled_in else None
        return leaf.shape, leaf.dtype, contents
    if isinstance(leaf, Hashable):
        return type(leaf), leaf
    return id(leaf)
