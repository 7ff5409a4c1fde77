"""Rules that learn to expect a shock. Each gives its expectation before each trial of one encounter."""

import equinox as eqx
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from evojax_sensory.networks import FeedForward, learn_online

_Trials = Float[Array, " trials"]
_SLOWEST, _FASTEST = 0.01, 30.0


def _cues(tones: _Trials) -> Float[Array, "trials 2"]:
    """The context, which is always there, and the tone."""
    return jnp.stack([jnp.ones_like(tones), tones], axis=1)


class RescorlaWagner(eqx.Module):
    """ΔV = rate · (shock − ΣV), for each cue that is present. All genes go from 0 to 1."""

    rates: Float[Array, "2"]
    start: Float[Array, ""]  # the context's first strength

    def __call__(self, tones: _Trials, shocks: _Trials) -> _Trials:
        def trial(strengths: Array, now: tuple[Array, Array]) -> tuple[Array, Array]:
            cues, shock = now
            expected = (strengths * cues).sum()
            return strengths + self.rates * cues * (shock - expected), expected

        return jax.lax.scan(trial, self.start * jnp.array([1.0, 0.0]), (_cues(tones), shocks))[1]


class Mackintosh(eqx.Module):
    """ΔV = rate · α · (shock − V), for each cue by itself. Attention α moves to the better predictor.

    The theory leaves the rest open. We move α by `shift` times the difference of their errors, and take the
    expectation as the mean of the present cues' V, weighted by α. All genes go from 0 to 1.
    """

    rate: Float[Array, ""]
    shift: Float[Array, ""]
    attention: Float[Array, "2"]  # at first
    start: Float[Array, ""]

    def __call__(self, tones: _Trials, shocks: _Trials) -> _Trials:
        def trial(state: tuple[Array, Array], now: tuple[Array, Array]) -> tuple[tuple[Array, Array], Array]:
            (strengths, attention), (cues, shock) = state, now
            heeded, errors = attention * cues, shock - strengths
            shifted = jnp.clip(attention + self.shift * cues[1] * (abs(errors)[::-1] - abs(errors)), 0.01, 1)
            return (strengths + self.rate * heeded * errors, shifted), (heeded * strengths).sum() / heeded.sum()

        return jax.lax.scan(
            trial, (jnp.full(2, self.start), jnp.maximum(self.attention, 0.01)), (_cues(tones), shocks)
        )[1]


class Backprop(eqx.Module):
    """A three-layer network that descends its squared error after each trial."""

    pace: Float[Array, ""]  # from 0 to 1
    inherited: FeedForward | None  # its first weights, if they evolve

    @property
    def rate(self) -> Float[Array, ""]:
        return jnp.asarray(_SLOWEST * (_FASTEST / _SLOWEST) ** self.pace)

    def __call__(self, tones: _Trials, shocks: _Trials, newborn: FeedForward) -> _Trials:
        import optax

        def loss(network: FeedForward, trial: tuple[Array, Array]) -> tuple[Array, Array]:
            expected = network(2 * trial[0][None] - 1)[0]
            return jnp.square(trial[1] - expected) / 2, expected

        first = newborn if self.inherited is None else self.inherited
        expectations: _Trials = learn_online(first, loss, (tones, shocks), optax.sgd(self.rate))[1]
        return expectations
