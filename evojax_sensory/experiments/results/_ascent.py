"""Gradient ascent on a stimulus, within bounds."""

from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
import jax.random as jr
from jax import lax
from jaxtyping import Array, Float, PRNGKeyArray, PyTree

from ...engine import our_programs
from ...task import StimulusRange

_STARTS = 8
_STEPS = 300
_LEARNING_RATE = 0.05
_TINY = 1e-30  # stands in for a divisor of zero

_Fractions = Float[Array, "*shape"]
"""A stimulus in which each element is 0 at its lower bound and 1 at its upper one."""


class _Climb(NamedTuple):
    fractions: _Fractions
    optimiser_state: PyTree
    best_fractions: _Fractions
    best_response: Float[Array, ""]


@our_programs()
def strongest_stimulus(
    respond: Callable[[Float[Array, "*shape"]], Float[Array, ""]],
    within: StimulusRange,
    key: PRNGKeyArray,
    same_total: bool = False,
) -> tuple[Float[Array, "*shape"], Float[Array, ""]]:
    """The best stimulus that Adam meets, and its response, from the usual one and from seven at random.

    With `same_total`, a stimulus may hold no more in all, above its lower bounds, than the usual one does.

    Example:
        >>> found, _ = strongest_stimulus(lambda x: x[0] - x[1], StimulusRange(jnp.zeros(2), -1, 3), jr.key(0))
        >>> found.tolist()
        [3.0, -1.0]
    """
    import optax  # slow to import

    usual = jnp.asarray(within.usual, float)
    low = jnp.asarray(within.low, float)
    span = jnp.asarray(within.high, float) - within.low
    # A saturated neuron has tiny gradients, which the usual epsilon would drown.
    optimiser = optax.adam(optax.cosine_decay_schedule(_LEARNING_RATE, _STEPS), b2=0.9, eps=1e-18)

    def response_to(fractions: _Fractions) -> Float[Array, ""]:
        return respond(low + span * fractions)

    def allowed(fractions: _Fractions) -> _Fractions:
        fractions = jnp.clip(fractions, 0, 1)
        if not same_total:
            return fractions
        relative_total = jnp.sum(fractions * span) / jnp.maximum(jnp.sum(usual - low), _TINY)
        return fractions / jnp.maximum(relative_total, 1)

    def step(climb: _Climb, _: None) -> tuple[_Climb, None]:
        response, gradient = jax.value_and_grad(response_to)(climb.fractions)
        if same_total:
            gradient = _without_common_rise(gradient, climb.fractions)
        change, optimiser_state = optimiser.update(-jnp.nan_to_num(gradient), climb.optimiser_state)
        best_fractions = jnp.where(response > climb.best_response, climb.fractions, climb.best_fractions)
        best_response = jnp.fmax(response, climb.best_response)
        return _Climb(allowed(climb.fractions + change), optimiser_state, best_fractions, best_response), None

    def climb_from(start: _Fractions) -> tuple[_Fractions, Float[Array, ""]]:
        start = allowed(start)
        first = _Climb(start, optimiser.init(start), best_fractions=start, best_response=jnp.array(-jnp.inf))
        last, _ = lax.scan(step, first, length=_STEPS)
        return last.best_fractions, last.best_response

    starts = jr.uniform(key, (_STARTS * usual.size,)).reshape(_STARTS, *usual.shape)
    usual_fractions = (usual - low) / jnp.where(span > 0, span, 1)
    starts = starts.at[0].set(usual_fractions)
    peaks, responses = jax.vmap(climb_from)(starts)
    return low + span * peaks[responses.argmax()], responses.max()


def _without_common_rise(gradient: Float[Array, "*shape"], fractions: _Fractions) -> Float[Array, "*shape"]:
    """Under a fixed total, elements that all rose at once would only be scaled back to where they were."""
    weighted_mean = (gradient * fractions).sum() / jnp.maximum(fractions.sum(), _TINY)
    return gradient - jnp.maximum(weighted_mean, 0)
