"""A discrete decision problem, as a user's four tables."""

import os
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from jaxtyping import ArrayLike, Float

from ..errors import InputError, listed, unknown_name
from ._problem_tables import LIKELIHOOD, OUTCOMES, PRIOR, VALUES, as_probabilities, as_table, with_rows
from ._requirement import Decision, decide

_Table = pd.DataFrame | pd.Series | Mapping[Any, Any] | Sequence[Any] | ArrayLike


class Solution(NamedTuple):
    """The best decision after each datum. Each table has a row for each, which is empty if it cannot occur."""

    chance: "pd.Series[float]"
    posterior: pd.DataFrame
    worth: pd.DataFrame  # the expected value of each action
    policy: "pd.Series[Any]"  # the best action
    value: float  # of that policy
    blind_value: float  # of the best action without any data


class DecisionProblem:
    """A choice among actions A, in a state S that is known only through data D, and whose outcomes O have values.

    Tables are arrays, or pandas tables or dicts, which are matched by their labels.

    Args:
        prior: P(S).
        likelihood: P(D|S), with a row for each state and a column for each datum.
        outcomes: P(O|S, A), with a row for each state and action, or as an array of states × actions × outcomes.
        values: V(O).

    Example:
        >>> bet = DecisionProblem([0.5, 0.5], [[0.75, 0.25], [0.25, 0.75]], [np.eye(2), np.eye(2)[::-1]], [4, 0])
        >>> bet.solve().value, bet.solve().blind_value
        (3.0, 2.0)
    """

    prior: Float[np.ndarray, " states"]
    likelihood: Float[np.ndarray, "states data"]
    payoffs: Float[np.ndarray, "states actions"]  # Σ_O P(O|S, A) V(O)

    def __init__(self, prior: _Table, likelihood: _Table, outcomes: _Table, values: _Table) -> None:
        prior = as_table(prior, PRIOR)
        values = as_table(values, VALUES)
        likelihood = as_table(likelihood, LIKELIHOOD)
        outcomes = as_table(outcomes, OUTCOMES)
        self.states = prior.index
        self.data = likelihood.columns
        self.actions = outcomes.index.unique(level=1)

        states_and_actions = pd.MultiIndex.from_product([self.states, self.actions])
        likelihood = with_rows(likelihood, LIKELIHOOD, self.states, source="prior")
        outcomes = with_rows(outcomes, OUTCOMES, states_and_actions, source="prior, with every action")
        values = with_rows(values, VALUES, outcomes.columns, source="the columns of outcomes")

        self.prior = as_probabilities(prior, PRIOR)[:, 0]
        self.likelihood = as_probabilities(likelihood, LIKELIHOOD)
        expected_values = as_probabilities(outcomes, OUTCOMES) @ values.to_numpy()
        self.payoffs = expected_values.reshape(len(self.states), len(self.actions))

    @classmethod
    def read(cls, folder: str | os.PathLike[str]) -> Self:
        """The problem in a folder's files called prior, likelihood, outcomes and values.

        Their rows are named by state, action or outcome.
        """
        from ._problem_files import read_tables  # so that importing the observers does not import the readers

        tables = read_tables(folder)
        try:
            return cls(**tables)
        except InputError as error:
            raise InputError(f"In {folder}: {error}") from None

    def solve(self) -> Solution:
        """The best action after each single datum, and what that policy is worth."""
        decision = self._decide(_log(self.likelihood.T))
        chance = np.exp(decision.log_evidence)
        is_possible = np.isfinite(decision.log_evidence)

        def by_datum(numbers: Float[np.ndarray, "data columns"], columns: pd.Index) -> pd.DataFrame:
            return pd.DataFrame(np.where(is_possible[:, None], numbers, np.nan), index=self.data, columns=columns)

        return Solution(
            chance=pd.Series(chance, index=self.data).astype(float),
            posterior=by_datum(decision.posterior, self.states),
            worth=by_datum(decision.worth, self.actions),
            policy=pd.Series(self.actions[decision.action], index=self.data).where(is_possible),
            value=float(chance @ decision.worth.max(1)),
            blind_value=float((self.prior @ self.payoffs).max()),
        )

    def after(self, observations: Sequence[Hashable]) -> Decision:
        """The decision after any number of independent observations of one state."""
        columns = self.data.get_indexer(pd.Index(observations))
        is_unknown = columns < 0
        if is_unknown.any():
            unknown = observations[int(is_unknown.argmax())]
            raise unknown_name("column of likelihood called", str(unknown), [str(datum) for datum in self.data])

        log_likelihoods = _log(self.likelihood.T)[columns]
        before_any = np.zeros((1, len(self.states)))
        running_totals = np.cumsum(np.concatenate([before_any, log_likelihoods]), axis=0)
        self._require_possible(observations, running_totals)
        return self._decide(running_totals[-1])

    def _require_possible(
        self, observations: Sequence[Hashable], running_totals: Float[np.ndarray, "counts states"]
    ) -> None:
        """Row n of `running_totals` is the log-likelihood of the first n observations."""
        is_possible = np.isfinite(running_totals + _log(self.prior))
        has_no_state_left = ~is_possible.any(1)
        if has_no_state_left.any():
            count = int(has_no_state_left.argmax())
            last_states = [str(state) for state in self.states[is_possible[count - 1]]]
            raise InputError(
                f"Observation {count}, {observations[count - 1]!r}, is impossible: in the table likelihood, it has a "
                f"probability of 0 in every row that was still possible ({listed(last_states)})."
            )

    def _decide(self, log_likelihood: Float[np.ndarray, "*data states"]) -> Decision:
        return decide(_log(self.prior), log_likelihood, self.payoffs)


def _log(probabilities: Float[np.ndarray, "*shape"]) -> Float[np.ndarray, "*shape"]:
    """The logarithm, which is -inf for 0 without a warning."""
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(probabilities))
