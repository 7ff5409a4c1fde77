"""Learning by gradient descent within a lifetime."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import equinox as eqx
import jax
from jaxtyping import Array, Float, PyTree

if TYPE_CHECKING:
    import optax

Network = TypeVar("Network")


class _Carry(NamedTuple):
    weights: PyTree
    optimiser_state: PyTree


def learn_online(
    network: Network,
    loss: Callable[[Network, PyTree], tuple[Float[Array, ""], PyTree]],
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
        >>> def loss(guess, goal):
        ...     return (guess - goal) ** 2, guess
        >>> _, guesses = learn_online(jnp.zeros(()), loss, jnp.ones(3), optax.sgd(0.25))
        >>> guesses.tolist()
        [0.0, 0.5, 0.75]
    """
    first_weights, unlearned = eqx.partition(network, eqx.is_inexact_array)

    def loss_of_weights(weights: PyTree, lesson: PyTree) -> tuple[Float[Array, ""], PyTree]:
        return loss(eqx.combine(weights, unlearned), lesson)

    def step(carry: _Carry, lesson: PyTree) -> tuple[_Carry, PyTree]:
        gradients, record = jax.grad(loss_of_weights, has_aux=True)(carry.weights, lesson)
        updates, optimiser_state = optimiser.update(gradients, carry.optimiser_state, carry.weights)
        weights = eqx.apply_updates(carry.weights, updates)
        return _Carry(weights, optimiser_state), record

    first = _Carry(first_weights, optimiser.init(first_weights))
    last, records = jax.lax.scan(step, first, lessons)
    return eqx.combine(last.weights, unlearned), records
