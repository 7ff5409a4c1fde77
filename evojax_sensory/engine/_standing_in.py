"""Gives another animal the fresh rounds on which a run's champion was scored."""

import functools

from jax import lax
from jaxtyping import Array, Float, PyTree

from ..evolution import Genes
from ..task import Score
from ._evolution import RunState
from ._judging import as_outcomes, fresh_keys, fresh_round
from ._run import Run


def stand_ins_lives(run: Run, role: str, state: RunState, animal: PyTree) -> Score:
    """The animal's score in each round, under the names that runs.csv gives its measures.

    It meets the champion's stimuli, partners and luck. It needs no genome, so it may have another form.
    """
    run = _RunWithStandIn(run, role, animal)
    unread_genes = state.populations[role].genes.of(0)
    one_round = functools.partial(fresh_round, run, role, state, unread_genes)
    scores, payoffs = lax.map(one_round, fresh_keys(run, role, state))
    measures: dict[str, Float[Array, " rounds"]] = as_outcomes(scores.measures, has_yardstick=payoffs is not None)
    return Score(scores.fitness, **measures)


class _RunWithStandIn(Run):
    def __init__(self, run: Run, role: str, animal: PyTree) -> None:
        super().__init__(run.evolution, run.anatomies, run.key, run.target, run.spread)
        self._role = role
        self._animal = animal

    def _express(self, role: str, state: RunState, genes: Genes) -> PyTree:
        if role == self._role:
            return self._animal
        return super()._express(role, state, genes)
