"""A loop's jaxpr as plain lists of operations, with calls and branches written out in place.

A jaxpr shares the body of a function among its callers. Here each use has variables of its own, so that each can be
laid over the threads in its own way.
"""

import dataclasses
import functools
import importlib
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import jax
import numpy as np

from .. import _jaxprs
from .._jaxprs import Aval, Equation, Jaxpr
from ._types import CType, DType, ctype_of


@dataclasses.dataclass(eq=False)
class Variable:
    """An array. It has a `value` if it is a constant, or comes from outside the kernel."""

    shape: tuple[int, ...]
    dtype: DType
    value: Any = None

    @classmethod
    def like(cls, aval: Aval, value: Any = None) -> Self:
        """A new variable with the shape and the dtype of an abstract value, or of another variable."""
        shape = tuple(int(length) for length in aval.shape)
        return cls(shape, aval.dtype, value)

    @property
    def ctype(self) -> CType:
        return ctype_of(self.dtype)

    @property
    def size(self) -> int:
        return math.prod(self.shape)


class Operation(NamedTuple):
    """One result of a primitive. A primitive with several results makes an operation for each."""

    name: str
    params: Mapping[str, Any]
    operands: Sequence[Variable]
    result: Variable
    result_number: int = 0


class CarriedArray(NamedTuple):
    """An array that a loop hands on: before the loop, at the start of a step, at its end, and after the loop."""

    initial: Variable
    current: Variable
    next: Variable
    final: Variable


class Series(NamedTuple):
    """An array with a row for each step of a loop."""

    whole: Variable
    row: Variable


class Branch(NamedTuple):
    """The branch of a `cond` that is taken if `choice` equals `number`."""

    choice: Variable
    number: int


class LoopOperation(NamedTuple):
    """A scan, which has a `length`, or a while loop, which has a `condition`.

    Attributes:
        body: the operations of one step.
        carries: what each step hands to the next.
        xs: what a scan reads a row of at each step.
        ys: what it writes a row of.
        length: its number of steps.
        reverse: whether it takes the rows from the last to the first.
        condition: whether a while loop takes another step.
        enclosing_branches: those that a while loop lies in. It might never end in one that is not taken.
    """

    body: list["Operation | LoopOperation"]
    carries: list[CarriedArray]
    xs: Sequence[Series] = ()
    ys: Sequence[Series] = ()
    length: int | None = None
    reverse: bool = False
    condition: Variable | None = None
    enclosing_branches: tuple[Branch, ...] = ()

    @property
    def results(self) -> list[Variable]:
        return [carry.final for carry in self.carries] + [series.whole for series in self.ys]


def operations_of(equation: Equation, operands: Sequence[Variable]) -> list[Operation]:
    """An operation for each result of an equation that is no call, loop or cond."""
    params = {name: _with_python_ints(value) for name, value in equation.params.items()}
    return [
        Operation(equation.primitive.name, params, operands, Variable.like(result.aval), number)
        for number, result in enumerate(equation.outvars)
    ]


def _with_python_ints(parameter: Any) -> Any:
    """JAX leaves NumPy's integers among its axes and sizes, but the rules take only an `int` for a known position."""
    if isinstance(parameter, np.integer):
        return int(parameter)
    if not isinstance(parameter, tuple):
        return parameter
    items = [_with_python_ints(item) for item in parameter]
    if hasattr(parameter, "_make"):  # a named tuple, such as the dimension numbers of a gather
        return parameter._make(items)
    return tuple(items)


def loop_operation(
    equation: Equation, operands: list[Variable], enclosing_branches: tuple[Branch, ...] = ()
) -> LoopOperation:
    """Write out a scan or a while loop."""
    body = _Body(enclosing_branches, operations=[])
    if equation.primitive.name == "scan":
        return _scan(equation.params, operands, body)
    return _while(equation.params, operands, body)


class _Body(NamedTuple):
    """Collects the operations of one step of a loop."""

    enclosing_branches: tuple[Branch, ...]
    operations: list[Operation | LoopOperation]

    def add(self, jaxpr: Jaxpr, inputs: Sequence[Variable]) -> list[Variable]:
        """Add the operations of a jaxpr, and return its outputs."""
        return _jaxprs.interpret(jaxpr, inputs, self._add_equation, of_constant=_constant)

    def _add_equation(self, equation: Equation, operands: list[Variable]) -> list[Variable]:
        name = equation.primitive.name
        if (called := _jaxprs.called(equation)) is not None:
            return self.add(called, operands)
        if name == "cond":
            choice, *inputs = operands
            return self._add_cond(equation.params, choice, inputs)
        if name == "random_poisson":
            return self.add(_poisson_written_out(equation), operands)
        if name == "optimization_barrier":
            return operands
        if name in _jaxprs.LOOPS:
            loop = loop_operation(equation, operands, self.enclosing_branches)
            self.operations.append(loop)
            return loop.results
        operations = operations_of(equation, operands)
        self.operations.extend(operations)
        return [operation.result for operation in operations]

    def _add_cond(self, params: Mapping[str, Any], choice: Variable, inputs: list[Variable]) -> list[Variable]:
        """Every branch is computed, and one is selected, as under `vmap`."""
        if params.get("branches_platforms") is not None:
            return self.add(_branch_for_cuda(params), inputs)

        outputs_by_branch = []
        for number, branch in enumerate(params["branches"]):
            enclosing_branches = (*self.enclosing_branches, Branch(choice, number))
            within_branch = _Body(enclosing_branches, self.operations)
            outputs_by_branch.append(within_branch.add(branch, inputs))

        results = []
        for cases in zip(*outputs_by_branch, strict=True):
            result = Variable.like(cases[0])
            self.operations.append(Operation("select_n", {}, [choice, *cases], result))
            results.append(result)
        return results


def _constant(value: Any, aval: Aval) -> Variable:
    return Variable.like(aval, value)


def _branch_for_cuda(params: Mapping[str, Any]) -> Jaxpr:
    """The branch to take, of a cond that picks one by platform. The one that names no platforms is the default."""
    branches = zip(params["branches"], params["branches_platforms"], strict=True)
    return next(branch for branch, platforms in branches if platforms is None or "cuda" in platforms)


def _poisson_written_out(equation: Equation) -> Jaxpr:
    """JAX 0.12 keeps the loops of this sampler in one primitive, and has no public way to open it."""
    sampler = importlib.import_module("jax._src.random.core")._poisson_impl_local
    draw = functools.partial(sampler, dtype=equation.params["dtype"])
    operand_types = [operand.aval for operand in equation.invars]
    return jax.make_jaxpr(draw)(*operand_types)


def _scan(params: dict[str, Any], operands: list[Variable], body: _Body) -> LoopOperation:
    parts = _jaxprs.scan_parts(params)
    length = int(params["length"])
    initial_carry = operands[parts.carry]
    current_carry = [Variable.like(initial) for initial in initial_carry]
    xs = [Series(whole, row=Variable(whole.shape[1:], whole.dtype)) for whole in operands[parts.xs]]
    x_rows = [series.row for series in xs]

    outputs = body.add(params["jaxpr"], operands[parts.constants] + current_carry + x_rows)
    next_carry = outputs[: len(initial_carry)]
    y_rows = outputs[len(initial_carry) :]

    ys = [Series(whole=Variable((length, *row.shape), row.dtype), row=row) for row in y_rows]
    carries = _carries(initial_carry, current_carry, next_carry)
    return LoopOperation(body.operations, carries, xs, ys, length, params["reverse"])


def _while(params: dict[str, Any], operands: list[Variable], body: _Body) -> LoopOperation:
    parts = _jaxprs.while_parts(params)
    initial_carry = operands[parts.carry]
    current_carry = [Variable.like(initial) for initial in initial_carry]

    (condition,) = body.add(params["cond_jaxpr"], operands[parts.cond_constants] + current_carry)
    next_carry = body.add(params["body_jaxpr"], operands[parts.body_constants] + current_carry)

    carries = _carries(initial_carry, current_carry, next_carry)
    return LoopOperation(body.operations, carries, condition=condition, enclosing_branches=body.enclosing_branches)


def _carries(
    initial_carry: list[Variable], current_carry: list[Variable], next_carry: list[Variable]
) -> list[CarriedArray]:
    final_carry = [Variable.like(initial) for initial in initial_carry]
    stages = zip(initial_carry, current_carry, next_carry, final_carry, strict=True)
    return [CarriedArray(*variables) for variables in stages]
