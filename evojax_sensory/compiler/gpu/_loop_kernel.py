"""One loop, from its operations to the launch of its kernel."""

import math
from collections.abc import Sequence

import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
from jax import Array

from .._launcher import AbstractLauncher
from ._errors import NotFusable
from ._grid import grid_for
from ._indices import as_flag, as_scalar, raveled
from ._printer import Printer
from ._program import LoopOperation, Operation
from ._registers import RegisterPlan, plan_registers
from ._scalars import Scalar, Store, formula, literal, needed_for, scalars_in
from ._thread import Output, Thread
from ._types import QUAD_SIZE, CType, is_key

# About a recurrent layer of 50 units. Past that, reading a weight for each trial costs as much as XLA's matrix
# products do, and the kernel takes a minute to compile.
_MOST_OPERATIONS = 6_000
_WORDS_IN_A_KEY = 2


class LoopKernel:
    """A loop as one kernel. Making one raises `NotFusable` if the loop cannot be that.

    Attributes:
        threads: how many threads it is launched with.
    """

    def __init__(self, views: Sequence[Operation], loop: LoopOperation) -> None:
        """`views` give some of the loop's operands from arrays outside the kernel."""
        if loop.length == 0 or all(result.size == 0 for result in loop.results):
            raise NotFusable("it computes nothing")
        self._grid = grid_for(loop)
        try:
            self._thread = Thread(views, loop, self._grid)
        except RecursionError:
            raise NotFusable("one step is too long a chain of operations on large arrays") from None

        scalars = needed_for(self._thread.loop.needs() + scalars_in(self._thread.final_stores))
        operations = [scalar for scalar in scalars if scalar.scope is not None]
        if len(operations) > _MOST_OPERATIONS:
            raise NotFusable(f"one step of one trial has {len(operations):,} operations")

        self._plan = plan_registers(scalars, self._grid)
        self.threads = math.prod(self._grid.extents) // self._plan.copies

    def launch(self, launcher: AbstractLauncher) -> list[Array]:
        """Run the kernel, and return the loop's results."""
        # XLA gives an empty array no memory to point at.
        outputs = [output for output in self._thread.outputs if output.variable.size > 0]
        pointers = [output.pointer for output in outputs]
        printer = Printer(self._grid, range(len(self._grid.shape)), pointers, self._plan)
        printer.print_loop(self._thread.loop)
        for store in self._thread.final_stores:
            printer.print_store(store)

        inputs = self._arrays_read_by(printer)
        if printer.stash:
            inputs.append(self._fill_stash(list(printer.stash), launcher))
        output_types = [_stored_type(output) for output in outputs]
        arrays = launcher.launch(printer.kernel(), inputs, output_types)

        written = dict(zip(pointers, arrays, strict=True))
        return [_as_result(output, written.get(output.pointer)) for output in self._thread.outputs]

    def _arrays_read_by(self, printer: Printer) -> list[Array]:
        arrays = []
        for pointer in printer.inputs:
            variable = self._thread.inputs[pointer]
            if is_key(variable.dtype):
                arrays.append(jr.key_data(variable.value))
            else:
                arrays.append(jnp.asarray(variable.value))
        return arrays

    def _fill_stash(self, weights: list[Scalar], launcher: AbstractLauncher) -> Array:
        """A kernel of its own computes each individual's weights once, and lays them out for the loop."""
        quads = _as_quads(weights)
        axes = self._plan.stash_axes
        coordinates = [self._grid.coordinates[axis] for axis in axes]
        lengths = [self._grid.shape[axis] for axis in axes]
        shape = (len(quads), *lengths)

        pointer = Scalar(CType.QUAD)
        printer = Printer(self._grid, axes, [pointer], RegisterPlan())
        for number, quad in enumerate(quads):
            place = raveled((number, *coordinates), shape)
            printer.print_store(Store(pointer, as_scalar(place), quad, condition=as_flag(True)))

        stash_type = jax.ShapeDtypeStruct((*shape, QUAD_SIZE), np.float32)
        (stash,) = launcher.launch(printer.kernel(), self._arrays_read_by(printer), [stash_type])
        return stash


def _as_quads(weights: list[Scalar]) -> list[Scalar]:
    """Group the weights in fours, and fill the last group up with zeros."""
    zero = literal(0, CType.F32)
    quads = []
    for start in range(0, len(weights), QUAD_SIZE):
        group = weights[start : start + QUAD_SIZE]
        padding = [zero] * (QUAD_SIZE - len(group))
        quads.append(formula("{{{0}, {1}, {2}, {3}}}", CType.QUAD, *group, *padding))
    return quads


def _stored_type(output: Output) -> jax.ShapeDtypeStruct:
    if is_key(output.variable.dtype):
        return jax.ShapeDtypeStruct((*output.stored_shape, _WORDS_IN_A_KEY), np.uint32)
    return jax.ShapeDtypeStruct(output.stored_shape, output.variable.dtype)


def _as_result(output: Output, stored: Array | None) -> Array:
    """The array that the loop would have given, from what the kernel stored. An empty one is not stored."""
    array = jnp.zeros_like(_stored_type(output)) if stored is None else stored
    if is_key(output.variable.dtype):
        array = jr.wrap_key_data(array, impl="threefry2x32")
    inverse_order = np.argsort(output.order).tolist()
    return jnp.transpose(array, inverse_order)
