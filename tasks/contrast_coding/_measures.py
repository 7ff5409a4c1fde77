"""What a set of neurons tells the observer, under each prior."""

from typing import NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
from jaxtyping import Array, ArrayLike, Float, Int, Key, PRNGKeyArray
from scipy import ndimage

from evojax_sensory.observers import mutual_information

from ._code import CONTRASTS, LOG_CONTRASTS, STEP, draw_trials
from ._task import PRIORS, ContrastCoding, Prior

_BLOCK = 1024  # trials that are simulated at once
_BLOCKS_PER_CURVE_BLOCK = 8  # information needs this many times the trials of an accuracy curve
_SMOOTHING = 0.1  # decades

SEARCHED = (LOG_CONTRASTS >= -2.5) & (LOG_CONTRASTS <= -0.1)
"""Where a peak is looked for. At the ends of the grid, errors can go only one way, and so look small."""

_Confusions = Int[Array, "shown guessed"]


class Measured(NamedTuple):
    """How well an observer with one prior does, with one set of neurons or with each of several."""

    bits: Float[np.ndarray | Array, "*sets"]  # between natural contrasts and the guesses
    uncorrected_bits: Float[np.ndarray | Array, "*sets"]
    errors: Float[np.ndarray | Array, "*sets contrasts"]  # mean squared, in log₁₀

    @property
    def accuracy(self) -> Float[np.ndarray, "*sets contrasts"]:
        smoothed = ndimage.gaussian_filter1d(np.asarray(self.errors), _SMOOTHING / STEP, mode="nearest")
        return np.asarray(1 / smoothed)

    @property
    def peak(self) -> Float[np.ndarray, "*sets"]:
        """The log₁₀ contrast that is identified most accurately."""
        best = self.accuracy[..., SEARCHED].argmax(axis=-1)
        return np.asarray(LOG_CONTRASTS[SEARCHED][best])


ByPrior = dict[Prior, Measured]


def measure(task: ContrastCoding, sets: Float[np.ndarray | Array, "sets neurons"], trials: int, seed: int) -> ByPrior:
    """Simulate about this many trials for each set of log₁₀ ρ."""
    keys = jr.split(jr.key(seed), len(sets))
    blocks = max(_BLOCKS_PER_CURVE_BLOCK, trials // _BLOCK)
    by_set = [_measure_one(task, jnp.asarray(log_rhos), key, blocks) for log_rhos, key in zip(sets, keys, strict=True)]
    stacked: ByPrior = jax.tree.map(lambda *values: np.stack(values), *by_set)
    return stacked


@eqx.filter_jit
def _measure_one(task: ContrastCoding, log_rhos: Float[Array, " neurons"], key: PRNGKeyArray, blocks: int) -> ByPrior:
    """Information comes from natural contrasts, and the accuracy curve from further trials that cover all alike."""
    keys = jr.split(key, blocks + blocks // _BLOCKS_PER_CURVE_BLOCK)
    first_keys, second_keys = jnp.array_split(keys[:blocks], 2)
    first_half = _confusions(task, log_rhos, task.chances, first_keys)
    second_half = _confusions(task, log_rhos, task.chances, second_keys)
    all_alike = _confusions(task, log_rhos, jnp.full(CONTRASTS, 1 / CONTRASTS), keys[blocks:])
    return {
        prior: Measured(
            bits=_unbiased_bits(first_half[prior], second_half[prior]),
            uncorrected_bits=mutual_information(first_half[prior] + second_half[prior]),
            errors=_mean_squared_errors(all_alike[prior]),
        )
        for prior in PRIORS
    }


def _confusions(
    task: ContrastCoding,
    log_rhos: Float[Array, " neurons"],
    chances: Float[ArrayLike, " contrasts"],
    keys: Key[Array, " blocks"],
) -> dict[Prior, _Confusions]:
    """How often each contrast is taken for each other, in a block of trials for each key."""

    def table_cells(key: PRNGKeyArray) -> dict[Prior, Int[Array, " trials"]]:
        trials = draw_trials(chances, _BLOCK, task.neurons, key)
        return {prior: CONTRASTS * trials.shown + guess for prior, guess in task.guesses(log_rhos, trials).items()}

    def tally(cells: Int[Array, "blocks trials"]) -> _Confusions:
        return jnp.bincount(cells.ravel(), length=CONTRASTS**2).reshape(CONTRASTS, CONTRASTS)

    return {prior: tally(cells) for prior, cells in jax.lax.map(table_cells, keys).items()}


def _unbiased_bits(first_half: _Confusions, second_half: _Confusions) -> Float[Array, ""]:
    """The bias that Miller and Madow's correction leaves is twice as large in half of the trials, which reveals it."""
    in_whole = mutual_information(first_half + second_half, counted=True)
    in_first = mutual_information(first_half, counted=True)
    in_second = mutual_information(second_half, counted=True)
    return 2 * in_whole - (in_first + in_second) / 2


def _mean_squared_errors(confusions: _Confusions) -> Float[Array, " shown"]:
    squared_errors = np.square(LOG_CONTRASTS[:, None] - LOG_CONTRASTS)
    totals: Array = (confusions * squared_errors).sum(axis=1)
    return totals / confusions.sum(axis=1)
