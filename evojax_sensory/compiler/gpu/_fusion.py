"""Holds a function back in a primitive of our own, and fuses its loops only when the program is lowered.

By then every `vmap` around it has been applied, so one kernel serves all the trials of all the individuals of all the
runs.
"""

from collections.abc import Callable, Iterator, Sequence

import equinox as eqx
import jax
import jax.numpy as jnp
from jax.extend import core
from jax.interpreters import batching, mlir, partial_eval
from jaxtyping import Array, ArrayLike, PyTree

from .. import _jaxprs
from .._jaxprs import Aval, Jaxpr
from .._launcher import AbstractLauncher, LoopOutcome
from ._rewriter import rewritten


def with_fused_loops(function: Callable[..., PyTree], launcher: AbstractLauncher) -> Callable[..., PyTree]:
    """The same function of arrays, to rounding. It can be vmapped. Take any derivatives inside it."""

    def fused(*arguments: PyTree) -> PyTree:
        jaxpr, result_shapes, static_results = eqx.filter_make_jaxpr(function)(*arguments)
        arrays = jax.tree.leaves(eqx.filter(arguments, eqx.is_array))
        self_contained = _expanded(_with_constants_as_inputs(jaxpr))
        if _jaxprs.has_loop(self_contained) and not self_contained.effects:
            results = _fused_p.bind(*jaxpr.consts, *arrays, jaxpr=self_contained, launcher=launcher)
        else:
            results = core.jaxpr_as_fun(jaxpr)(*arrays)
        array_results = jax.tree.unflatten(jax.tree.structure(result_shapes), results)
        return eqx.combine(array_results, static_results)

    return fused


def loop_outcomes(program: Jaxpr) -> Iterator[LoopOutcome]:
    """What lowering a program will make of the loops in its `with_fused_loops` functions."""
    for equation in _jaxprs.open_jaxpr(program).eqns:
        if equation.primitive is _fused_p:
            with equation.ctx.manager:
                yield from rewritten(equation.params["jaxpr"], equation.params["launcher"]).outcomes
        else:
            for inner in core.jaxprs_in_params(equation.params):
                yield from loop_outcomes(inner)


def _with_constants_as_inputs(jaxpr: Jaxpr) -> Jaxpr:
    """The constants may be tracers of a `vmap` further out, which sees only the operands of a primitive."""

    def evaluate(constants: list[Array], inputs: list[Array]) -> list[ArrayLike]:
        return _jaxprs.evaluated(jaxpr, inputs, constants)

    constant_types = [jax.typeof(constant) for constant in jaxpr.consts]
    return jax.make_jaxpr(evaluate)(constant_types, list(jaxpr.in_avals))


def _expanded(jaxpr: Jaxpr) -> Jaxpr:
    """From JAX 0.11.2 on, some functions hide their loops in primitives of a higher level, as `searchsorted` does."""
    lower = getattr(partial_eval, "lower_jaxpr2", None)
    if lower is None or not jaxpr.is_high:
        return jaxpr
    return lower(jaxpr)


def _evaluate(*arrays: ArrayLike, jaxpr: Jaxpr, launcher: AbstractLauncher) -> list[Array]:
    with_kernels = rewritten(jaxpr, launcher).jaxpr
    return list(core.jaxpr_as_fun(with_kernels)(*arrays))


def _result_types(*operand_types: Aval, jaxpr: Jaxpr, launcher: AbstractLauncher) -> list[Aval]:
    return list(jaxpr.out_avals)


def _batched(
    operands: Sequence[ArrayLike], in_axes: Sequence[int | None], *, jaxpr: Jaxpr, launcher: AbstractLauncher
) -> tuple[list[Array], list[int]]:
    """The `vmap` goes inside the primitive, where it adds an axis to every loop."""
    mapped = jax.vmap(core.jaxpr_as_fun(jaxpr), tuple(in_axes))
    arrays = [jnp.asarray(operand) for operand in operands]
    results = with_fused_loops(mapped, launcher)(*arrays)
    out_axes = [0] * len(results)
    return results, out_axes


_fused_p = core.Primitive("fused_loops")
_fused_p.multiple_results = True
_fused_p.def_impl(_evaluate)
_fused_p.def_abstract_eval(_result_types)
batching.primitive_batchers[_fused_p] = _batched
mlir.register_lowering(_fused_p, mlir.lower_fun(_evaluate, multiple_results=True))
