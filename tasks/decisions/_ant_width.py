"""Worden's worked example (§19–22): how sharply the worth of an ant's run home peaks."""

import functools

import jax
import jax.numpy as jnp
import jax.random as jr
from jaxtyping import Array, Float, PRNGKeyArray

from evojax_sensory.observers import decide_by_sampling

from ._tracking import DeadReckoning

_SAMPLES = 200_000  # of the true legs
_SENSED_LEG = 10.0  # m
_FURTHEST_MISS = 24  # m, of the runs that are tried
_RUNS = 25


@functools.partial(jax.jit, static_argnums=0)
def width_of_worth(task: DeadReckoning, key: PRNGKeyArray) -> Float[Array, ""]:
    """The standard deviation of the worth F over runs along one axis, as the general solver finds it by sampling."""

    def log_likelihood(sensed: Float[Array, " legs"], true: Float[Array, " legs"]) -> Float[Array, ""]:
        return -jnp.square(sensed - true).sum() / (2 * task.error**2)

    def value(run: Float[Array, ""], true: Float[Array, " legs"]) -> Float[Array, ""]:
        miss = true.sum() + run
        return jnp.exp(-jnp.square(miss) / (2 * task.tolerance**2))

    true_legs = task.leg * jr.normal(key, (task.legs * _SAMPLES,)).reshape(task.legs, -1).T
    sensed_legs = jnp.full((1, task.legs), _SENSED_LEG)
    runs = jnp.linspace(-_FURTHEST_MISS, _FURTHEST_MISS, _RUNS) - sensed_legs.sum()
    (worth,) = decide_by_sampling(true_legs, sensed_legs, runs, log_likelihood, value).worth
    return jnp.sqrt(jnp.cov(runs, aweights=worth, bias=True))
