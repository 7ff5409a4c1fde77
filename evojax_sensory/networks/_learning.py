"""Learning by gradient descent within a lifetime."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import equinox as eqx
import jax
from jaxtyping import Array, Float, PyTree

if TYPE_CHECKING:
    import optax

Network = TypeVar("Network")


def learn_online(
    network: Network,
    loss: Callable[[Network, Any], tuple[Float[Array, ""], PyTree]],
    lessons: PyTree,
    optimiser: "optax.GradientTransformation",
) -> tuple[Network, PyTree]:
    """Take one step of an optax optimiser after each lesson. It is a pure function, so it can go in `score`.

    Both `network` and the optimiser's rate may come from genes. What is learned is not inherited.

    Args:
        loss: of the network on one lesson, and anything to record, such as its answer before it has learned.
        lessons: arrays with the lessons on their first axis.

    Returns:
        The network after the last lesson, and the records.

    Example:
        >>> import jax.numpy as jnp, optax
        >>> learn_online(jnp.zeros(()), lambda w, goal: ((w - goal) ** 2, w), jnp.ones(3), optax.sgd(0.25))[1].tolist()
        [0.0, 0.5, 0.75]
    """
    weights, rest = eqx.partition(network, eqx.is_inexact_array)

    def step(state: tuple[PyTree, PyTree], lesson: PyTree) -> tuple[tuple[PyTree, PyTree], PyTree]:
        weights, memory = state
        slope, record = jax.grad(lambda own: loss(eqx.combine(own, rest), lesson), has_aux=True)(weights)
        change, memory = optimiser.update(slope, memory, weights)
        return (eqx.apply_updates(weights, change), memory), record

    (weights, _), records = jax.lax.scan(step, (weights, optimiser.init(weights)), lessons)
    return eqx.combine(weights, rest), records
