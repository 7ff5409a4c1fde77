"""A discrete decision problem, as a user's four tables."""

import os
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from jaxtyping import Float
from numpy.typing import ArrayLike

from .._user_paths import user_path
from ..errors import InputError, listed, unknown_name
from ..senses import visible_files
from ..senses.tables import SHEET_SUFFIXES, read_columns
from ._requirement import Decision, decide

_TOLERANCE = 1e-3  # so that thirds may be written 0.333
_LABELS = {"prior": ["state"], "likelihood": ["state"], "outcomes": ["state", "action"], "values": ["outcome"]}
_Table = pd.DataFrame | pd.Series | Mapping[Any, Any] | ArrayLike


class Solution(NamedTuple):
    """Each table has a row for each datum. Those of data that cannot occur are empty."""

    chance: "pd.Series[float]"
    posterior: pd.DataFrame
    worth: pd.DataFrame  # the expected value of each action
    policy: "pd.Series[Any]"
    value: float  # of that policy
    blind_value: float  # of the best action without any data


class DecisionProblem:
    """Tables are arrays, or pandas tables or dicts, which are matched by their labels.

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

    def __init__(self, prior: _Table, likelihood: _Table, outcomes: _Table, values: _Table) -> None:
        prior, values = _as_table("prior", prior, 1), _as_table("values", values, 1)
        likelihood = _as_table("likelihood", likelihood, 2)
        outcomes = _as_table("outcomes", outcomes, 3)
        self.states, self.data, self.actions = prior.index, likelihood.columns, outcomes.index.unique(1)
        pairs = pd.MultiIndex.from_product([self.states, self.actions])
        likelihood = _with_rows("likelihood", likelihood, self.states, "prior")
        outcomes = _with_rows("outcomes", outcomes, pairs, "prior, with every action")
        values = _with_rows("values", values, outcomes.columns, "the columns of outcomes")
        self.prior: Float[np.ndarray, " states"] = _probabilities("prior", prior, axis=0)[:, 0]
        self.likelihood: Float[np.ndarray, "states data"] = _probabilities("likelihood", likelihood)
        expected = _probabilities("outcomes", outcomes) @ values.to_numpy()
        self.payoffs: Float[np.ndarray, "states actions"] = expected.reshape(len(self.states), -1)

    @classmethod
    def read(cls, folder: str | os.PathLike[str]) -> Self:
        """From files called prior, likelihood, outcomes and values, with rows named by state, action or outcome."""
        files = [file for file in visible_files(user_path(folder)) if file.suffix.lower() in SHEET_SUFFIXES]
        tables = {}
        for name, labels in _LABELS.items():
            if len(found := [file for file in files if file.stem.casefold() == name]) != 1:
                raise InputError(f"{folder} should be a folder with one file called {name}.csv, or .xlsx and the like.")
            tables[name] = _labelled(found[0], labels)
        try:
            return cls(**tables)
        except InputError as error:
            raise InputError(f"In {folder}: {error}") from None

    def solve(self) -> Solution:
        decision = self._decided(_log(self.likelihood.T))
        chance, possible = np.exp(decision.log_evidence), np.isfinite(decision.log_evidence)
        posterior = pd.DataFrame(np.where(possible[:, None], decision.posterior, np.nan), self.data, self.states)
        worth = pd.DataFrame(np.where(possible[:, None], decision.worth, np.nan), self.data, self.actions)
        policy = pd.Series(self.actions[decision.action], self.data).where(possible)
        value, blind = chance @ decision.worth.max(1), (self.prior @ self.payoffs).max()
        return Solution(pd.Series(chance, self.data), posterior, worth, policy, float(value), float(blind))

    def after(self, observations: Sequence[Hashable]) -> Decision:
        """The decision after any number of independent observations of one state."""
        seen = self.data.get_indexer(pd.Index(observations))
        for place in np.flatnonzero(seen < 0).tolist():
            raise unknown_name("column of likelihood called", str(observations[place]), map(str, self.data))
        running = np.cumsum(np.pad(_log(self.likelihood.T)[seen], ((1, 0), (0, 0))), axis=0)
        for place in np.flatnonzero(np.isneginf(running + _log(self.prior)).all(1)).tolist():
            raise InputError(
                f"Observation {place}, {observations[place - 1]!r}, is impossible: in the table likelihood, it has a "
                f"probability of 0 in every row that was still possible "
                f"({listed([*map(str, self.states[np.isfinite(running[place - 1] + _log(self.prior))])])})."
            )
        return self._decided(running[-1])

    def _decided(self, log_likelihood: Float[np.ndarray, "*data states"]) -> Decision:
        return decide(_log(self.prior), log_likelihood, self.payoffs)


def _labelled(path: Path, labels: list[str]) -> pd.DataFrame:
    """Rows are named by the columns with these headings, or else by the first ones. Other text is a remark."""
    table = read_columns(path, text=labels)
    headed = [name for label in labels for name in table.columns if name.casefold() == label]
    if len(headed) != len(labels):
        table = read_columns(path, text=range(len(labels)))
        headed = list(table.columns[: len(labels)])
    return table.set_index(headed).select_dtypes("number").dropna(axis=1, how="all")


def _log(probabilities: Float[np.ndarray, "*shape"]) -> Float[np.ndarray, "*shape"]:
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(probabilities))


def _as_table(name: str, given: Any, axes: int) -> pd.DataFrame:
    """Numbers with a row for each state, state and action, or outcome."""
    form = ("one column of numbers", "a row of numbers for each state", "a row of numbers for each state and action")
    if isinstance(given, Mapping):
        given = pd.Series(given) if axes == 1 else pd.DataFrame(list(given.values()), pd.Index(list(given)))
    if isinstance(given, pd.Series | pd.DataFrame):
        table = pd.DataFrame(given)
    elif (array := np.array(given, object)).ndim == axes and array.size:
        rows = pd.MultiIndex.from_product(list(map(range, array.shape[:2]))) if axes == 3 else pd.RangeIndex(len(array))
        table = pd.DataFrame(array.reshape(len(rows), -1), rows)
    else:
        raise InputError(
            f"The table {name} should have {form[axes - 1]}, all as long, but has the shape {array.shape}."
        )
    if table.empty or table.index.nlevels != max(1, axes - 1) or (axes == 1 and table.shape[1] != 1):
        raise InputError(f"The table {name} should have {form[axes - 1]}, beside the names of its rows.")
    numbers: pd.DataFrame = table.apply(pd.to_numeric, errors="coerce").astype(float)
    for row, column in np.argwhere(~np.isfinite(numbers.to_numpy())):
        where = f"row {_shown(table.index[row])}" + f", column {table.columns[column]!r}" * (axes > 1)
        raise InputError(f"The table {name}, {where}, is empty or not a finite number.")
    for label in table.index[table.index.duplicated()]:
        raise InputError(f"The table {name} has the row {_shown(label)} twice.")
    return numbers


def _with_rows(name: str, table: pd.DataFrame, wanted: pd.Index, source: str) -> pd.DataFrame:
    """Letter case counts only where it tells two rows apart."""
    own, others = ([_shown(label) for label in index] for index in (table.index, wanted))
    if all(len({label.casefold() for label in each}) == len(each) for each in (own, others)):
        spelled = {label.casefold(): label for label in others}
        own = [spelled.get(label.casefold(), label) for label in own]
    places = pd.Index(own).get_indexer(pd.Index(others))
    for place in np.flatnonzero(places < 0):
        raise InputError(f"The table {name} lacks the row {others[place]}, of {source}. It has {listed(own)}.")
    for label in sorted(set(own) - set(others)):
        raise InputError(f"The table {name} has the row {label}, which is not in {source}.")
    return table.iloc[places]


def _probabilities(name: str, table: pd.DataFrame, axis: int = 1) -> Float[np.ndarray, "rows columns"]:
    numbers = table.to_numpy()
    for row, column in np.argwhere(numbers < 0):
        raise InputError(
            f"The table {name}, row {_shown(table.index[row])}, has a probability of {numbers[row, column]:g}."
        )
    sums = numbers.sum(axis, keepdims=True)
    for row in np.flatnonzero(abs(sums - 1) > _TOLERANCE * 1.001).tolist():
        where = f"row {_shown(table.index[row])}" if axis else f"rows {listed([*map(_shown, table.index)])}"
        raise InputError(f"In the table {name}, the probabilities of {where} sum to {sums.flat[row]:.6g}, not to 1.")
    return np.asarray(numbers / sums)


def _shown(label: Any) -> str:
    return f"'{', '.join(map(str, label)) if isinstance(label, tuple) else label}'"
