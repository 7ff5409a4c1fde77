"""Estimates over independent runs, with 95 % intervals."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy  # whose slow parts load only when used
from numpy.typing import ArrayLike, NDArray

from ..errors import InputError

CONFIDENCE = 0.95
_ROUNDING = 1e-9  # relative. Shuffles that differ from the data by no more than this are ties

Numbers = ArrayLike | tuple[Any, ...]
"""Whatever NumPy makes an array of. Checked at run time, its own `ArrayLike` leaves tuples out."""


class Estimate(NamedTuple):
    """A value and its 95 % interval, whose ends are NaN where there are too few runs to give one."""

    value: float
    low: float
    high: float


_UNKNOWN = Estimate(np.nan, np.nan, np.nan)


def format_estimate(estimate: Estimate) -> str:
    """The value, followed by its interval if that has any width.

    Example:
        >>> format_estimate(Estimate(0.5, 0.25, 0.75))
        '0.5 (0.25 to 0.75)'
    """
    value, low, high = estimate
    if high > low:
        return f"{value:.4g} ({low:.4g} to {high:.4g})"
    return f"{value:.4g}"


def mean_estimate(values: Numbers) -> Estimate:
    """The mean, with Student's interval, mean ± t · s / √n. Runs without a finite value are left out.

    Example:
        >>> format_estimate(mean_estimate([1, 2, 3, np.nan]))
        '2 (-0.4841 to 4.484)'
    """
    (sample,) = _complete(values)
    count = len(sample)
    if count == 0:
        return _UNKNOWN
    mean = float(sample.mean())
    if count == 1:
        return Estimate(mean, np.nan, np.nan)
    critical_t = scipy.special.stdtrit(count - 1, (1 + CONFIDENCE) / 2)
    margin = float(critical_t * sample.std(ddof=1) / np.sqrt(count))
    return Estimate(mean, mean - margin, mean + margin)


def paired_difference(runs: pd.DataFrame, other_runs: pd.DataFrame, column: str) -> Estimate:
    """The mean of `column` in one set of runs minus that in another, replicate by replicate.

    Where a set holds several cells, each replicate is first averaged over them. One that lacks a value in any is
    left out, since its mean would be of other cells than the rest.
    """

    def by_replicate(table: pd.DataFrame) -> "pd.Series[float]":
        return table.groupby("replicate")[column].agg(lambda values: values.mean(skipna=False))

    return mean_estimate(by_replicate(runs) - by_replicate(other_runs))


def median_run(runs: pd.DataFrame, column: str) -> int:
    """The number of the run in the middle, to be shown as typical. Runs without a value are left out."""
    in_order = runs.dropna(subset=column).sort_values(column)["run"]
    if in_order.empty:
        raise InputError(f"None of these runs has a value of {column}, so none is typical.")
    return int(in_order.iloc[len(in_order) // 2])


def proportion(successes: Numbers) -> Estimate:
    """The share of runs that succeeded, with Wilson's interval.

    Example:
        >>> format_estimate(proportion([True, True, True, False]))
        '0.75 (0.3006 to 0.9544)'
    """
    (sample,) = _complete(successes)
    if len(sample) == 0:
        return _UNKNOWN
    test = scipy.stats.binomtest(int(np.count_nonzero(sample)), len(sample))
    low, high = test.proportion_ci(CONFIDENCE, method="wilson")
    return Estimate(float(test.statistic), float(low), float(high))


def bootstrap_estimate(statistic: Callable[..., Any], *samples: Numbers) -> Estimate:
    """Any statistic of samples that have a value for each replicate, with a percentile bootstrap's interval."""
    complete = _complete(*samples)
    if len(complete[0]) < 2:
        return _UNKNOWN
    bootstrap = scipy.stats.bootstrap(
        complete, statistic, paired=True, vectorized=False, confidence_level=CONFIDENCE, method="percentile", rng=0
    )
    low, high = bootstrap.confidence_interval
    return Estimate(float(statistic(*complete)), float(low), float(high))


def permutation_test(profiles: Numbers, other_profiles: Numbers, shuffles: int = 9999) -> Estimate:
    """The p-value for two groups having the same mean profile, with the interval that its shuffles leave.

    Each has a row for each replicate. The statistic is the distance between their mean rows, and a shuffle swaps
    the groups within replicates.
    """
    differences = np.asarray(profiles, float) - np.asarray(other_profiles, float)
    differences = differences[np.isfinite(differences).all(axis=1)]
    if len(differences) < 2:
        return _UNKNOWN
    signs = np.random.default_rng(0).choice([-1.0, 1.0], (shuffles + 1, len(differences)))
    signs[0] = 1  # the data themselves count as a shuffle
    distances = np.linalg.norm(signs @ differences, axis=1)
    is_as_extreme = distances >= distances[0] * (1 - _ROUNDING)
    return proportion(is_as_extreme)


def _complete(*samples: Numbers) -> tuple[NDArray[np.float64], ...]:
    """The replicates that have a finite value in every sample."""
    table = np.array(samples, float)
    is_complete = np.isfinite(table).all(axis=0)
    return tuple(table[:, is_complete])
