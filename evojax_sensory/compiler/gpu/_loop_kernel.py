"""One loop, from its equation to the launch of its kernel."""

import math
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
from jax import Array

from ._grid import grid_for
from ._indices import as_flag, as_scalar, raveled
from ._kernel import AbstractLauncher, NotFusable
from ._printer import Printer
from ._program import LoopOperation, Operation
from ._registers import RegisterPlan, plan_registers
from ._scalars import Scalar, Store, formula, literal, needed_for
from ._thread import Output, Thread

# About a recurrent layer of 50 units. Past that, reading a weight for each trial costs as much as XLA's matrix
# products do, and the kernel takes a minute to compile.
_MOST_OPERATIONS = 6_000


class LoopKernel:
    """Making one raises `NotFusable` if the loop cannot be a kernel."""

    def __init__(self, preamble: Sequence[Operation], loop: LoopOperation) -> None:
        if loop.length == 0 or not any(math.prod(result.shape) for result in loop.results):
            raise NotFusable("it computes nothing")
        self.grid = grid_for(loop)
        try:
            self.thread = Thread(preamble, loop, self.grid)
        except RecursionError:
            raise NotFusable("one step is too long a chain of operations on large arrays") from None

        stored = [scalar for store in self.thread.stores for scalar in store]
        scalars = needed_for(self.thread.loop.needs() + stored)
        operations = sum(scalar.scope is not None for scalar in scalars)
        if operations > _MOST_OPERATIONS:
            raise NotFusable(f"one step of one trial has {operations:,} operations")
        self.plan = plan_registers(scalars, self.grid)

        # XLA gives an empty array no memory to point at.
        self._outputs = [output for output in self.thread.outputs if 0 not in output.stored_shape]
        pointers = [output.pointer for output in self._outputs]
        self._printer = Printer(self.grid, range(len(self.grid.shape)), pointers, self.plan)
        self._printer.print_loop(self.thread.loop)
        for store in self.thread.stores:
            self._printer.print_store(store)
        self.threads = math.prod(self.grid.extents) // self.plan.copies

    def launch(self, launcher: AbstractLauncher) -> list[Array]:
        """The loop's results."""
        inputs = self._inputs(self._printer)
        if self._printer.stash:
            inputs.append(self._stash(launcher))
        arrays = launcher.launch(self._printer.kernel(), inputs, [_as_stored(output) for output in self._outputs])
        written = {output.pointer: array for output, array in zip(self._outputs, arrays, strict=True)}
        return [_as_result(output, written.get(output.pointer)) for output in self.thread.outputs]

    def _inputs(self, printer: Printer) -> list[Array]:
        arrays = [self.thread.inputs[pointer] for pointer in printer.inputs]
        return [jr.key_data(array) if _is_key(array) else jnp.asarray(array) for array in arrays]

    def _stash(self, launcher: AbstractLauncher) -> Array:
        """A kernel of its own computes each individual's weights once, and lays them out for the loop."""
        weights = list(self._printer.stash)
        weights += [literal(0, "f32")] * (-len(weights) % 4)
        coordinates = [self.grid.coordinates[axis] for axis in self.plan.stash_axes]
        shape = (len(weights) // 4, *(self.grid.shape[axis] for axis in self.plan.stash_axes))

        pointer = Scalar("Quad")
        printer = Printer(self.grid, self.plan.stash_axes, [pointer], RegisterPlan())
        for number in range(shape[0]):
            quad = formula("{{{0}, {1}, {2}, {3}}}", "Quad", *weights[4 * number : 4 * number + 4])
            place = raveled((number, *coordinates), shape)
            printer.print_store(Store(pointer, as_scalar(place), quad, as_flag(True)))
        (stash,) = launcher.launch(
            printer.kernel(), self._inputs(printer), [jax.ShapeDtypeStruct((*shape, 4), np.float32)]
        )
        return stash


def _is_key(array: Any) -> bool:
    return bool(jnp.issubdtype(array.dtype, jax.dtypes.prng_key))


def _as_stored(output: Output) -> jax.ShapeDtypeStruct:
    if _is_key(output.variable):
        return jax.ShapeDtypeStruct((*output.stored_shape, 2), np.uint32)
    return jax.ShapeDtypeStruct(output.stored_shape, output.variable.dtype)


def _as_result(output: Output, stored: Array | None) -> Array:
    array = jnp.zeros_like(_as_stored(output)) if stored is None else stored
    if _is_key(output.variable):
        array = jr.wrap_key_data(array, impl="threefry2x32")
    return jnp.transpose(array, np.argsort(output.order).tolist())
