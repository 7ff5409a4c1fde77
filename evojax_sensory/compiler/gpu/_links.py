"""Finds the axes along which a loop's work is independent, as it is along runs, individuals and trials.

Axes that an operation takes element by element are *linked*. If any operation *mixes* the positions along one of them,
as a matrix product does, none of the linked axes is independent. No primitive needs a second rule for this: its one
rule is asked for an element at unknown positions, and we watch what it reads.
"""

import collections
import math
from typing import NamedTuple

from scipy.cluster.hierarchy import DisjointSet

from ._arrays import Budget, LazyArray
from ._indices import Index, Position
from ._program import LoopOperation, Operation, Variable
from ._reductions import reduced_axes
from ._rules import element_of
from ._scalars import Scalar
from ._types import CType


class Axis(NamedTuple):
    """One axis of one variable."""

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
        carried_by_loop: the variables that the loop carries, and likewise for each loop within it.
    """

    def __init__(self, loop: LoopOperation) -> None:
        self.carried_by_loop: list[list[Variable]] = []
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
        """The axes of a variable along which things meet in reductions alone, and all at the same time."""
        reduced = [linked for linked in self._unmixed(variable) if not linked.axes.isdisjoint(self._reduced)]
        return [linked for linked in reduced if linked.axes.isdisjoint(self._ending_apart)]

    def _unmixed(self, variable: Variable) -> list[LinkedAxes]:
        found = []
        for axis in self._axes(variable):
            axes = frozenset(self._sets.subset(axis))
            variables = {linked.variable for linked in axes}
            # Two of them are on one variable in, say, the product of a vector with its own transpose.
            meets_itself = len(variables) < len(axes)
            if axis.length > 1 and axes.isdisjoint(self._mixed) and not meets_itself:
                found.append(LinkedAxes(axes, axis.length, self._share_of_work(variables)))
        return found

    def _share_of_work(self, variables: set[Variable]) -> float:
        total = self._work.total()
        if total == 0:
            return 1.0
        return sum(self._work[variable] for variable in variables) / total

    def _add_loop(self, loop: LoopOperation, repeats: int) -> None:
        """`repeats` is how often its body runs in one step of the outermost loop."""
        self.carried_by_loop.append([carry.current for carry in loop.carries])

        # Under vmap, a while loop's condition has an element for each position on the carry's first axes.
        condition_axes = [] if loop.condition is None else self._axes(loop.condition)
        self._ending_apart.update(condition_axes)
        for carry in loop.carries:
            carry_axes = self._axes(carry.current)
            self._link(condition_axes, carry_axes[: len(condition_axes)])
            for variable in (carry.initial, carry.next, carry.final):
                self._link(carry_axes, self._axes(variable))

        for series in (*loop.xs, *loop.ys):
            axis_of_steps, *other_axes = self._axes(series.whole)
            self._mixed.add(axis_of_steps)
            self._link(other_axes, self._axes(series.row))

        for operation in loop.body:
            if isinstance(operation, LoopOperation):
                steps = 1 if operation.length is None else max(operation.length, 1)
                self._add_loop(operation, repeats * steps)
            elif operation.result.size > 0:
                self._add_operation(operation, repeats)

    def _add_operation(self, operation: Operation, repeats: int) -> None:
        """Ask for one element of the result, at a position that is unknown along every axis."""
        result_axis_at: dict[Position, Axis] = {Scalar(CType.I32): axis for axis in self._axes(operation.result)}
        reduced = reduced_axes(operation)
        operands = [self._watched(operand, reduced, result_axis_at) for operand in operation.operands]

        reads_before = self._budget.reads
        element_of(operation, operands, index=tuple(result_axis_at))
        reads_for_a_term = self._budget.reads - reads_before

        terms = math.prod(operation.operands[0].shape[axis] for axis in reduced)
        self._work[operation.result] = repeats * operation.result.size * terms * reads_for_a_term

    def _watched(self, operand: Variable, reduced: tuple[int, ...], result_axis_at: dict[Position, Axis]) -> LazyArray:
        """A stand-in for an operand, which notes where it is read."""
        axes = self._axes(operand)

        def element(index: Index) -> Scalar:
            for axis, position in zip(axes, index, strict=True):
                result_axis = result_axis_at.get(position)
                if result_axis is not None and result_axis.length == axis.length:
                    self._sets.merge(axis, result_axis)
                elif axis.number in reduced:
                    self._reduced.add(axis)
                else:
                    self._mixed.add(axis)
            return Scalar(operand.ctype)

        # One term of a reduction shows what they all do.
        shape = tuple(1 if axis.number in reduced else axis.length for axis in axes)
        return LazyArray(shape, element, self._budget)

    def _axes(self, variable: Variable) -> list[Axis]:
        """The axes of a variable. Any that is new starts a set of its own."""
        axes = [Axis(variable, number) for number in range(len(variable.shape))]
        for axis in axes:
            self._sets.add(axis)
        return axes

    def _link(self, axes: list[Axis], others: list[Axis]) -> None:
        for axis, other in zip(axes, others, strict=True):
            self._sets.merge(axis, other)
