"""Shares a loop out among threads.

There is a thread for each position along the independent axes: for each trial of each individual of each run. If one
trial is still too large for a thread, as a map that learns is, the 32 threads of a warp share its units.
"""

import itertools
import math
from collections.abc import Iterator, Sequence

from ._errors import NotFusable
from ._indices import Index, Position, as_scalar, clamped
from ._links import Axis, LinkedAxes, Links
from ._program import LoopOperation, Variable
from ._scalars import Scalar
from ._types import CType

WARP = 32  # threads that a card runs in step, and that can read each other's registers
MOST_CARRIED = 200  # values in one thread, which has 255 registers
_MOST_REPEATED = 4  # how many times over the threads of an axis may do a step's work, for parts that lack that axis


class Grid:
    """The threads of a kernel. Each knows its coordinates, and holds the elements of every array that lie there.

    What a thread holds of an array is called its *own* part.

    Attributes:
        shape: the lengths of the arrays' axes that are shared out.
        extents: the same, but rounded up to whole warps along `warp_axis`.
        positions: a thread's place within those extents.
        coordinates: its place within `shape`. Threads beyond the end of an axis repeat its last position.
        warp_axis: the axis whose positions the threads of a warp share, if any. It is the last.
        copies_in_warp: how many positions along that axis one thread takes.
    """

    def __init__(self, independent: Sequence[LinkedAxes], in_warp: LinkedAxes | None = None) -> None:
        linked_axes = list(independent)
        if in_warp is not None:
            linked_axes.append(in_warp)

        self._grid_axis: dict[Axis, int] = {}
        for number, linked in enumerate(linked_axes):
            self._grid_axis |= dict.fromkeys(linked.axes, number)

        self.shape = tuple(linked.length for linked in linked_axes)
        self.extents = list(self.shape)
        self.positions = [Scalar(CType.I32, axes=frozenset([number])) for number in range(len(linked_axes))]
        self.coordinates = list(self.positions)
        self.warp_axis: int | None = None
        self.copies_in_warp = 1
        if in_warp is not None:
            self.warp_axis = len(independent)
            self.copies_in_warp = math.ceil(in_warp.length / WARP)
            self.extents[-1] = WARP * self.copies_in_warp
            self.coordinates[-1] = as_scalar(clamped(self.positions[-1], in_warp.length - 1))

    def axes_of(self, variable: Variable) -> list[int | None]:
        """For each axis of a variable, the grid's axis that it lies along, if any."""
        return [self._grid_axis.get(Axis(variable, number)) for number in range(len(variable.shape))]

    def varying_axes(self, variable: Variable) -> frozenset[int]:
        """The grid's axes along which threads hold different parts of a variable."""
        return frozenset(axis for axis in self.axes_of(variable) if axis is not None)

    def own_shape(self, variable: Variable) -> tuple[int, ...]:
        """The shape of the part that one thread holds."""
        axes = zip(variable.shape, self.axes_of(variable), strict=True)
        return tuple(length for length, grid_axis in axes if grid_axis is None)

    def own_size(self, variable: Variable) -> int:
        return math.prod(self.own_shape(variable))

    def own_indices(self, variable: Variable) -> Iterator[Index]:
        """The index into the whole array of each element that a thread holds."""
        positions_by_axis: list[Sequence[Position]] = []
        for length, grid_axis in zip(variable.shape, self.axes_of(variable), strict=True):
            if grid_axis is None:
                positions_by_axis.append(range(length))
            else:
                positions_by_axis.append([self.coordinates[grid_axis]])
        return itertools.product(*positions_by_axis)

    def within_own(self, variable: Variable, index: Index) -> Index:
        """An index into the whole array, as one into the thread's own part."""
        own_index = []
        for position, grid_axis in zip(index, self.axes_of(variable), strict=True):
            if grid_axis is None:
                own_index.append(position)
            elif position is not self.coordinates[grid_axis]:
                raise NotFusable("one thread would need what another holds")
        return tuple(own_index)


def grid_for(loop: LoopOperation) -> Grid:
    """A thread for each trial if its carry fits in registers, and otherwise a warp for each."""
    links = Links(loop)
    independent = _axes_worth_threads(_most_independent_axes(loop, links), links)
    thread_for_each = Grid(independent)
    if _fits(thread_for_each, links):
        return thread_for_each

    all_carried = itertools.chain.from_iterable(links.carried_by_loop)
    largest = max(all_carried, key=lambda variable: variable.size)
    longest_first = sorted(links.only_reduced(largest), key=lambda linked: linked.length, reverse=True)
    for linked in longest_first:
        warp_for_each = Grid(independent, in_warp=linked)
        if _fits(warp_for_each, links):
            return warp_for_each

    carried = _most_carried(thread_for_each, links)
    raise NotFusable(f"one trial carries {carried:,} values, which do not fit in registers")


def _most_independent_axes(loop: LoopOperation, links: Links) -> list[LinkedAxes]:
    """The independent axes of whichever result of a step would give the most threads."""

    def threads(axes: list[LinkedAxes]) -> int:
        return math.prod(linked.length for linked in axes)

    results_of_a_step = [carry.current for carry in loop.carries] + [series.row for series in loop.ys]
    axes_by_result = [links.independent(variable) for variable in results_of_a_step]
    return max(axes_by_result, key=threads)


def _axes_worth_threads(candidates: list[LinkedAxes], links: Links) -> list[LinkedAxes]:
    """An axis that most of the work lacks, such as the bins of a tally, is kept within a thread if it fits there."""
    chosen: list[LinkedAxes] = []
    for linked in sorted(candidates, key=lambda linked: linked.share_of_work, reverse=True):
        # The work that has the axis is done once. The rest is done again by every thread along it.
        times_over = linked.share_of_work + (1 - linked.share_of_work) * linked.length
        if times_over <= _MOST_REPEATED or not _fits(Grid(chosen), links):
            chosen.append(linked)
    return [linked for linked in candidates if linked in chosen]  # in the order of the arrays' own axes


def _fits(grid: Grid, links: Links) -> bool:
    return _most_carried(grid, links) <= MOST_CARRIED


def _most_carried(grid: Grid, links: Links) -> int:
    """The most values that a thread would carry through any loop."""

    def values_held(variable: Variable) -> int:
        if grid.warp_axis in grid.varying_axes(variable):
            return grid.copies_in_warp * grid.own_size(variable)
        return grid.own_size(variable)

    totals = [sum(values_held(variable) for variable in carried) for carried in links.carried_by_loop]
    return max(totals)
