"""Finds the axes along which a loop's work is independent, as it is along runs, individuals and trials.

Axes that an operation takes element by element are linked. If any operation mixes the positions along one of them, as
a matrix product does, none of the linked axes is independent. No primitive needs a second rule for this: its one rule
is asked for an element at unknown positions, and we watch what it reads.
"""

import collections
import math
from typing import NamedTuple

from scipy.cluster.hierarchy import DisjointSet

from ._arrays import Budget, LazyArray
from ._indices import Index
from ._program import LoopOperation, Operation, Variable
from ._reductions import reduced_axes
from ._rules import element_of
from ._scalars import Scalar


class Axis(NamedTuple):
    variable: Variable
    number: int

    @property
    def length(self) -> int:
        return self.variable.shape[self.number]


class LinkedAxes(NamedTuple):
    """Axes of different variables, whose positions correspond throughout a loop."""

    axes: frozenset[Axis]
    length: int
    share_of_work: float  # that is done on variables which have one of them


class Links:
    """Sorts the axes of all the variables of a loop into linked sets.

    Attributes:
        carried: the variables that the loop carries, and likewise for each loop within it.
    """

    def __init__(self, loop: LoopOperation) -> None:
        self.carried: list[list[Variable]] = []
        self._sets: DisjointSet[Axis] = DisjointSet()
        self._mixed: set[Axis] = set()
        self._reduced: set[Axis] = set()  # mixed only in that they are summed over, or the like
        self._ending_apart: set[Axis] = set()  # along which a while loop ends at different times
        self._work: collections.Counter[Variable] = collections.Counter()  # the reads that it takes to compute each
        self._budget = Budget()
        self._add_loop(loop, repeats=1)

    def independent(self, variable: Variable) -> list[LinkedAxes]:
        """The axes of a variable along which nothing ever meets."""
        return [linked for linked in self._unmixed(variable) if linked.axes.isdisjoint(self._reduced)]

    def only_reduced(self, variable: Variable) -> list[LinkedAxes]:
        """Those along which things meet in reductions alone, and all at the same time."""
        reduced = [linked for linked in self._unmixed(variable) if not linked.axes.isdisjoint(self._reduced)]
        return [linked for linked in reduced if linked.axes.isdisjoint(self._ending_apart)]

    def _unmixed(self, variable: Variable) -> list[LinkedAxes]:
        found = []
        for axis in self._axes(variable):
            axes = frozenset(self._sets.subset(axis))
            variables = {each.variable for each in axes}
            # Two of them are on one variable in, say, the product of a vector with its own transpose.
            if axis.length > 1 and axes.isdisjoint(self._mixed) and len(variables) == len(axes):
                total = self._work.total()
                share = sum(self._work[each] for each in variables) / total if total else 1
                found.append(LinkedAxes(axes, axis.length, share))
        return found

    def _add_loop(self, loop: LoopOperation, repeats: int) -> None:
        self.carried.append([carry.now for carry in loop.carries])
        # Under vmap, a while loop's condition has an element for each position on the carry's first axes.
        going = [] if loop.going is None else self._axes(loop.going)
        self._ending_apart.update(going)
        for carry in loop.carries:
            axes = self._axes(carry.now)
            self._link(going, axes[: len(going)])
            for variable in (carry.start, carry.next, carry.final):
                self._link(axes, self._axes(variable))
        for whole, row in (*loop.inputs, *loop.outputs):
            steps, *others = self._axes(whole)
            self._mixed.add(steps)
            self._link(others, self._axes(row))
        for operation in loop.body:
            if isinstance(operation, LoopOperation):
                self._add_loop(operation, repeats * (operation.length or 1))
            elif 0 not in operation.result.shape:
                self._add_operation(operation, repeats)

    def _add_operation(self, operation: Operation, repeats: int) -> None:
        unknown_positions = {Scalar("i32"): axis for axis in self._axes(operation.result)}
        reduced = reduced_axes(operation)

        def watched(operand: Variable) -> LazyArray:
            axes = self._axes(operand)

            def element(index: Index) -> Scalar:
                for axis, position in zip(axes, index, strict=True):
                    of_result = unknown_positions.get(position) if isinstance(position, Scalar) else None
                    if of_result is not None and of_result.length == axis.length:
                        self._sets.merge(axis, of_result)
                    elif axis.number in reduced:
                        self._reduced.add(axis)
                    else:
                        self._mixed.add(axis)
                return Scalar(operand.ctype)

            # One term of a reduction shows what they all do.
            shape = tuple(1 if axis.number in reduced else axis.length for axis in axes)
            return LazyArray(shape, element, self._budget)

        reads_before = self._budget.reads
        element_of(operation, [watched(operand) for operand in operation.operands], tuple(unknown_positions))
        terms = math.prod(operation.operands[0].shape[axis] for axis in reduced)
        reads = terms * (self._budget.reads - reads_before)
        self._work[operation.result] = repeats * math.prod(operation.result.shape) * reads

    def _axes(self, variable: Variable) -> list[Axis]:
        axes = [Axis(variable, number) for number in range(len(variable.shape))]
        for axis in axes:
            self._sets.add(axis)
        return axes

    def _link(self, axes: list[Axis], others: list[Axis]) -> None:
        for axis, other in zip(axes, others, strict=True):
            self._sets.merge(axis, other)
