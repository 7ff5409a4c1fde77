"""Replaces each loop of a function by a kernel, and leaves all else to XLA.

The function is held back in a primitive until the program is lowered. By then every `vmap` around it has been applied,
so one kernel serves all the trials of all the individuals of all the runs.
"""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import Array
from jax.extend import core
from jax.interpreters import batching, mlir, partial_eval
from jaxtyping import PyTree

from .. import _jaxprs
from .._jaxprs import Equation, Jaxpr
from ._kernel import AbstractLauncher, NotFusable
from ._loop_kernel import LoopKernel
from ._program import Operation, Variable, loop_operation, operations_of

# A kernel can read through these, which saves XLA a launch and an array for each.
_VIEWS = {"broadcast_in_dim", "iota", "reshape", "rev", "slice", "squeeze", "transpose"}


class LoopOutcome(NamedTuple):
    """What became of one loop."""

    steps: int | None  # None for a while loop
    threads: int = 0
    obstacle: str = ""  # why it was left to XLA, if it was


def with_fused_loops(function: Callable[..., PyTree], launcher: AbstractLauncher) -> Callable[..., PyTree]:
    """The same function of arrays, to rounding. It can be vmapped. Take any derivatives inside it."""

    def fused(*arguments: PyTree) -> PyTree:
        jaxpr, shapes, not_arrays = eqx.filter_make_jaxpr(function)(*arguments)
        arrays = jax.tree.leaves(eqx.filter(arguments, eqx.is_array))
        closed = _expanded(_with_constants_as_inputs(jaxpr))
        if _jaxprs.has_loop(closed) and not closed.effects:
            results = _fused_p.bind(*jaxpr.consts, *arrays, jaxpr=closed, launcher=launcher)
        else:
            results = core.jaxpr_as_fun(jaxpr)(*arrays)
        return eqx.combine(jax.tree.unflatten(jax.tree.structure(shapes), results), not_arrays)

    return fused


def loop_outcomes(program: Jaxpr) -> Iterator[LoopOutcome]:
    """What lowering a program will make of the loops in its `with_fused_loops` functions."""
    for equation in _jaxprs.opened(program)[0].eqns:
        if equation.primitive is _fused_p:
            with equation.ctx.manager:
                yield from _rewritten(equation.params["jaxpr"], equation.params["launcher"]).outcomes
        else:
            for inner in core.jaxprs_in_params(equation.params):
                yield from loop_outcomes(inner)


def _with_constants_as_inputs(jaxpr: Jaxpr) -> Jaxpr:
    count = len(jaxpr.consts)

    def evaluate(*operands: Array) -> list[Array]:
        return _jaxprs.evaluated(jaxpr, operands[count:], constants=operands[:count])

    return jax.make_jaxpr(evaluate)(*map(jax.typeof, jaxpr.consts), *jaxpr.in_avals)


def _expanded(jaxpr: Jaxpr) -> Jaxpr:
    """From JAX 0.11.2 on, some functions hide their loops in primitives of a higher level, as `searchsorted` does."""
    lower = getattr(partial_eval, "lower_jaxpr2", None)
    return lower(jaxpr) if lower and jaxpr.is_high else jaxpr


class _Known(NamedTuple):
    """An array outside the kernels. If it is only a view of others, this also says how to see it in them."""

    array: Any
    aval: Any
    view: Equation | None = None
    viewed: Sequence["_Known"] = ()


class _Rewriter:
    def __init__(self, launcher: AbstractLauncher) -> None:
        self.launcher = launcher
        self.outcomes: list[LoopOutcome] = []

    def rewrite(self, jaxpr: Jaxpr) -> Jaxpr:
        def evaluate(*arrays: Array) -> list[Array]:
            inputs = [_Known(array, array.aval) for array in arrays]
            return [jnp.asarray(result.array) for result in _jaxprs.interpret(jaxpr, inputs, self._apply, _Known)]

        return jax.make_jaxpr(evaluate)(*jaxpr.in_avals)

    def _apply(self, equation: Equation, operands: list[_Known]) -> list[_Known]:
        name = equation.primitive.name
        if (body := _jaxprs.called(equation)) is not None:
            return _jaxprs.interpret(body, operands, self._apply, _Known)
        arrays = self._fused(equation, operands) if name in ("scan", "while") else None
        if arrays is None:
            arrays = _jaxprs.bind(equation, *(operand.array for operand in operands), **self._new_bodies(equation))
        if name in _VIEWS:
            return [_Known(arrays[0], equation.outvars[0].aval, equation, operands)]
        return [_Known(array, result.aval) for array, result in zip(arrays, equation.outvars, strict=True)]

    def _fused(self, loop: Equation, operands: list[_Known]) -> list[Array] | None:
        steps = loop.params.get("length")
        preamble: list[Operation] = []
        variables = [_as_variable(operand, preamble) for operand in operands]
        try:
            kernel = LoopKernel(preamble, loop_operation(loop, variables))
        except NotFusable as obstacle:
            self.outcomes.append(LoopOutcome(steps, obstacle=str(obstacle)))
            return None
        self.outcomes.append(LoopOutcome(steps, kernel.threads))
        return kernel.launch(self.launcher)

    def _new_bodies(self, equation: Equation) -> dict[str, Any]:
        """A loop or a branch that stays with XLA may have loops within it that need not."""

        def rewritten(body: Jaxpr) -> Jaxpr:
            return self.rewrite(body) if _jaxprs.has_loop(body) else body

        if equation.primitive.name == "cond":
            return {"branches": tuple(map(rewritten, equation.params["branches"]))}
        return {name: rewritten(equation.params[name]) for name in _jaxprs.body_parameters(equation)}


def _as_variable(known: _Known, preamble: list[Operation]) -> Variable:
    """Adds to `preamble` the views that lead to it."""
    if known.view is None:
        return Variable.like(known.aval, known.array)
    (view,) = operations_of(known.view, [_as_variable(viewed, preamble) for viewed in known.viewed])
    preamble.append(view)
    return view.result


class _Rewritten(NamedTuple):
    jaxpr: Jaxpr
    outcomes: list[LoopOutcome]


@functools.lru_cache(32)  # a program is reported on, and then lowered
def _rewritten(jaxpr: Jaxpr, launcher: AbstractLauncher) -> _Rewritten:
    # Unlike XLA, a kernel would go on carrying and recording values that nothing reads.
    body, constants = _jaxprs.opened(jaxpr)
    needed, _ = partial_eval.dce_jaxpr(body, [True] * len(body.outvars), instantiate=True)
    rewriter = _Rewriter(launcher)
    return _Rewritten(rewriter.rewrite(core.ClosedJaxpr(needed, constants)), rewriter.outcomes)


def _evaluate(*arrays: Array, jaxpr: Jaxpr, launcher: AbstractLauncher) -> list[Array]:
    return list(core.jaxpr_as_fun(_rewritten(jaxpr, launcher).jaxpr)(*arrays))


def _batched(
    arrays: Sequence[Array], axes: Sequence[int | None], *, jaxpr: Jaxpr, launcher: AbstractLauncher
) -> tuple[list[Array], list[int]]:
    mapped = jax.vmap(core.jaxpr_as_fun(jaxpr), tuple(axes))
    results = with_fused_loops(mapped, launcher)(*map(jnp.asarray, arrays))
    return results, [0] * len(results)


_fused_p = core.Primitive("fused_loops")
_fused_p.multiple_results = True
_fused_p.def_impl(_evaluate)
_fused_p.def_abstract_eval(lambda *_, jaxpr, launcher: jaxpr.out_avals)
batching.primitive_batchers[_fused_p] = _batched
mlir.register_lowering(_fused_p, mlir.lower_fun(_evaluate, multiple_results=True))
