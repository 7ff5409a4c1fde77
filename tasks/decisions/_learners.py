"""Rules that learn to expect a shock. Each gives its expectation before each trial of one encounter."""

from typing import NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from evojax_sensory.networks import FeedForward, learn_online

_ByTrial = Float[Array, " trials"]
_ByCue = Float[Array, "2"]  # the context, which is always there, and the tone
_TONE = 1

_LEAST_ATTENTION = 0.01
_SLOWEST_RATE = 0.01  # of back-propagation
_FASTEST_RATE = 30.0


class _Trial(NamedTuple):
    cues: _ByCue  # 1 for each that is present
    shock: Float[Array, ""]


def _trials(tones: _ByTrial, shocks: _ByTrial) -> _Trial:
    """All the trials, stacked for `scan`."""
    context = jnp.ones_like(tones)
    return _Trial(jnp.stack([context, tones], axis=1), shocks)


class RescorlaWagner(eqx.Module):
    """Each cue that is present changes its strength V by ΔV = rate · (shock − ΣV). All genes go from 0 to 1."""

    rates: _ByCue
    start: Float[Array, ""]  # the context's first strength

    def __call__(self, tones: _ByTrial, shocks: _ByTrial) -> _ByTrial:
        def learn(strengths: _ByCue, trial: _Trial) -> tuple[_ByCue, Float[Array, ""]]:
            expected = (strengths * trial.cues).sum()
            surprise = trial.shock - expected
            return strengths + self.rates * trial.cues * surprise, expected

        first_strengths = self.start * jnp.array([1.0, 0.0])
        _, expectations = jax.lax.scan(learn, first_strengths, _trials(tones, shocks))
        return expectations


class _Associations(NamedTuple):
    strengths: _ByCue
    attention: _ByCue


class Mackintosh(eqx.Module):
    """Each cue learns by itself, with ΔV = rate · α · (shock − V). Attention α moves to the better predictor.

    The theory leaves the rest open. We move α by `shift` times the difference of their errors, and take the
    expectation as the mean of the present cues' V, weighted by α. All genes go from 0 to 1.
    """

    rate: Float[Array, ""]
    shift: Float[Array, ""]
    attention: _ByCue  # at first
    start: Float[Array, ""]  # both cues' first strength

    def __call__(self, tones: _ByTrial, shocks: _ByTrial) -> _ByTrial:
        def learn(before: _Associations, trial: _Trial) -> tuple[_Associations, Float[Array, ""]]:
            heeded = before.attention * trial.cues
            expected = (heeded * before.strengths).sum() / heeded.sum()
            errors = trial.shock - before.strengths

            # The cues compete for attention only when both are present.
            advantage = abs(errors)[::-1] - abs(errors)
            attention = before.attention + self.shift * trial.cues[_TONE] * advantage

            strengths = before.strengths + self.rate * heeded * errors
            return _Associations(strengths, jnp.clip(attention, _LEAST_ATTENTION, 1)), expected

        first = _Associations(jnp.full(2, self.start), jnp.maximum(self.attention, _LEAST_ATTENTION))
        _, expectations = jax.lax.scan(learn, first, _trials(tones, shocks))
        return expectations


class Backprop(eqx.Module):
    """A three-layer network that descends the gradient of its squared error after each trial."""

    pace: Float[Array, ""]  # from 0 to 1
    inherited: FeedForward | None  # its first weights, if they evolve

    @property
    def rate(self) -> Float[Array, "*population"]:
        """The learning rate, which `pace` sets on a logarithmic scale."""
        return jnp.asarray(_SLOWEST_RATE * (_FASTEST_RATE / _SLOWEST_RATE) ** self.pace)

    def __call__(self, tones: _ByTrial, shocks: _ByTrial, newborn: FeedForward) -> _ByTrial:
        """It starts from `newborn`, unless it inherits its weights."""
        import optax  # which is slow to load

        def loss(network: FeedForward, trial: tuple[Array, Array]) -> tuple[Array, Array]:
            tone, shock = trial
            sensed = 2 * tone[None] - 1
            expected = network(sensed)[0]
            return jnp.square(shock - expected) / 2, expected

        first = newborn if self.inherited is None else self.inherited
        expectations: _ByTrial
        _, expectations = learn_online(first, loss, (tones, shocks), optax.sgd(self.rate))
        return expectations
