"""Examples from a table: a row each, with measurements and perhaps a label, a value and a speaker."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from jaxtyping import Float

from ...errors import InputError, listed, notify
from .._series import TextSeries
from ..tables import LabelCase, columns_and_units, one_spelling, quoted, with_case_settled
from ._example_columns import Role, column_called, columns_by_role, measurement_columns, text_columns
from ._examples import Examples

_MOST_ROWS = 200_000
_MOST_FEATURES = 1024


class ExampleTable(NamedTuple):
    """A table's examples. Each feature is in standard deviations from its mean, so its unit does not matter.

    Attributes:
        values: what each example is worth, in the order of `examples`; 1 if the table does not say.
        roles: the columns that gave the label, the value and the group.
        units: those of the `means` and `deviations`; empty where the table names none.
    """

    examples: Examples
    values: Float[np.ndarray, " examples"]
    features: tuple[str, ...]
    roles: dict[Role, str]
    means: Float[np.ndarray, " features"]
    deviations: Float[np.ndarray, " features"]
    units: tuple[str, ...]


def read_examples(
    path: Path,
    label: str | None = None,
    value: str | None = None,
    group: str | None = None,
    features: Sequence[str] = (),
    label_case: LabelCase = "auto",
) -> ExampleTable:
    """Read a table with an example in each row. Rows with an empty cell in a used column are left out, with a notice.

    Args:
        label: the column of labels. By default it is known by its usual names; "absent" says that there is none.
        value: likewise, the column of what each example is worth.
        group: likewise, the column of speakers or individuals.
        features: by default the other columns of numbers, but not counters such as `id`, nor constant ones.
        label_case: whether labels that differ only in case or spaces are different ("counts") or not ("ignored").
            Under "auto", single letters are different, and words are refused.
    """
    table, units = columns_and_units(path, text_columns(label, group))
    roles = columns_by_role(path, table, {"label": label, "value": value, "group": group})
    if features:
        features = [column_called(path, table, name) for name in features]
    else:
        features = measurement_columns(table, roles)

    for name in features:
        _check_holds_numbers(path, table, name)
    if "value" in roles:
        _check_holds_numbers(path, table, roles["value"])
    if "label" in roles:
        _check_na_is_a_label(path, table[roles["label"]])
        table[roles["label"]] = with_case_settled(table[roles["label"]], label_case, path)
    if "group" in roles:
        _check_na_is_a_label(path, table[roles["group"]])
        table[roles["group"]] = one_spelling(table[roles["group"]], path)

    table = _complete_rows(path, table, [*features, *roles.values()])
    varying = [name for name in features if table[name].nunique() > 1]
    _check_size(path, len(table), len(varying))
    unused = [name or "the unnamed one" for name in table.columns if name not in (*varying, *roles.values())]
    if unused:
        notify(f"In {path}, the features are {listed(varying)}. These columns are not used: {listed(unused)}.")
    if "value" in roles:
        _check_values(path, table, roles["value"])
    return _standardised(table, varying, roles, units)


def _standardised(
    table: pd.DataFrame, features: list[str], roles: dict[Role, str], units: dict[str, str]
) -> ExampleTable:
    labels = table[roles["label"]].tolist() if "label" in roles else [""] * len(table)
    groups = table[roles["group"]].tolist() if "group" in roles else None
    values = table[roles["value"]].to_numpy() if "value" in roles else np.ones(len(table))
    vectors = table[features].to_numpy()
    means = vectors.mean(0)
    deviations = vectors.std(0)
    examples = Examples.of((vectors - means) / deviations, labels, groups)
    feature_units = tuple(units[name] for name in features)
    return ExampleTable(examples, values[examples.order], tuple(features), roles, means, deviations, feature_units)


def _complete_rows(path: Path, table: pd.DataFrame, needed: list[str]) -> pd.DataFrame:
    is_empty = table[needed].isna() | (table[needed] == "")
    has_gap = is_empty.any(axis=1)
    if not has_gap.any():
        return table
    columns = [name for name in needed if is_empty[name].any()]
    lines = [str(line) for line in table.index[has_gap]]
    where = f"{listed(columns)}, on lines {listed(lines)}"
    if len(lines) > len(table) / 5:
        raise InputError(f"{path} has empty cells in over a fifth of its rows: in {where}. Fill them, or set features.")
    notify(f"{path} has empty cells in {where}. Those {len(lines)} rows are left out.")
    return table[~has_gap]


def _check_holds_numbers(path: Path, table: pd.DataFrame, name: str) -> None:
    if table[name].dtype != float:
        line = table.index[table[name] != ""][0]
        raise InputError(f"{path}, line {line}: {name} should hold numbers, but has {quoted(table[name][line])}.")


def _check_na_is_a_label(path: Path, labels: TextSeries) -> None:
    """R writes NA for a missing label. Among BA, DA and GA it is a label like them."""
    is_na = labels == "NA"
    others = set(labels) - {"NA", ""}
    others_look_alike = all(len(label) == 2 and label.isupper() for label in others)
    if is_na.any() and not others_look_alike:
        raise InputError(
            f"{path}, line {is_na.idxmax()}: {labels.name} 'NA' may be a label or a missing one. Spell it "
            "another way, or empty the cell."
        )


def _check_size(path: Path, rows: int, features: int) -> None:
    if not 1 <= features <= _MOST_FEATURES or rows > _MOST_ROWS:
        raise InputError(
            f"{path} has {features} columns of measurements that vary, and {rows:,} rows. There must be from 1 "
            f"to {_MOST_FEATURES:,} such columns, and up to {_MOST_ROWS:,} rows."
        )


def _check_values(path: Path, table: pd.DataFrame, name: str) -> None:
    values = table[name]
    if values.min() < 0 or values.max() == 0:
        raise InputError(
            f"{path}, line {values.idxmin()}: a value is {values.min():g}. None may be negative, nor all be 0."
        )
