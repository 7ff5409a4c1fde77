"""The magnification of a line of units, measured against the theory. Nothing evolves here."""

import functools
from typing import NamedTuple

import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
from jaxtyping import Array, Float, PRNGKeyArray

from evojax_sensory.networks import Kohonen, LearningSchedule, magnification_exponent

_STEEPNESS = 2.0  # the density goes as exp(this × x), for x from 0 to 1
_BLOCK, _RATES = 10_000, (0.2, 0.005)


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
        """Ritter's exponent, times Bauer, Der and Herrmann's factor."""
        return (2 / 3 - 1 / (3 * self.reach**2 + 3 * (self.reach + 1) ** 2)) * (1 + self.control)


LAW = Condition(0), Condition(1), Condition(2)
CONTROL = Condition(3, -0.5), Condition(3, 0.5)


def density(places: Float[Array, "*shape"]) -> Float[Array, "*shape"]:
    return _STEEPNESS * jnp.exp(_STEEPNESS * places) / float(np.expm1(_STEEPNESS))


@functools.cache
def settled_lines(
    conditions: tuple[Condition, ...], maps: int, steps: int, seed: int
) -> tuple[Float[np.ndarray, "conditions maps"], list[Float[np.ndarray, "maps units"]]]:
    """The exponents and the weights of independent maps, which start evenly spaced: with an exponent of 0."""
    settle = jax.jit(jax.vmap(_settle, (None, None, None, None, 0)), static_argnums=(0, 1))
    blocks, keys = max(2, steps // _BLOCK), jr.split(jr.key(seed), maps)
    found = [settle(each.units, blocks, float(each.reach), each.control, keys) for each in conditions]
    return np.array([exponents for exponents, _ in found]), [np.asarray(weights) for _, weights in found]


def _settle(
    units: int, blocks: int, reach: Float[Array, ""], control: Float[Array, ""], key: PRNGKeyArray
) -> tuple[Array, Array]:
    def learn(line: Kohonen, block: tuple[Array, PRNGKeyArray]) -> tuple[Kohonen, None]:
        stimuli = jnp.log1p(jr.uniform(block[1], (_BLOCK,)) * np.expm1(_STEEPNESS)) / _STEEPNESS
        schedule = LearningSchedule(block[0] * density(stimuli) ** control, jnp.full(_BLOCK, reach))
        return line.learn(stimuli[:, None], schedule), None

    line = Kohonen(1, (1, units), neighbourhood="flat", key=key).with_grid(jnp.linspace(0, 1, units)[None, :, None])
    line, _ = jax.lax.scan(learn, line, (jnp.geomspace(*_RATES, blocks), jr.split(key, blocks)))
    return magnification_exponent(line, density(line.weights[0]), margin=units // 6), line.weights[0]
