"""Worden's Requirement Equation: F(A, D) = Σ_S P(S) P(D|S) Σ_O P(O|S, A) V(O). The best action has the largest F."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Float, Int, PyTree

_NumPyOrJAX = Any  # an array of either library. What comes out is of the one that went in


class Decision(NamedTuple):
    """What the best possible brain makes of some data. Where `worth` is NaN, `action` means nothing."""

    posterior: Float[_NumPyOrJAX, "*data states"]
    worth: Float[_NumPyOrJAX, "*data actions"]  # the expected value of each action: F over the chance of the data
    action: Int[_NumPyOrJAX, "*data"]
    log_evidence: Float[_NumPyOrJAX, "*data"]  # −inf for impossible data, whose posterior and worth are zeros


def decide(
    log_prior: Float[_NumPyOrJAX, " states"] | Float[ArrayLike, ""],
    log_likelihood: Float[_NumPyOrJAX, "*data states"],
    payoffs: Float[_NumPyOrJAX, "states actions"],
) -> Decision:
    """Solve the Requirement Equation for some data.

    It takes JAX arrays, under `jit` too, or NumPy arrays, whose double precision it keeps.

    Args:
        log_prior: log P(S), or one number for all states.
        log_likelihood: log P(D|S). For independent observations, add their logarithms: nothing underflows.
        payoffs: Σ_O P(O|S, A) V(O).

    Example:
        >>> import numpy as np
        >>> decide(np.log([0.5, 0.5]), np.array([-9000.0, -9001.0]), np.eye(2)).posterior.round(3).tolist()
        [0.731, 0.269]
    """
    log_joint = log_prior + log_likelihood
    xp = log_joint.__array_namespace__()  # numpy or jax.numpy
    highest = log_joint.max(-1, keepdims=True)
    shift = xp.where(xp.isfinite(highest), highest, 0)
    relative_joint = xp.exp(log_joint - shift)
    total = xp.maximum(relative_joint.sum(-1, keepdims=True), 1)  # the sum is below 1 only for impossible data
    posterior = relative_joint / total
    worth = posterior @ payoffs
    log_evidence = (highest + xp.log(total))[..., 0]
    return Decision(posterior, worth, action=worth.argmax(-1), log_evidence=log_evidence)


def decide_by_sampling(
    states: PyTree,
    data: PyTree,
    actions: PyTree,
    log_likelihood: Callable[[PyTree, PyTree], Float[Array, ""]],
    value: Callable[[PyTree, PyTree], Float[Array, ""]],
) -> Decision:
    """As `decide`, for a continuous problem. `states`, `data` and `actions` each have samples on a first axis.

    Args:
        states: drawn from the prior. Each datum needs many near it: 1 / Σ posterior² says how many it has.
        log_likelihood: of one datum in one state.
        value: of one action in one state, averaged over its outcomes.
    """
    value_of_each_action = jax.vmap(value, in_axes=(0, None))
    payoffs = jax.vmap(value_of_each_action, in_axes=(None, 0))(actions, states)
    log_likelihood_in_each_state = jax.vmap(log_likelihood, in_axes=(None, 0))
    log_prior = -jnp.log(len(payoffs))  # every sample is as likely as the next

    def decide_on(datum: PyTree) -> Decision:
        return decide(log_prior, log_likelihood_in_each_state(datum, states), payoffs)

    decision: Decision = jax.lax.map(decide_on, data)
    return decision
