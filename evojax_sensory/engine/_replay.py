"""Lives again the lives whose scores a run has stored, with the same random numbers.

They can be lived with every real gene and stimulus slightly shaken, which shows how much of a score rounding decides.
"""

import functools
from collections.abc import Mapping
from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
from jax import lax
from jaxtyping import Array, Float, PRNGKeyArray, PyTree

from ..evolution import Genes
from ..task import Score
from ._evolution import RunState, column
from ._judging import as_outcomes, fresh_keys, fresh_round
from ._keys import Purpose
from ._run import Run

Lives = dict[str, dict[str, Float[Array, " lives"]]]
"""By role, the fitness and each measure in every life, under the names that runs.csv gives them."""


def champions_lives(run: Run, shake: Float[Array, ""], state: RunState, champions: Mapping[str, Genes]) -> Lives:
    """The fresh rounds of which a run's outcome is the mean, with the yardstick where there is one."""
    run = _ShakenRun(run, shake)
    lives = {}
    for role in run.tasks:
        one_round = functools.partial(fresh_round, run, role, state, champions[role])
        scores, payoffs = lax.map(one_round, fresh_keys(run, role, state))
        measures = as_outcomes(scores.measures, has_yardstick=payoffs is not None)
        lives[role] = _named(role, Score(scores.fitness, **measures))
        if payoffs is not None:
            ideal, blind = payoffs.ideal_and_blind.T
            lives[role] |= {column(role, "ideal"): ideal, column(role, "blind"): blind}
    return lives


def founders_lives(run: Run, shake: Float[Array, ""], inherited: Mapping[str, Mapping[str, Array]]) -> Lives:
    """The lives of which the history's first generation has the means."""
    run = _ShakenRun(run, shake)
    state = run.found(inherited)
    lives = {}
    for role in run.tasks:
        scores = run.scores(role, state, run.key_for(role, Purpose.LIFE, state))
        lives[role] = _named(role, scores)
    return lives


def _named(role: str, scores: Score) -> dict[str, Float[Array, " lives"]]:
    return {column(role, name): values for name, values in scores.columns.items()}


class _ShakenRun(Run):
    def __init__(self, run: Run, shake: Float[Array, ""]) -> None:
        super().__init__(run.evolution, run.anatomies, run.key, run.target, run.spread)
        self._shake = shake

    def _express(self, role: str, state: RunState, genes: Genes) -> PyTree:
        return self._shaken(super()._express(role, state, genes))

    def stimuli(self, role: str, state: RunState, key: PRNGKeyArray) -> PyTree:
        return self._shaken(super().stimuli(role, state, key))

    def _shaken(self, tree: PyTree) -> PyTree:
        def shaken(leaf: Any) -> Any:
            if not (isinstance(leaf, jax.Array) and eqx.is_inexact_array(leaf)):
                return leaf
            size = self._shake * jr.uniform(jr.key(0), leaf.shape, minval=-1)
            # Whole numbers are often labels or counts, and no rounding changes them.
            return jnp.where(leaf == jnp.round(leaf), leaf, leaf * (1 + size).astype(leaf.dtype))

        return jax.tree.map(shaken, tree)
