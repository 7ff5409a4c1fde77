"""The magnification of a line of units, measured against the theory. Nothing evolves here."""

import functools
from typing import NamedTuple

import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
from jaxtyping import Array, ArrayLike, Float, PRNGKeyArray

from evojax_sensory.networks import Kohonen, LearningSchedule, magnification_exponent

_STEEPNESS = 2.0  # the density of stimuli goes as exp(this × x), for x from 0 to 1
_BLOCK = 10_000  # stimuli that are learned at one rate
_FIRST_RATE = 0.2
_LAST_RATE = 0.005


class Condition(NamedTuple):
    """A flat neighbourhood reaches this many units a side. The learning rate goes as density ** `control`."""

    reach: int
    control: float = 0.0

    @property
    def units(self) -> int:
        """Without neighbours, units spread only by jostling, which on a long line takes far longer."""
        return 64 if self.reach else 24

    @property
    def theory(self) -> float:
        """The exponent of magnification: Ritter's, times Bauer, Der and Herrmann's factor."""
        ritter = 2 / 3 - 1 / (3 * self.reach**2 + 3 * (self.reach + 1) ** 2)
        return ritter * (1 + self.control)


class SettledLines(NamedTuple):
    """Independent maps that have learned under one condition."""

    condition: Condition
    exponents: Float[np.ndarray, " maps"]
    weights: Float[np.ndarray, "maps units"]


def density(places: Float[ArrayLike, "*shape"]) -> Float[Array, "*shape"]:
    return _STEEPNESS * jnp.exp(_STEEPNESS * places) / float(np.expm1(_STEEPNESS))


def settled_lines(condition: Condition, maps: int, steps: int, seed: int) -> SettledLines:
    """The maps start evenly spaced, and so with an exponent of 0."""
    blocks = max(2, steps // _BLOCK)
    keys = jr.split(jr.key(seed), maps)
    exponents, weights = _settle(condition.units, blocks, float(condition.reach), condition.control, keys)
    return SettledLines(condition, np.asarray(exponents), np.asarray(weights))


@functools.partial(jax.jit, static_argnums=(0, 1))
@functools.partial(jax.vmap, in_axes=(None, None, None, None, 0))
def _settle(
    units: int, blocks: int, reach: Float[ArrayLike, ""], control: Float[ArrayLike, ""], key: PRNGKeyArray
) -> tuple[Float[Array, ""], Float[Array, " units"]]:
    def learn(line: Kohonen, block: tuple[Float[Array, ""], PRNGKeyArray]) -> tuple[Kohonen, None]:
        rate, block_key = block
        stimuli = _draw_stimuli(block_key)
        schedule = LearningSchedule(rates=rate * density(stimuli) ** control, radii=jnp.full(_BLOCK, reach))
        return line.learn(stimuli[:, None], schedule), None

    evenly_spaced = jnp.linspace(0, 1, units)[None, :, None]
    line = Kohonen(1, (1, units), neighbourhood="flat", key=key).with_grid(evenly_spaced)
    rates = jnp.geomspace(_FIRST_RATE, _LAST_RATE, blocks)
    line, _ = jax.lax.scan(learn, line, (rates, jr.split(key, blocks)))
    places = line.weights[0]
    return magnification_exponent(line, density(places), margin=units // 6), places


def _draw_stimuli(key: PRNGKeyArray) -> Float[Array, " block"]:
    """Draws from `density`, by inverting its cumulative distribution."""
    return jnp.log1p(jr.uniform(key, (_BLOCK,)) * np.expm1(_STEEPNESS)) / _STEEPNESS
