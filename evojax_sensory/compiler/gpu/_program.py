"""A loop's jaxpr as plain lists of operations, with calls and branches written out in place.

A jaxpr shares the body of a function among its callers. Here each use has variables of its own, so that each can be
laid over the threads in its own way.
"""

import dataclasses
import functools
import importlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import jax

from .. import _jaxprs
from .._jaxprs import Equation, Jaxpr
from ._scalars import ctype_of


@dataclasses.dataclass(eq=False)
class Variable:
    """An array. It has a `value` if it is a constant, or comes from outside the kernel."""

    shape: tuple[int, ...]
    dtype: Any
    value: Any = None

    @classmethod
    def like(cls, aval: Any, value: Any = None) -> Self:
        return cls(tuple(map(int, aval.shape)), aval.dtype, value)

    @property
    def ctype(self) -> str:
        return ctype_of(self.dtype)


class Operation(NamedTuple):
    """One result of a primitive."""

    name: str
    params: Mapping[str, Any]
    operands: Sequence[Variable]
    result: Variable
    which: int = 0  # of the primitive's results


class CarriedArray(NamedTuple):
    start: Variable
    now: Variable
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
    """A scan, which has a `length`, or a while loop, which has `going`."""

    body: list["Operation | LoopOperation"]
    carries: list[CarriedArray]
    inputs: Sequence[Series] = ()
    outputs: Sequence[Series] = ()
    length: int | None = None
    reverse: bool = False
    going: Variable | None = None
    branches: tuple[Branch, ...] = ()  # that it lies in: it might never end in one that is not taken

    @property
    def results(self) -> list[Variable]:
        return [carry.final for carry in self.carries] + [series.whole for series in self.outputs]


def loop_operation(equation: Equation, operands: list[Variable], branches: tuple[Branch, ...] = ()) -> LoopOperation:
    read = _scan if equation.primitive.name == "scan" else _while
    return read(equation.params, operands, _Block(branches))


def operations_of(equation: Equation, operands: Sequence[Variable]) -> list[Operation]:
    return [
        Operation(equation.primitive.name, equation.params, operands, Variable.like(result.aval), which)
        for which, result in enumerate(equation.outvars)
    ]


def _poisson_written_out(equation: Equation) -> Jaxpr:
    """JAX 0.12 keeps the loops of this sampler in one primitive, and has no public way to open it."""
    sampler = importlib.import_module("jax._src.random.core")._poisson_impl_local
    draw = functools.partial(sampler, dtype=equation.params["dtype"])
    return jax.make_jaxpr(draw)(*(operand.aval for operand in equation.invars))


class _Block:
    """Collects the operations of one loop's body."""

    def __init__(self, branches: tuple[Branch, ...]) -> None:
        self.branches = branches
        self.operations: list[Operation | LoopOperation] = []

    def add(self, jaxpr: Jaxpr, inputs: Sequence[Variable]) -> list[Variable]:
        return _jaxprs.interpret(jaxpr, inputs, self._add_equation, lambda value, aval: Variable.like(aval, value))

    def _add_equation(self, equation: Equation, operands: list[Variable]) -> list[Variable]:
        name = equation.primitive.name
        if (body := _jaxprs.called(equation)) is not None:
            return self.add(body, operands)
        if name == "cond":
            return self._add_cond(equation.params, operands[0], operands[1:])
        if name == "random_poisson":
            return self.add(_poisson_written_out(equation), operands)
        if name == "optimization_barrier":
            return operands
        if name in ("scan", "while"):
            loop = loop_operation(equation, operands, self.branches)
            self.operations.append(loop)
            return loop.results
        operations = operations_of(equation, operands)
        self.operations += operations
        return [operation.result for operation in operations]

    def _add_cond(self, params: Mapping[str, Any], choice: Variable, inputs: list[Variable]) -> list[Variable]:
        """Every branch is computed, and one is selected, as under `vmap`."""
        if (platforms := params.get("branches_platforms")) is not None:
            number = next(number for number, names in enumerate(platforms) if names is None or "cuda" in names)
            return self.add(params["branches"][number], inputs)
        outer_branches = self.branches
        outcomes = []
        for number, branch in enumerate(params["branches"]):
            self.branches = (*outer_branches, Branch(choice, number))
            outcomes.append(self.add(branch, inputs))
        self.branches = outer_branches
        selections = [
            Operation("select_n", {}, [choice, *cases], Variable.like(cases[0]))
            for cases in zip(*outcomes, strict=True)
        ]
        self.operations += selections
        return [selection.result for selection in selections]


def _scan(params: dict[str, Any], operands: list[Variable], body: _Block) -> LoopOperation:
    parts = _jaxprs.scan_parts(params)
    constants = operands[parts.constants]
    starts = operands[parts.carry]
    nows = [Variable.like(start) for start in starts]
    inputs = [Series(whole, Variable(whole.shape[1:], whole.dtype)) for whole in operands[parts.xs]]

    results = body.add(params["jaxpr"], [*constants, *nows, *(series.row for series in inputs)])
    length = int(params["length"])
    outputs = [Series(Variable((length, *row.shape), row.dtype), row) for row in results[len(starts) :]]
    carries = _carries(starts, nows, results[: len(starts)])
    return LoopOperation(body.operations, carries, inputs, outputs, length, params["reverse"])


def _while(params: dict[str, Any], operands: list[Variable], body: _Block) -> LoopOperation:
    parts = _jaxprs.while_parts(params)
    starts = operands[parts.carry]
    nows = [Variable.like(start) for start in starts]

    (going,) = body.add(params["cond_jaxpr"], operands[parts.cond_constants] + nows)
    nexts = body.add(params["body_jaxpr"], operands[parts.body_constants] + nows)
    return LoopOperation(body.operations, _carries(starts, nows, nexts), going=going, branches=body.branches)


def _carries(starts: list[Variable], nows: list[Variable], nexts: list[Variable]) -> list[CarriedArray]:
    finals = [Variable.like(start) for start in starts]
    return [CarriedArray(*variables) for variables in zip(starts, nows, nexts, finals, strict=True)]
