"""The four tables of a decision problem: the form of each, and the checks that name a fault by table and row."""

from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from jaxtyping import Float

from ..errors import InputError, listed

_TOLERANCE = 1e-3  # so that thirds may be written 0.333
_ROUNDING_ALLOWANCE = 1.001  # so that a sum that is off by just the tolerance passes


class TableForm(NamedTuple):
    """What one of the tables must look like."""

    name: str
    row_labels: tuple[str, ...]  # what its rows are named by
    is_one_column: bool

    @property
    def axes(self) -> int:
        """How many it has as an array."""
        if self.is_one_column:
            return len(self.row_labels)
        return len(self.row_labels) + 1

    @property
    def in_words(self) -> str:
        if self.is_one_column:
            return "one column of numbers"
        return f"a row of numbers for each {' and '.join(self.row_labels)}"


PRIOR = TableForm("prior", ("state",), is_one_column=True)
LIKELIHOOD = TableForm("likelihood", ("state",), is_one_column=False)
OUTCOMES = TableForm("outcomes", ("state", "action"), is_one_column=False)
VALUES = TableForm("values", ("outcome",), is_one_column=True)


def as_table(given: object, form: TableForm) -> pd.DataFrame:
    """A table of finite numbers with distinct rows, from an array, a dict or a pandas table."""
    table = _as_data_frame(given, form)
    has_right_labels = table.index.nlevels == len(form.row_labels)
    has_extra_columns = form.is_one_column and table.shape[1] != 1
    if table.empty or not has_right_labels or has_extra_columns:
        raise InputError(f"The table {form.name} should have {form.in_words}, beside the names of its rows.")
    numbers = _as_finite_numbers(table, form)
    repeated = table.index[table.index.duplicated()]
    if not repeated.empty:
        raise InputError(f"The table {form.name} has the row {_quoted(repeated[0])} twice.")
    return numbers


def with_rows(table: pd.DataFrame, form: TableForm, wanted: pd.Index, source: str) -> pd.DataFrame:
    """The table, which must have just the rows `wanted`, in their order. `source` says where those come from."""
    wanted_labels = _all_quoted(wanted)
    own_labels = _spelled_like(_all_quoted(table.index), wanted_labels)
    present = set(own_labels)
    missing = [label for label in wanted_labels if label not in present]
    if missing:
        raise InputError(f"The table {form.name} lacks the row {missing[0]}, of {source}. It has {listed(own_labels)}.")
    extra = present - set(wanted_labels)
    if extra:
        raise InputError(f"The table {form.name} has the row {min(extra)}, which is not in {source}.")
    return table.iloc[pd.Index(own_labels).get_indexer(pd.Index(wanted_labels))]


def as_probabilities(table: pd.DataFrame, form: TableForm) -> Float[np.ndarray, "rows columns"]:
    """Each row, or a table's only column, must nearly sum to 1, and is scaled to do so exactly."""
    numbers = table.to_numpy()
    if (numbers < 0).any():
        row, column = np.argwhere(numbers < 0)[0]
        raise InputError(
            f"The table {form.name}, row {_quoted(table.index[row])}, has a probability of {numbers[row, column]:g}."
        )
    sums = numbers.sum(axis=0 if form.is_one_column else 1, keepdims=True)
    is_wrong = abs(sums - 1) > _TOLERANCE * _ROUNDING_ALLOWANCE
    if is_wrong.any():
        first = int(is_wrong.argmax())
        labels = _all_quoted(table.index)
        where = f"rows {listed(labels)}" if form.is_one_column else f"row {labels[first]}"
        raise InputError(
            f"In the table {form.name}, the probabilities of {where} sum to {sums.flat[first]:.6g}, not to 1."
        )
    return np.asarray(numbers / sums)


def _as_data_frame(given: object, form: TableForm) -> pd.DataFrame:
    if isinstance(given, pd.Series | pd.DataFrame):
        return pd.DataFrame(given)
    if isinstance(given, Mapping) and form.is_one_column:
        return pd.DataFrame(pd.Series(given))
    if isinstance(given, Mapping):
        return pd.DataFrame(list(given.values()), index=pd.Index(list(given)))

    array = np.array(given, object)
    if array.ndim != form.axes or array.size == 0:
        raise InputError(
            f"The table {form.name} should have {form.in_words}, all as long, but has the shape {array.shape}."
        )
    rows: pd.Index = pd.RangeIndex(len(array))
    if len(form.row_labels) == 2:
        rows = pd.MultiIndex.from_product([rows, range(array.shape[1])])
    return pd.DataFrame(array.reshape(len(rows), -1), index=rows)


def _as_finite_numbers(table: pd.DataFrame, form: TableForm) -> pd.DataFrame:
    numbers: pd.DataFrame = table.apply(pd.to_numeric, errors="coerce").astype(float)
    is_faulty = ~np.isfinite(numbers.to_numpy())
    if is_faulty.any():
        row, column = np.argwhere(is_faulty)[0]
        where = f"row {_quoted(table.index[row])}"
        if not form.is_one_column:
            where += f", column {table.columns[column]!r}"
        raise InputError(f"The table {form.name}, {where}, is empty or not a finite number.")
    return numbers


def _spelled_like(labels: list[str], models: list[str]) -> list[str]:
    """The labels in the letter case of their models, unless case tells two labels of either list apart."""
    if _case_matters(labels) or _case_matters(models):
        return labels
    spelling = {model.casefold(): model for model in models}
    return [spelling.get(label.casefold(), label) for label in labels]


def _case_matters(labels: list[str]) -> bool:
    return len({label.casefold() for label in labels}) < len(labels)


def _all_quoted(labels: Iterable[Hashable]) -> list[str]:
    return [_quoted(label) for label in labels]


def _quoted(label: Hashable) -> str:
    """A row's label as messages show it. Rows are matched by this too, so that 1 and "1" are the same."""
    parts = label if isinstance(label, tuple) else (label,)
    text = ", ".join(str(part) for part in parts)
    return f"'{text}'"
