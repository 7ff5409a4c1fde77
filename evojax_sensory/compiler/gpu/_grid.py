"""Shares a loop out among threads.

There is a thread for each position along the independent axes: for each trial of each individual of each run. If one
trial is still too large for a thread, as a map that learns is, the 32 threads of a warp share its units.
"""

import itertools
import math
from collections.abc import Iterator, Sequence

from ._indices import Index, as_scalar, clamped
from ._kernel import NotFusable
from ._links import Axis, LinkedAxes, Links
from ._program import LoopOperation, Variable
from ._scalars import Scalar

WARP = 32  # threads that a card runs in step, and that can read each other's registers
MOST_CARRIED = 200  # values in one thread, which has 255 registers
_MOST_REPEATED = 4  # how many times over the threads of an axis may do a step's work, for parts that lack that axis


class Grid:
    """The threads of a kernel. Each knows its coordinates, and holds the elements of every array that lie there.

    Attributes:
        shape: the lengths of the arrays' axes.
        extents: the same, but rounded up to whole warps along `warp_axis`, which is the last if there is one.
        positions: a thread's place within those extents.
        coordinates: its place within `shape`.
    """

    def __init__(self, independent: Sequence[LinkedAxes], in_warp: LinkedAxes | None = None) -> None:
        linked_axes = [*independent] if in_warp is None else [*independent, in_warp]
        self.shape = tuple(linked.length for linked in linked_axes)
        self.extents = list(self.shape)
        self.positions = [Scalar("i32", axes=frozenset([number])) for number in range(len(linked_axes))]
        self.coordinates = list(self.positions)
        self.warp_axis = None if in_warp is None else len(independent)
        if in_warp is not None:
            self.extents[-1] = WARP * math.ceil(in_warp.length / WARP)
            self.coordinates[-1] = as_scalar(clamped(self.positions[-1], in_warp.length - 1))
        self._grid_axis = {axis: number for number, linked in enumerate(linked_axes) for axis in linked.axes}

    def axes_of(self, variable: Variable) -> list[int | None]:
        """For each axis of a variable, the grid's axis that it lies along, if any."""
        return [self._grid_axis.get(Axis(variable, number)) for number in range(len(variable.shape))]

    def own_shape(self, variable: Variable) -> tuple[int, ...]:
        """The shape of the part that one thread holds."""
        return tuple(
            length for length, axis in zip(variable.shape, self.axes_of(variable), strict=True) if axis is None
        )

    def own_indices(self, variable: Variable) -> Iterator[Index]:
        positions = [
            range(length) if axis is None else [self.coordinates[axis]]
            for length, axis in zip(variable.shape, self.axes_of(variable), strict=True)
        ]
        return itertools.product(*positions)

    def within_own(self, variable: Variable, index: Index) -> Index:
        """An index into the whole array, as one into the thread's own part."""
        axes = self.axes_of(variable)
        for position, axis in zip(index, axes, strict=True):
            if axis is not None and position is not self.coordinates[axis]:
                raise NotFusable("one thread would need what another holds")
        return tuple(position for position, axis in zip(index, axes, strict=True) if axis is None)


def grid_for(loop: LoopOperation) -> Grid:
    links = Links(loop)
    rows = [carry.now for carry in loop.carries] + [series.row for series in loop.outputs]
    candidates = max(map(links.independent, rows), key=lambda each: math.prod(linked.length for linked in each))

    def fits(grid: Grid) -> bool:
        return _carried(links, grid) <= MOST_CARRIED

    # An axis that most of the work lacks, such as the bins of a tally, is better kept within a thread.
    chosen: list[LinkedAxes] = []
    for linked in sorted(candidates, key=lambda linked: linked.share_of_work, reverse=True):
        repeated = linked.share_of_work + (1 - linked.share_of_work) * linked.length
        if repeated <= _MOST_REPEATED or not fits(Grid(chosen)):
            chosen.append(linked)
    independent = [linked for linked in candidates if linked in chosen]
    if fits(alone := Grid(independent)):
        return alone

    largest = max(itertools.chain(*links.carried), key=lambda variable: math.prod(variable.shape))
    for linked in sorted(links.only_reduced(largest), key=lambda linked: linked.length, reverse=True):
        if fits(together := Grid(independent, in_warp=linked)):
            return together
    raise NotFusable(f"one trial carries {_carried(links, alone):,} values, which do not fit in registers")


def _carried(links: Links, grid: Grid) -> int:
    """The most values that a thread would carry through any loop."""

    def held(variable: Variable) -> int:
        is_in_warp = grid.warp_axis is not None and grid.warp_axis in grid.axes_of(variable)
        copies = grid.extents[-1] // WARP if is_in_warp else 1
        return copies * math.prod(grid.own_shape(variable))

    return max(sum(map(held, variables)) for variables in links.carried)
