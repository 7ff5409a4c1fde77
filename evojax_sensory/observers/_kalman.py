"""The Requirement Equation's posterior where everything is linear and Gaussian."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import jax.random as jr
from jaxtyping import Array, Float, PRNGKeyArray


class Belief(NamedTuple):
    """A Gaussian distribution over a world's state."""

    mean: Float[Array, " state"]
    covariance: Float[Array, "state state"]


class LinearWorld(NamedTuple):
    """At each step, state ← motion · state + noise, and then senses · state + noise is observed.

    The state starts around zero. Each noise is independent and Gaussian, and given by its standard deviation.

    Example:
        >>> one = jnp.ones((1, 1))
        >>> still = LinearWorld(jnp.ones(1), one, motion_noise=0 * one, senses=one[None], sense_noise=jnp.ones(1))
        >>> mean, covariance = still.posterior(observed=3 * one)
        >>> mean.tolist(), covariance.tolist()
        ([1.5], [[0.5]])
    """

    start: Float[Array, " state"]  # the standard deviations of the first state
    motion: Float[Array, "state state"]
    motion_noise: Float[Array, "state noises"]  # how far each of several unit noises moves the state
    senses: Float[Array, "steps senses state"]
    sense_noise: Float[Array, " senses"]

    def simulate(
        self, trials: int, key: PRNGKeyArray
    ) -> tuple[Float[Array, "trials state"], Float[Array, "trials steps senses"]]:
        """The last state of each trial, and what was observed on the way."""
        steps, sense_count, state_size = self.senses.shape
        motion_noises = self.motion_noise.shape[1]
        start_key, step_key = jr.split(key)

        def step(states: Float[Array, "state trials"], now: tuple[Array, Array]) -> tuple[Array, Array]:
            senses, normals = now
            states = self.motion @ states + self.motion_noise @ normals[:motion_noises]
            observed = senses @ states + self.sense_noise[:, None] * normals[motion_noises:]
            return states, observed

        first_normals = jr.normal(start_key, (state_size * trials,)).reshape(state_size, trials)
        first_states = self.start[:, None] * first_normals
        noises_per_step = motion_noises + sense_count
        normals = jr.normal(step_key, (steps * noises_per_step * trials,)).reshape(steps, -1, trials)
        last_states, observed = jax.lax.scan(step, first_states, (self.senses, normals))
        return last_states.T, observed.transpose(2, 0, 1)

    def posterior(self, observed: Float[Array, "steps senses"]) -> Belief:
        """The mean and the covariance of the last state, by Kalman's filter."""
        sense_covariance = jnp.diag(jnp.square(self.sense_noise))

        def step(belief: Belief, now: tuple[Array, Array]) -> tuple[Belief, None]:
            senses, observation = now
            return _corrected(self._predicted(belief), senses, sense_covariance, observation), None

        prior = Belief(mean=jnp.zeros(len(self.start)), covariance=jnp.diag(jnp.square(self.start)))
        last, _ = jax.lax.scan(step, prior, (self.senses, observed))
        return last

    def _predicted(self, belief: Belief) -> Belief:
        """The belief one step later, before anything is observed."""
        mean = self.motion @ belief.mean
        covariance = self.motion @ belief.covariance @ self.motion.T + self.motion_noise @ self.motion_noise.T
        return Belief(mean, covariance)


def _corrected(
    belief: Belief,
    senses: Float[Array, "senses state"],
    sense_covariance: Float[Array, "senses senses"],
    observation: Float[Array, " senses"],
) -> Belief:
    """The belief after an observation. The covariance is in Joseph's form, which stands up to rounding."""
    innovation = observation - senses @ belief.mean
    innovation_covariance = senses @ belief.covariance @ senses.T + sense_covariance
    gain = jnp.linalg.solve(innovation_covariance, senses @ belief.covariance).T
    kept = jnp.eye(len(belief.mean)) - gain @ senses
    mean = belief.mean + gain @ innovation
    covariance = kept @ belief.covariance @ kept.T + gain @ sense_covariance @ gain.T
    return Belief(mean, covariance)
