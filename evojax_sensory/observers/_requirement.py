"""Worden's Requirement Equation: F(A, D) = Σ_S P(S) P(D|S) Σ_O P(O|S, A) V(O). The best action has the largest F."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
from jaxtyping import Array, Float, Int, PyTree


class Decision(NamedTuple):
    """What the best possible brain makes of some data. Where `worth` is NaN, `action` means nothing."""

    posterior: Float[Any, "*data states"]
    worth: Float[Any, "*data actions"]  # F, divided by the chance of the data: the expected value of each action
    action: Int[Any, "*data"]
    log_evidence: Float[Any, "*data"]  # −inf for impossible data, whose posterior and worth are zeros


def decide(
    log_prior: Float[Any, " states"] | float,
    log_likelihood: Float[Any, "*data states"],
    payoffs: Float[Any, "states actions"],
) -> Decision:
    """The solver. It takes JAX arrays, under `jit` too, or NumPy arrays, whose double precision it keeps.

    Args:
        log_likelihood: log P(D|S). For independent observations, add their logarithms: nothing underflows.
        payoffs: Σ_O P(O|S, A) V(O).

    Example:
        >>> import numpy as np
        >>> decide(np.log([0.5, 0.5]), np.array([-9000.0, -9001.0]), np.eye(2)).posterior.round(3).tolist()
        [0.731, 0.269]
    """
    joint = log_prior + log_likelihood
    arrays = joint.__array_namespace__()
    highest = joint.max(-1, keepdims=True)
    shares = arrays.exp(joint - arrays.where(arrays.isfinite(highest), highest, 0))
    total = arrays.maximum(shares.sum(-1, keepdims=True), 1)  # which is less only for impossible data
    worth = (posterior := shares / total) @ payoffs
    return Decision(posterior, worth, worth.argmax(-1), (highest + arrays.log(total))[..., 0])


def decide_by_sampling(
    states: PyTree,
    data: PyTree,
    actions: PyTree,
    log_likelihood: Callable[[Any, Any], Float[Array, ""]],
    value: Callable[[Any, Any], Float[Array, ""]],
) -> Decision:
    """For a continuous problem. Each of the first three has its samples on a first axis.

    Args:
        states: drawn from the prior. Each datum needs many near it: 1 / Σ posterior² says how many it has.
        log_likelihood: of one datum in one state.
        value: of one action in one state, averaged over its outcomes.
    """
    payoffs = jax.vmap(jax.vmap(value, (0, None)), (None, 0))(actions, states)
    log_prior = -jax.numpy.log(len(payoffs))

    def given(datum: Any) -> Decision:
        return decide(log_prior, jax.vmap(log_likelihood, (None, 0))(datum, states), payoffs)

    decision: Decision = jax.lax.map(given, data)
    return decision
