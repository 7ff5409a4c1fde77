"""Examples from a table: a row each, with measurements and perhaps a label, a value and a speaker."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from jaxtyping import Float

from ...errors import InputError, listed, notify, unknown_name
from .._examples import Examples
from ._cells import counts_rows, quoted
from ._headings import squeezed, words_in
from ._labels import named_spellings, one_spelling, spellings
from ._open_tables import columns_and_units

MOST_ROWS, MOST_FEATURES = 200_000, 1024
NO_COLUMN = "absent"
LabelCase = Literal["auto", "counts", "ignored"]
_USUAL_NAMES = {
    "label": ("label", "class", "category", "vowel", "species", "stimulus"),
    "value": ("value", "reward", "worth"),
    "group": ("group", "speaker", "talker", "individual", "subject", "participant", "animal"),
}
_COUNTERS = "", "unnamed0", "index", "row", "rowid", "no", "number", "repetition", "rep", "replicate", "take", "trial"
_NEUTRAL_NAME = re.compile(r"1|x|n|nr|num|obs|observation|record|case|sample|selection|call|item|token")


class ExampleTable(NamedTuple):
    """Each feature is in standard deviations from its mean, so its unit does not matter."""

    examples: Examples
    values: Float[np.ndarray, " examples"]
    features: tuple[str, ...]
    roles: dict[str, str]  # the columns that gave the label, the value and the group
    means: Float[np.ndarray, " features"]
    deviations: Float[np.ndarray, " features"]
    units: tuple[str, ...]  # of the means and deviations; empty where the table names none


def read_examples(
    path: Path,
    label: str | None = None,
    value: str | None = None,
    group: str | None = None,
    features: Sequence[str] = (),
    label_case: LabelCase = "auto",
) -> ExampleTable:
    """A column that is not named here is known by its usual names; "absent" says that there is none.

    The features are by default the other columns of numbers, but not counters such as `id`, nor constant ones. Rows
    with an empty cell in a column that is used are left out, with a notice. `label_case` says whether labels that
    differ only in case or spaces are different. Unless it is stated, single letters are, and words are refused.
    """
    asked = {"label": label, "value": value, "group": group}
    usual = [name + ending for name in (*_USUAL_NAMES["label"], *_USUAL_NAMES["group"]) for ending in ("", "id")]
    table, units = columns_and_units(path, [*usual, *filter(None, (label, group))])
    roles = {role: name for role, given in asked.items() if (name := _column(path, table, role, given))}
    used = [_named(path, table, name) for name in features] or _measurements(table, roles)
    _check_numbers(path, table, [*used, roles["value"]] if "value" in roles else used)
    if "label" in roles:
        table[roles["label"]] = _labels(path, table[roles["label"]], label_case)
    if "group" in roles:
        _check_na(path, table[roles["group"]])
        table[roles["group"]] = one_spelling(table[roles["group"]], path)
    table = _complete_rows(path, table, [*used, *roles.values()])
    used = [name for name in used if table[name].nunique() > 1]
    if not used or len(used) > MOST_FEATURES or len(table) > MOST_ROWS:
        raise InputError(
            f"{path} has {len(used)} columns of measurements that vary, and {len(table):,} rows. A map takes from 1 "
            f"to {MOST_FEATURES:,} such columns, and up to {MOST_ROWS:,} rows."
        )
    if unused := [name or "the unnamed one" for name in table.columns if name not in (*used, *roles.values())]:
        notify(f"In {path}, the features are {listed(used)}. These columns are not used: {listed(unused)}.")
    values = table[roles["value"]].to_numpy() if "value" in roles else np.ones(len(table))
    if values.min() < 0 or values.max() == 0:
        line = table.index[int(values.argmin())]
        raise InputError(f"{path}, line {line}: a value is {values.min():g}. None may be negative, nor all be 0.")
    labels, groups = (table[roles[role]].tolist() if role in roles else None for role in ("label", "group"))
    vectors = table[used].to_numpy()
    means = vectors.mean(0)
    deviations = vectors.std(0)
    examples = Examples.of((vectors - means) / deviations, labels or [""] * len(table), groups)
    used_units = tuple(units[name] for name in used)
    return ExampleTable(examples, values[examples.order], tuple(used), roles, means, deviations, used_units)


def _check_numbers(path: Path, table: pd.DataFrame, names: list[str]) -> None:
    for name in names:
        if table[name].dtype != float:
            line = table.index[table[name] != ""][0]
            raise InputError(f"{path}, line {line}: {name} should hold numbers, but has {quoted(table[name][line])}.")


def _labels(path: Path, labels: "pd.Series[str]", case: LabelCase) -> "pd.Series[str]":
    _check_na(path, labels)
    if case == "ignored":
        return one_spelling(labels, path)
    alike = spellings(labels) if case == "auto" else []
    if words := [group for group in alike if len(group[0]) > 1]:
        raise InputError(
            f"In {path}, {labels.name} has {named_spellings(words)}. Set label_case to ignored if they are one label, "
            "or to counts if they are not."
        )
    if alike:  # phonetic alphabets tell i from I
        notify(f"In {path}, these are different labels: {named_spellings(alike)}. If not, set label_case to ignored.")
    return labels


def _check_na(path: Path, labels: "pd.Series[str]") -> None:
    """R writes NA for a missing label. Among BA, DA and GA it is a label like them."""
    others = set(labels) - {"NA", ""}
    if (labels == "NA").any() and not all(len(label) == 2 and label.isupper() for label in others):
        raise InputError(
            f"{path}, line {(labels == 'NA').idxmax()}: {labels.name} 'NA' may be a label or a missing one. Spell it "
            "another way, or empty the cell."
        )


def _is_counter(name: str) -> bool:
    return squeezed(name) in _COUNTERS or "id" in words_in(name)


def _named(path: Path, table: pd.DataFrame, name: str) -> str:
    found = [name] if name in table else [column for column in table.columns if squeezed(column) == squeezed(name)]
    if len(found) != 1:
        raise unknown_name(f"column in {path} called", name, table.columns)
    return found[0]


def _column(path: Path, table: pd.DataFrame, role: str, given: str | None) -> str | None:
    if given is not None:
        return None if given == NO_COLUMN else _named(path, table, given)
    found = [name for name in table.columns if squeezed(name).removesuffix("id") in _USUAL_NAMES[role]]
    if role == "label" and not found:
        words = [name for name in table.columns if table[name].dtype != float and not _is_counter(name)]
        words = [name for name in words if squeezed(name).removesuffix("id") not in _USUAL_NAMES["group"]]
        found = [name for name in words if 1 < table[name].nunique() < len(table)]
    if len(found) > 1:
        options = " or ".join(found) if len(found) == 2 else f"any of {listed(found)}"
        raise InputError(f"In {path}, the {role} could be {options}. Set {role} to one, or to {NO_COLUMN}.")
    return found[0] if found else None


def _measurements(table: pd.DataFrame, roles: dict[str, str]) -> list[str]:
    numbers = (name for name in table.columns if table[name].dtype == float and name not in roles.values())
    names = [name for name in numbers if not _is_counter(name) and table[name].nunique() > 1]
    return names[1:] if len(names) > 1 and _numbers_rows(table, names[0]) else names


def _numbers_rows(table: pd.DataFrame, name: str) -> bool:
    """As X and ...1 do, once R has read its own row names and saved them again. Beside y, x is a place."""
    is_first = name == next(filter(None, table.columns))
    is_place = squeezed(name) == "x" and "y" in map(squeezed, table.columns)
    is_neutral = _NEUTRAL_NAME.fullmatch(squeezed(name)) is not None
    return is_first and is_neutral and not is_place and counts_rows(table[name].tolist())


def _complete_rows(path: Path, table: pd.DataFrame, needed: list[str]) -> pd.DataFrame:
    empty = table[needed].isna() | (table[needed] == "")
    if not (gaps := empty.any(axis=1)).any():
        return table
    where = (
        f"{listed([name for name in needed if empty[name].any()])}, on lines {listed([*map(str, table.index[gaps])])}"
    )
    if 5 * gaps.sum() > len(table):
        raise InputError(f"{path} has empty cells in over a fifth of its rows: in {where}. Fill them, or set features.")
    notify(f"{path} has empty cells in {where}. Those {gaps.sum()} rows are left out.")
    return table[~gaps]
