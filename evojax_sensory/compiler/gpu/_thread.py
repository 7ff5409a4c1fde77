"""Works out, as scalars and loops, what one thread of the grid computes."""

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import jax
import numpy as np

from ._arrays import Budget, LazyArray
from ._errors import NotFusable
from ._formulas import apply
from ._grid import MOST_CARRIED, Grid
from ._indices import Index, Position, all_of, are_equal, as_flag, as_scalar, minus, one_of, raveled, where
from ._program import Branch, CarriedArray, LoopOperation, Operation, Series, Variable
from ._rules import element_of
from ._scalars import Buffer, Carry, Loop, Scalar, Store, formula, literal
from ._types import CType
from ._warp import reduced_element, reduces_across_warp

_LARGEST_ARRAY = 2**31 - 1  # elements, since places are 32-bit integers
_LARGEST_BUFFER = 4096  # values. A card sets that much memory aside for every thread that it can run at once


class Output(NamedTuple):
    """An array that the kernel writes. The grid's axes come last in memory, so that neighbours write side by side."""

    pointer: Scalar
    variable: Variable
    order: list[int]  # the variable's axes, from the outermost in memory

    @property
    def stored_shape(self) -> tuple[int, ...]:
        return tuple(self.variable.shape[axis] for axis in self.order)

    def place_of(self, index: Index) -> Position:
        """Where an element of the variable lies in memory."""
        stored_index = [index[axis] for axis in self.order]
        return raveled(stored_index, self.stored_shape)


class Thread:
    """One thread's part of a loop.

    Attributes:
        inputs: the variable behind each pointer that it may read.
        outputs: one for each result of the loop.
        loop: the loop, with the loops within it and the stores of each step.
        final_stores: those that follow the loop, and write its final carry.
    """

    def __init__(self, views: Sequence[Operation], loop: LoopOperation, grid: Grid) -> None:
        """`views` give some of the loop's operands from arrays outside the kernel."""
        self.inputs: dict[Scalar, Variable] = {}
        self._grid = grid
        self._budget = Budget()
        self._arrays: dict[Variable, LazyArray] = {}
        for view in views:
            self._add_operation(view)

        output_for = {result: self._new_output(result) for result in loop.results}
        self.outputs = list(output_for.values())

        self.loop = self._new_loop(loop, parent=None)
        row_number = _row_number(loop, self.loop)
        for series in loop.ys:
            self.loop.stores += self._stores(output_for[series.whole], series.row, leading_index=(row_number,))

        self.final_stores: list[Store] = []
        for carry in loop.carries:
            self.final_stores += self._stores(output_for[carry.final], carry.final)

    # Arrays

    def _define(self, variable: Variable, element: Callable[[Index], Scalar]) -> None:
        self._arrays[variable] = LazyArray(variable.shape, element, self._budget)

    def _array(self, variable: Variable) -> LazyArray:
        """A variable that nothing has defined comes from outside the kernel."""
        if variable not in self._arrays:
            self._add_input(variable)
        return self._arrays[variable]

    def _own_elements(self, variable: Variable) -> list[Scalar]:
        array = self._array(variable)
        return [array[index] for index in self._grid.own_indices(variable)]

    def _add_operation(self, operation: Operation) -> None:
        operands = [self._array(operand) for operand in operation.operands]
        if reduces_across_warp(operation, self._grid):
            element = functools.partial(reduced_element, operation, operands[0], self._grid)
        else:
            element = functools.partial(element_of, operation, operands)
        self._define(operation.result, element)

    def _add_input(self, variable: Variable) -> None:
        pointer = _pointer_to(variable)
        self.inputs[pointer] = variable
        is_constant = not isinstance(variable.value, jax.Array)  # as a Python or a NumPy value is

        def element(index: Index) -> Scalar:
            place = raveled(index, variable.shape)
            if is_constant and isinstance(place, int):
                return literal(np.asarray(variable.value).flat[place], variable.ctype)
            return _read(pointer, place)

        self._define(variable, element)

    def _hold_in_registers(self, variable: Variable, scope: Loop | None, made_by: Loop | None = None) -> None:
        """Give a variable a new scalar for each of the thread's own elements."""
        axes = self._grid.varying_axes(variable)
        count = self._grid.own_size(variable)
        scalars = [Scalar(variable.ctype, scope=scope, axes=axes, made_by=made_by) for _ in range(count)]
        registers = np.array(scalars, dtype=object).reshape(self._grid.own_shape(variable))

        def element(index: Index) -> Scalar:
            own_index = self._grid.within_own(variable, index)
            # Known positions narrow the choice, and the others are compared with every option that is left.
            narrowing = [position if isinstance(position, int) else slice(None) for position in own_index]
            options = registers[(*narrowing, ...)]
            unknown_positions = [position for position in own_index if isinstance(position, Scalar)]
            place = raveled(unknown_positions, options.shape)
            return one_of(place, list(options.flat))

        self._define(variable, element)

    # Loops

    def _new_loop(self, operation: LoopOperation, parent: Loop | None) -> Loop:
        loop = Loop(parent, operation.length)
        for carry in operation.carries:
            self._hold_in_registers(carry.current, scope=loop)
            self._hold_in_registers(carry.final, scope=parent, made_by=loop)
        for series in operation.xs:
            self._read_row(series, _row_number(operation, loop))

        self._add_body(operation, loop)

        if operation.condition is not None:
            loop.condition = self._takes_another_step(operation.condition, operation.enclosing_branches)
        for carry in operation.carries:
            loop.carries += self._carried_scalars(carry, operation.condition)
        return loop

    def _read_row(self, series: Series, row_number: Position) -> None:
        whole = self._array(series.whole)
        self._define(series.row, lambda index: whole[(row_number, *index)])

    def _add_body(self, operation: LoopOperation, loop: Loop) -> None:
        for inner in operation.body:
            if isinstance(inner, LoopOperation):
                self._add_inner_loop(inner, parent=loop)
                continue
            self._add_operation(inner)
            # Taking small arrays in the program's order keeps Python's stack shallow. What is unused is never printed.
            if self._grid.own_size(inner.result) <= MOST_CARRIED:
                self._own_elements(inner.result)

    def _takes_another_step(self, condition: Variable, enclosing_branches: Sequence[Branch]) -> Scalar:
        """A while loop goes on if anything that the thread holds does, unless it is in a branch that is not taken."""
        anything_goes_on = literal(False, CType.BOOL)
        for goes_on in self._own_elements(condition):
            anything_goes_on = apply("or", anything_goes_on, goes_on)

        are_taken = []
        for branch in enclosing_branches:
            choice = self._array(branch.choice)[()]
            are_taken.append(are_equal(choice, branch.number))
        return as_flag(all_of([anything_goes_on, *are_taken]))

    def _carried_scalars(self, carry: CarriedArray, condition: Variable | None) -> list[Carry]:
        initial_values = self._own_elements(carry.initial)
        current_values = self._own_elements(carry.current)
        final_values = self._own_elements(carry.final)
        next_values = self._next_values(carry, condition)
        stages = zip(initial_values, current_values, next_values, final_values, strict=True)
        return [Carry(*scalars) for scalars in stages]

    def _next_values(self, carry: CarriedArray, condition: Variable | None) -> list[Scalar]:
        stepped_values = self._own_elements(carry.next)
        if condition is None or self._grid.own_size(condition) == 1:
            return stepped_values

        # The thread holds several things that stop at different times, and those that have stopped stay as they are.
        next_values = []
        for index, stepped in zip(self._grid.own_indices(carry.current), stepped_values, strict=True):
            goes_on = self._array(condition)[index[: len(condition.shape)]]
            current = self._array(carry.current)[index]
            next_values.append(where(goes_on, stepped, current))
        return next_values

    def _add_inner_loop(self, operation: LoopOperation, parent: Loop) -> None:
        if operation.length == 0:
            for carry in operation.carries:
                self._arrays[carry.final] = self._array(carry.initial)
            return
        loop = self._new_loop(operation, parent)
        for series in operation.ys:
            self._record_in_buffer(series, loop, _row_number(operation, loop))

    def _record_in_buffer(self, series: Series, loop: Loop, row_number: Position) -> None:
        """Keep what an inner loop gives at each step in a buffer of the thread's own."""
        whole, row = series
        size = self._grid.own_size(whole)
        if size > _LARGEST_BUFFER:
            raise NotFusable(f"a loop within it records {size:,} values for one trial")
        pointer = Scalar(whole.ctype, scope=loop.parent, axes=self._grid.varying_axes(whole), made_by=loop)
        loop.buffers.append(Buffer(pointer, max(size, 1)))  # C++ has no empty arrays
        shape = self._grid.own_shape(whole)

        def place_of(index: Index) -> Position:
            return raveled(self._grid.within_own(whole, index), shape)

        for index in self._grid.own_indices(row):
            place = place_of((row_number, *index))
            value = self._array(row)[index]
            loop.stores.append(Store(pointer, as_scalar(place), value, condition=as_flag(True)))
        self._define(whole, lambda index: _read(pointer, place_of(index)))

    # Results

    def _new_output(self, variable: Variable) -> Output:
        grid_axes = self._grid.axes_of(variable)
        own_axes = [axis for axis, grid_axis in enumerate(grid_axes) if grid_axis is None]
        shared_out = [grid_axes.index(grid_axis) for grid_axis in sorted(self._grid.varying_axes(variable))]
        return Output(_pointer_to(variable), variable, order=own_axes + shared_out)

    def _stores(self, output: Output, variable: Variable, leading_index: Index = ()) -> list[Store]:
        """`output[leading_index] = variable`. Of the threads that hold the same element, the first writes it."""
        varying_axes = self._grid.varying_axes(variable)
        other_coordinates = [
            coordinate for axis, coordinate in enumerate(self._grid.coordinates) if axis not in varying_axes
        ]
        is_first = as_flag(all_of(are_equal(coordinate, 0) for coordinate in other_coordinates))

        stores = []
        for index in self._grid.own_indices(variable):
            place = output.place_of((*leading_index, *index))
            value = self._array(variable)[index]
            stores.append(Store(output.pointer, as_scalar(place), value, condition=is_first))
        return stores


def _row_number(operation: LoopOperation, loop: Loop) -> Position:
    """The row of its `xs` and `ys` that a scan is at."""
    if operation.length is not None and operation.reverse:
        return minus(operation.length - 1, loop.step)
    return loop.step


def _pointer_to(variable: Variable) -> Scalar:
    if variable.size > _LARGEST_ARRAY:
        raise NotFusable(f"one of its arrays has {variable.size:,} elements")
    return Scalar(variable.ctype)


def _read(pointer: Scalar, place: Position) -> Scalar:
    return formula("{0}[{1}]", pointer.ctype, pointer, as_scalar(place))
