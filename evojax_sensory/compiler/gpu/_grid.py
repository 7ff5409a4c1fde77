"""Finds the axes along which a loop's work is independent: runs, individuals and trials. They become the threads.

Axes that an operation takes element by element are linked. If any operation mixes the positions along one of them, as
a sum does, none of the linked axes can be shared out. No primitive needs a second rule for this: its one rule is asked
for an element at unknown positions, and we watch what it reads.
"""

import collections
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from scipy.cluster.hierarchy import DisjointSet

from ._arrays import Budget, LazyArray
from ._indices import Index
from ._kernel import NotFusable
from ._program import LoopOperation, Operation, Variable
from ._rules import element_of
from ._scalars import Scalar

MOST_CARRIED = 200  # values in one thread, which has 255 registers
_MOST_REPEATED = 4  # how many times over the threads of an axis may do a step's work, for parts that lack that axis


class Axis(NamedTuple):
    variable: Variable
    number: int

    @property
    def length(self) -> int:
        return self.variable.shape[self.number]


class Grid:
    """The threads of a kernel. Each knows its coordinates, and holds the elements of every array that lie there."""

    def __init__(self, linked_axes: Sequence[set[Axis]]) -> None:
        self.shape = tuple(next(iter(axes)).length for axes in linked_axes)
        self.coordinates = [Scalar("i32", axes=frozenset([number])) for number in range(len(linked_axes))]
        self._grid_axis = {axis: number for number, axes in enumerate(linked_axes) for axis in axes}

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
    links = _Links()
    links.add_loop(loop)
    rows = [carry.now for carry in loop.carries] + [series.row for series in loop.outputs]
    candidates = max(map(links.independent_axes, rows), key=_threads)

    chosen: list[set[Axis]] = []
    for axes in sorted(candidates, key=links.share_of_work, reverse=True):
        share = links.share_of_work(axes)
        repeated = share + (1 - share) * _threads([axes])
        if repeated <= _MOST_REPEATED or _carried(links.carried, Grid(chosen)) > MOST_CARRIED:
            chosen.append(axes)

    grid = Grid([axes for axes in candidates if axes in chosen])
    if (carried := _carried(links.carried, grid)) > MOST_CARRIED:
        raise NotFusable(f"one trial carries {carried:,} values from step to step, and a thread holds {MOST_CARRIED}")
    return grid


def _threads(linked_axes: Sequence[set[Axis]]) -> int:
    return math.prod(next(iter(axes)).length for axes in linked_axes)


def _carried(by_loop: list[list[Variable]], grid: Grid) -> int:
    return max(sum(math.prod(grid.own_shape(variable)) for variable in variables) for variables in by_loop)


class _Links:
    """Sorts the axes of all variables into linked sets."""

    _MIXED = "mixed"  # is linked to every axis that cannot be shared out

    def __init__(self) -> None:
        self.sets: DisjointSet[Axis | str] = DisjointSet([self._MIXED])  # type: ignore[type-var]
        self.work: collections.Counter[Variable] = collections.Counter()  # the reads that it takes to compute each
        self.carried: list[list[Variable]] = []  # by each loop
        self.budget = Budget()

    def independent_axes(self, variable: Variable) -> list[set[Axis]]:
        independent = []
        for axis in self._axes(variable):
            linked = self.sets.subset(axis)
            if axis.length > 1 and self._MIXED not in linked and not _has_two_of_one_variable(linked):
                independent.append(linked)
        return independent

    def share_of_work(self, axes: set[Axis]) -> float:
        total = self.work.total()
        return sum(self.work[axis.variable] for axis in axes) / total if total else 1

    def add_loop(self, loop: LoopOperation, repeats: int = 1) -> None:
        self.carried.append([carry.now for carry in loop.carries])
        for start, now, next_, final in loop.carries:
            for other in (start, next_, final):
                self._link_all(self._axes(now), self._axes(other))
            if loop.going is not None:  # under vmap it has an element for each position on the carry's first axes
                self._link_all(self._axes(loop.going), self._axes(now)[: len(loop.going.shape)])
        for whole, row in (*loop.inputs, *loop.outputs):
            steps, *others = self._axes(whole)
            self.sets.merge(steps, self._MIXED)
            self._link_all(others, self._axes(row))
        for operation in loop.body:
            if isinstance(operation, LoopOperation):
                self.add_loop(operation, repeats * (operation.length or 1))
            elif 0 not in operation.result.shape:
                self._add_operation(operation, repeats)

    def _add_operation(self, operation: Operation, repeats: int) -> None:
        unknown = {Scalar("i32"): axis for axis in self._axes(operation.result)}

        def watched(operand: Variable) -> LazyArray:
            def element(index: Index) -> Scalar:
                for axis, position in zip(self._axes(operand), index, strict=True):
                    same = unknown.get(position) if isinstance(position, Scalar) else None
                    self.sets.merge(axis, same if same is not None and same.length == axis.length else self._MIXED)
                return Scalar(operand.ctype)

            return LazyArray(operand.shape, element, self.budget)

        reads_before = self.budget.reads
        element_of(operation, [watched(operand) for operand in operation.operands], tuple(unknown))
        self.work[operation.result] = repeats * math.prod(operation.result.shape) * (self.budget.reads - reads_before)

    def _axes(self, variable: Variable) -> list[Axis]:
        axes = [Axis(variable, number) for number in range(len(variable.shape))]
        for axis in axes:
            self.sets.add(axis)
        return axes

    def _link_all(self, axes: list[Axis], others: list[Axis]) -> None:
        for axis, other in zip(axes, others, strict=True):
            self.sets.merge(axis, other)


def _has_two_of_one_variable(axes: set[Axis]) -> bool:
    """As the product of a vector with its own transpose has."""
    return len({axis.variable for axis in axes}) < len(axes)
