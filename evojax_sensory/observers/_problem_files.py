"""Reading a decision problem's tables from a folder.

Of all the observers only this file needs the readers in `senses`, so `DecisionProblem.read` imports it when called.
"""

import os
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from .._user_paths import user_path
from ..errors import InputError
from ..senses import visible_files
from ..senses.tables import SHEET_SUFFIXES, read_columns
from ._problem_tables import LIKELIHOOD, OUTCOMES, PRIOR, VALUES


def read_tables(folder: str | os.PathLike[str]) -> dict[str, pd.DataFrame]:
    """The four tables, by their names."""
    sheets = [file for file in visible_files(user_path(folder)) if file.suffix.lower() in SHEET_SUFFIXES]
    tables = {}
    for form in (PRIOR, LIKELIHOOD, OUTCOMES, VALUES):
        named = [file for file in sheets if file.stem.casefold() == form.name]
        if len(named) != 1:
            raise InputError(
                f"{folder} should be a folder with one file called {form.name}.csv, or .xlsx and the like."
            )
        tables[form.name] = _read_table(named[0], form.row_labels)
    return tables


def _read_table(path: Path, row_labels: Sequence[str]) -> pd.DataFrame:
    """Rows are named by the columns with these headings, or else by the first ones. Other text is a remark."""
    table = read_columns(path, text=row_labels)
    label_columns = []
    for label in row_labels:
        label_columns += [heading for heading in table.columns if heading.casefold() == label]
    if len(label_columns) != len(row_labels):
        table = read_columns(path, text=range(len(row_labels)))
        label_columns = list(table.columns[: len(row_labels)])
    numbers = table.set_index(label_columns).select_dtypes("number")
    return numbers.dropna(axis="columns", how="all")
