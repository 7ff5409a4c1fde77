"""Replaces each loop of a jaxpr by a kernel, and leaves all else to XLA."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array
from jax.extend import core
from jax.interpreters import partial_eval

from .. import _jaxprs
from .._jaxprs import Aval, Equation, Jaxpr
from .._launcher import AbstractLauncher, LoopOutcome
from ._errors import NotFusable
from ._loop_kernel import LoopKernel
from ._program import Operation, Variable, loop_operation, operations_of

# A kernel can read through these, which saves XLA a launch and an array for each.
_VIEWS = {"broadcast_in_dim", "iota", "reshape", "rev", "slice", "squeeze", "transpose"}


class Rewritten(NamedTuple):
    """A jaxpr that launches kernels, and what became of each loop that it had."""

    jaxpr: Jaxpr
    outcomes: tuple[LoopOutcome, ...]


@functools.lru_cache(32)  # a program is reported on, and then lowered
def rewritten(jaxpr: Jaxpr, launcher: AbstractLauncher) -> Rewritten:
    """Make a kernel of each loop of a closed jaxpr that can be one."""
    rewriter = _Rewriter(launcher)
    with_kernels = rewriter.rewrite(_without_dead_code(jaxpr))
    return Rewritten(with_kernels, tuple(rewriter.outcomes))


def _without_dead_code(jaxpr: Jaxpr) -> Jaxpr:
    """Unlike XLA, a kernel would go on carrying and recording values that nothing reads."""
    open_jaxpr = _jaxprs.open_jaxpr(jaxpr)
    used_outputs = [True] * len(open_jaxpr.outvars)
    needed, _ = partial_eval.dce_jaxpr(open_jaxpr, used_outputs, instantiate=True)
    return core.ClosedJaxpr(needed, _jaxprs.constants_of(jaxpr))


class _OuterArray(NamedTuple):
    """An array outside the kernels. If it is only a view of others, this also says how to see it in them."""

    array: Any  # a tracer, or a constant
    aval: Aval
    view: Equation | None = None
    viewed: Sequence["_OuterArray"] = ()


class _Rewriter:
    """Traces a jaxpr anew, and notes the outcome of each loop that it meets."""

    def __init__(self, launcher: AbstractLauncher) -> None:
        self.launcher = launcher
        self.outcomes: list[LoopOutcome] = []

    def rewrite(self, jaxpr: Jaxpr) -> Jaxpr:
        def evaluate(*arrays: Array) -> list[Array]:
            inputs = [_OuterArray(array, array.aval) for array in arrays]
            outputs = self._interpret(jaxpr, inputs)
            return [jnp.asarray(output.array) for output in outputs]

        return jax.make_jaxpr(evaluate)(*jaxpr.in_avals)

    def _interpret(self, jaxpr: Jaxpr, inputs: list[_OuterArray]) -> list[_OuterArray]:
        return _jaxprs.interpret(jaxpr, inputs, self._apply, of_constant=_OuterArray)

    def _apply(self, equation: Equation, operands: list[_OuterArray]) -> list[_OuterArray]:
        if (body := _jaxprs.called(equation)) is not None:
            return self._interpret(body, operands)

        name = equation.primitive.name
        if name in _jaxprs.LOOPS:
            arrays = self._apply_loop(equation, operands)
        else:
            arrays = self._leave_to_xla(equation, operands)

        results = [_OuterArray(array, result.aval) for array, result in zip(arrays, equation.outvars, strict=True)]
        if name in _VIEWS:
            return [result._replace(view=equation, viewed=operands) for result in results]
        return results

    def _apply_loop(self, loop: Equation, operands: list[_OuterArray]) -> list[Array]:
        steps = loop.params.get("length")
        variables, views = _as_variables(operands)
        try:
            kernel = LoopKernel(views, loop_operation(loop, variables))
        except NotFusable as obstacle:
            self.outcomes.append(LoopOutcome(steps, obstacle=str(obstacle)))
        else:
            self.outcomes.append(LoopOutcome(steps, kernel.threads))
            return kernel.launch(self.launcher)
        return self._leave_to_xla(loop, operands)

    def _leave_to_xla(self, equation: Equation, operands: list[_OuterArray]) -> list[Any]:
        """A loop or a cond that stays with XLA may have loops within it that need not."""
        bodies = {}
        for name in _jaxprs.body_parameters(equation):
            if name == "branches":
                bodies[name] = tuple(self._rewrite_body(branch) for branch in equation.params[name])
            else:
                bodies[name] = self._rewrite_body(equation.params[name])
        arrays = [operand.array for operand in operands]
        return _jaxprs.bind(equation, *arrays, **bodies)

    def _rewrite_body(self, body: Jaxpr) -> Jaxpr:
        return self.rewrite(body) if _jaxprs.has_loop(body) else body


def _as_variables(arrays: Sequence[_OuterArray]) -> tuple[list[Variable], list[Operation]]:
    """A kernel's variable for each array, and the views that lead to them from arrays that are really in memory."""
    variables = []
    views = []
    for outer in arrays:
        if outer.view is None:
            variables.append(Variable.like(outer.aval, outer.array))
            continue
        viewed, earlier_views = _as_variables(outer.viewed)
        (view,) = operations_of(outer.view, viewed)
        variables.append(view.result)
        views += [*earlier_views, view]
    return variables, views
