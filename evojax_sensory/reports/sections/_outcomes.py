"""The table of what the champions scored."""

import itertools

import pandas as pd

from ...engine import FRESH_ROUNDS
from ...experiments.results import Results
from .._labels import LONGEST_IN_A_TABLE, group_labels
from .._page import Table
from .._runs import cells_of, finished_runs, outcome_names
from .._statistics import format_estimate, mean_estimate

_MOST_GROUPS = 100
_MOST_OUTCOMES = 3  # in the row of a group
_NOTE = (
    f"Each run's champion, on {FRESH_ROUNDS} generations' worth of fresh trials that played no part in choosing "
    "it. Means over runs, with 95 % Student intervals; runs.csv has every run."
)


def outcome_tables(results: Results) -> list[Table]:
    """Runs that ended in different stages were scored on different tasks, and so are never averaged together."""
    runs = finished_runs(results)
    if runs.empty:
        return []
    stages_differ = "stages_left" in runs and bool(runs["stages_left"].nunique() > 1)
    if results.manifest.swept or stages_differ:
        return [_row_for_each_group(results, runs, stages_differ)]
    return [_row_for_each_outcome(results, runs)]


def _row_for_each_outcome(results: Results, runs: pd.DataFrame) -> Table:
    rows = []
    for name in outcome_names(results):
        mean = format_estimate(mean_estimate(runs[name]))
        spread = [f"{value:.4g}" for value in runs[name].quantile([0, 0.5, 1])]
        rows.append([name, mean, *spread])

    note = _NOTE
    to_criterion = results.generations_to_criterion().dropna()
    if not to_criterion.empty and "stages_left" not in runs:
        note += f" {len(to_criterion)} runs met the criterion, at a median generation of {to_criterion.median():.0f}."
    return Table("Outcome", rows, header=["", "mean", "lowest run", "median", "highest run"], note=note)


def _row_for_each_group(results: Results, runs: pd.DataFrame, by_stage: bool) -> Table:
    """A group is the runs of one cell or, with `by_stage`, those of them that ended in one stage."""
    stage_columns = ["stages_left"] if by_stage else []
    settings = [*results.manifest.swept, *stage_columns]
    outcomes = outcome_names(results)[:_MOST_OUTCOMES]
    groups = runs.groupby([cells_of(results, runs), *stage_columns])
    shown = [group for _, group in itertools.islice(groups, _MOST_GROUPS)]

    rows = []
    for group, labels in zip(shown, group_labels(shown, settings, LONGEST_IN_A_TABLE), strict=True):
        means = [format_estimate(mean_estimate(group[name])) for name in outcomes]
        rows.append([*labels, str(len(group)), *means])

    note = _NOTE
    if len(shown) < groups.ngroups:
        note += f" These are the first {len(shown)} of {groups.ngroups:,} rows."
    return Table("Outcome", rows, header=[*settings, "runs", *outcomes], note=note)
