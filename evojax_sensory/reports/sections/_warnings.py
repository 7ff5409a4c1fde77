"""What a reader must know about the runs before trusting their outcomes."""

import numpy as np

from ...errors import listed
from ...experiments.results import Results
from .._runs import cells_of, finished_runs, outcome_names
from ._records import nonfinite_records

_RUNS_READ_AT_ONCE = 1024  # since a history may not fit in memory


def run_warnings(results: Results) -> list[str]:
    checks = [_unfinished_runs, _failed_runs, _unfinished_stages, _patchy_measures, _nonfinite_lifetimes]
    warnings = [check(results) for check in checks]
    return [warning for warning in warnings if warning is not None]


def _unfinished_runs(results: Results) -> str | None:
    total = results.manifest.run_count
    waiting = total - len(results.finished) - len(results.failed)
    if waiting == 0:
        return None
    return f"{waiting:,} of {total:,} runs are not finished. Outcomes are of the finished ones only."


def _failed_runs(results: Results) -> str | None:
    failed = [str(run) for run in results.failed]
    if not failed:
        return None
    return (
        f"{len(failed):,} of {results.manifest.run_count:,} runs failed, in a generation without any finite fitness, "
        f"and are left out of the outcomes: {listed(failed)}."
    )


def _unfinished_stages(results: Results) -> str | None:
    warning = results.stage_warning()
    if warning is None:
        return None
    return f"{warning} Means over champions are by stage in the outcome, and elsewhere of the furthest stage."


def _patchy_measures(results: Results) -> str | None:
    """A measure is patchy if it is finite for some of a cell's champions and not for others."""
    runs = finished_runs(results)
    is_finite = runs[outcome_names(results)].abs().lt(np.inf)
    by_cell = is_finite.groupby(cells_of(results, runs))
    is_patchy = by_cell.any() & ~by_cell.all()
    patchy = list(is_patchy.columns[is_patchy.any()])
    if not patchy:
        return None
    return f"Some champions have no finite {listed(patchy)}, and are left out of the means of that."


def _nonfinite_lifetimes(results: Results) -> str | None:
    history = results.history
    lifetimes = 0
    for name in nonfinite_records(results):
        for start in range(0, results.manifest.run_count, _RUNS_READ_AT_ONCE):
            counts = history[name][start : start + _RUNS_READ_AT_ONCE].to_numpy()
            lifetimes += int(np.nansum(counts, dtype=float))
    if lifetimes == 0:
        return None
    return f"{lifetimes:,} lifetimes had a NaN or infinite fitness. They won no contest and are in no mean."
