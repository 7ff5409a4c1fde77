"""Works out, as scalars and loops, what one thread of the grid computes."""

import functools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import numpy as np

from ._arrays import Budget, LazyArray
from ._formulas import apply
from ._grid import MOST_CARRIED, Grid
from ._indices import Index, Position, all_of, are_equal, as_flag, as_scalar, minus, one_of, raveled, where
from ._kernel import NotFusable
from ._program import CarriedArray, LoopOperation, Operation, Series, Variable
from ._rules import element_of
from ._scalars import Buffer, Carry, Loop, Scalar, Store, formula, literal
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


class Thread:
    """One thread's part of a loop.

    Attributes:
        inputs: the array behind each pointer that it may read.
        outputs: one for each result of the loop.
        loop: with the loops within it, and the stores of each step.
        stores: of what the loop ends with.
    """

    def __init__(self, preamble: Sequence[Operation], loop: LoopOperation, grid: Grid) -> None:
        """`preamble` gives some of the loop's operands from arrays outside the kernel."""
        self.grid = grid
        self.inputs: dict[Scalar, Any] = {}
        self._budget = Budget()
        self._arrays: dict[Variable, LazyArray] = {}
        for operation in preamble:
            self._define(operation)
        outputs = {result: self._output(result) for result in loop.results}
        self.outputs = list(outputs.values())

        self.loop = self._loop(loop, parent=None)
        for whole, row in loop.outputs:
            self.loop.stores += self._written(outputs[whole], row, (_position_of_step(loop, self.loop),))
        self.stores = [store for carry in loop.carries for store in self._written(outputs[carry.final], carry.final)]

    # Arrays

    def _array(self, variable: Variable) -> LazyArray:
        if variable not in self._arrays:
            self._arrays[variable] = self._from_outside(variable)
        return self._arrays[variable]

    def _own_elements(self, variable: Variable) -> list[Scalar]:
        array = self._array(variable)
        return [array[index] for index in self.grid.own_indices(variable)]

    def _define(self, operation: Operation) -> None:
        operands = [self._array(operand) for operand in operation.operands]
        if reduces_across_warp(operation, self.grid):
            element = functools.partial(reduced_element, operation, operands[0], self.grid)
        else:
            element = functools.partial(element_of, operation, operands)
        self._arrays[operation.result] = LazyArray(operation.result.shape, element, self._budget)

    def _from_outside(self, variable: Variable) -> LazyArray:
        pointer = _pointer(variable)
        self.inputs[pointer] = variable.value
        is_known = not isinstance(variable.value, jax.Array)  # a Python or NumPy constant

        def element(index: Index) -> Scalar:
            place = raveled(index, variable.shape)
            if is_known and isinstance(place, int):
                return literal(np.asarray(variable.value).flat[place], variable.ctype)
            return _read(pointer, place)

        return LazyArray(variable.shape, element, self._budget)

    def _hold_in_registers(self, variable: Variable, scalars: list[Scalar]) -> None:
        shape = self.grid.own_shape(variable)
        registers = np.array(scalars, dtype=object).reshape(shape)

        def element(index: Index) -> Scalar:
            own_index = self.grid.within_own(variable, index)
            # Known positions narrow the choice, and the others are compared with every option that is left.
            options = registers[(*(each if isinstance(each, int) else slice(None) for each in own_index), ...)]
            place = raveled([each for each in own_index if isinstance(each, Scalar)], options.shape)
            return one_of(place, list(options.flat))

        self._arrays[variable] = LazyArray(variable.shape, element, self._budget)

    # Loops

    def _loop(self, operation: LoopOperation, parent: Loop | None) -> Loop:
        loop = Loop(parent, operation.length)
        for carry in operation.carries:
            self._hold_in_registers(carry.now, self._new_scalars(carry.now, scope=loop))
            self._hold_in_registers(carry.final, self._new_scalars(carry.final, scope=parent, made_by=loop))
        for series in operation.inputs:
            self._read_row(series, _position_of_step(operation, loop))

        for inner in operation.body:
            if isinstance(inner, LoopOperation):
                self._inner_loop(inner, loop)
                continue
            self._define(inner)
            # Taking small arrays in the program's order keeps Python's stack shallow. What is unused is never printed.
            if math.prod(self.grid.own_shape(inner.result)) <= MOST_CARRIED:
                self._own_elements(inner.result)

        if operation.going is not None:
            loop.going = self._is_going(operation.going, operation)
        for carry in operation.carries:
            starts, nows, finals = map(self._own_elements, (carry.start, carry.now, carry.final))
            loop.carries += map(Carry, starts, nows, self._nexts(carry, operation.going), finals)
        return loop

    def _new_scalars(self, variable: Variable, scope: Loop | None, made_by: Loop | None = None) -> list[Scalar]:
        count = math.prod(self.grid.own_shape(variable))
        return [Scalar(variable.ctype, scope=scope, axes=self._axes(variable), made_by=made_by) for _ in range(count)]

    def _axes(self, variable: Variable) -> frozenset[int]:
        return frozenset(axis for axis in self.grid.axes_of(variable) if axis is not None)

    def _read_row(self, series: Series, step: Position) -> None:
        whole = self._array(series.whole)
        self._arrays[series.row] = LazyArray(series.row.shape, lambda index: whole[(step, *index)], self._budget)

    def _is_going(self, going: Variable, operation: LoopOperation) -> Scalar:
        any_going = functools.reduce(functools.partial(apply, "or"), self._own_elements(going), literal(False, "bool"))
        taken = [are_equal(self._array(choice)[()], number) for choice, number in operation.branches]
        return as_flag(all_of([any_going, *taken]))

    def _nexts(self, carry: CarriedArray, going: Variable | None) -> list[Scalar]:
        nexts = self._own_elements(carry.next)
        if going is None or math.prod(self.grid.own_shape(going)) == 1:
            return nexts
        # The thread holds several things that stop at different times, and those that have stopped stay as they are.
        flags = [self._array(going)[index[: len(going.shape)]] for index in self.grid.own_indices(carry.now)]
        return list(map(where, flags, nexts, self._own_elements(carry.now)))

    def _inner_loop(self, operation: LoopOperation, parent: Loop) -> None:
        if operation.length == 0:
            for carry in operation.carries:
                self._arrays[carry.final] = self._array(carry.start)
            return
        loop = self._loop(operation, parent)
        for series in operation.outputs:
            self._record(series, loop, _position_of_step(operation, loop))

    def _record(self, series: Series, loop: Loop, step: Position) -> None:
        """Keep what an inner loop gives at each step in a buffer of the thread's own."""
        whole, row = series
        shape = self.grid.own_shape(whole)
        if (size := math.prod(shape)) > _LARGEST_BUFFER:
            raise NotFusable(f"a loop within it records {size:,} values for one trial")
        pointer = Scalar(whole.ctype, scope=loop.parent, axes=self._axes(whole), made_by=loop)
        loop.buffers.append(Buffer(pointer, max(size, 1)))

        def place(index: Index) -> Position:
            return raveled(self.grid.within_own(whole, index), shape)

        for index in self.grid.own_indices(row):
            offset = as_scalar(place((step, *index)))
            loop.stores.append(Store(pointer, offset, self._array(row)[index], as_flag(True)))
        self._arrays[whole] = LazyArray(whole.shape, lambda index: _read(pointer, place(index)), self._budget)

    # Results

    def _output(self, variable: Variable) -> Output:
        grid_axes = self.grid.axes_of(variable)
        own = [number for number, axis in enumerate(grid_axes) if axis is None]
        shared_out = [grid_axes.index(axis) for axis in sorted(self._axes(variable))]
        return Output(_pointer(variable), variable, own + shared_out)

    def _written(self, output: Output, variable: Variable, step: Index = ()) -> list[Store]:
        """Of the threads that hold the same elements, the first writes them."""
        axes = self._axes(variable)
        others = [coordinate for axis, coordinate in enumerate(self.grid.coordinates) if axis not in axes]
        is_first = as_flag(all_of(are_equal(coordinate, 0) for coordinate in others))
        stores = []
        for index in self.grid.own_indices(variable):
            in_output = (*step, *index)
            place = raveled([in_output[axis] for axis in output.order], output.stored_shape)
            stores.append(Store(output.pointer, as_scalar(place), self._array(variable)[index], is_first))
        return stores


def _position_of_step(operation: LoopOperation, loop: Loop) -> Position:
    return minus((operation.length or 0) - 1, loop.step) if operation.reverse else loop.step


def _pointer(variable: Variable) -> Scalar:
    if (size := math.prod(variable.shape)) > _LARGEST_ARRAY:
        raise NotFusable(f"one of its arrays has {size:,} elements")
    return Scalar(variable.ctype)


def _read(pointer: Scalar, place: Position) -> Scalar:
    return formula("{0}[{1}]", pointer.ctype, pointer, as_scalar(place))
