"""Estimates over independent runs, with 95 % intervals."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

CONFIDENCE = 0.95


class Estimate(NamedTuple):
    """A value and its 95 % interval, whose ends are NaN where there are too few runs to give one."""

    value: float
    low: float
    high: float


def mean_estimate(values: ArrayLike) -> Estimate:
    """The mean, with Student's interval. Runs without a finite value are left out."""
    sample = np.asarray(values, float)
    sample = sample[np.isfinite(sample)]
    if len(sample) < 2:
        return Estimate(float(sample[0]) if len(sample) else np.nan, np.nan, np.nan)
    reach = special.stdtrit(len(sample) - 1, (1 + CONFIDENCE) / 2) * sample.std(ddof=1) / np.sqrt(len(sample))
    return Estimate(float(sample.mean()), float(sample.mean() - reach), float(sample.mean() + reach))
