import numpy as np
import pandas as pd
import pytest
from scipy import stats

from evojax_sensory.reports import (
    bootstrap_estimate,
    mean_estimate,
    median_run,
    paired_difference,
    permutation_test,
    proportion,
)

SAMPLE, OTHER = np.random.default_rng(0).normal(size=(2, 200))


def test_a_mean_has_students_interval_and_ignores_failed_runs():
    interval = stats.ttest_1samp(SAMPLE[:5], 0).confidence_interval()
    assert mean_estimate([*SAMPLE[:5], np.nan]) == pytest.approx((SAMPLE[:5].mean(), *interval))
    np.testing.assert_equal(tuple(mean_estimate([2.0])), (2, np.nan, np.nan))


def test_differences_are_paired_by_replicate_and_not_by_row():
    one, other = (pd.DataFrame({"replicate": range(200), "x": x}) for x in (SAMPLE, SAMPLE + 0.1 * OTHER))
    interval = stats.ttest_rel(one["x"][1:], other["x"][1:]).confidence_interval()
    assert paired_difference(one, other[:0:-1], "x")[1:] == pytest.approx(tuple(interval))


def test_the_typical_run_has_the_median_value():
    runs = pd.DataFrame({"run": [1, 3, 5], "fitness": [0.2, 0.9, 0.4]})
    assert median_run(runs, "fitness") == 5


def test_a_proportion_has_wilsons_interval():
    assert proportion([True] * 16) == pytest.approx((1, 16 / (16 + 1.959964**2), 1))


def test_the_bootstrap_of_a_mean_difference_nears_students():
    ours = bootstrap_estimate(lambda a, b: np.mean(a - b), SAMPLE + OTHER, OTHER)
    assert ours == pytest.approx(tuple(mean_estimate(SAMPLE)), abs=0.01)


def test_the_permutation_test_agrees_with_scipys_exact_one():
    one, other = np.random.default_rng(0).normal(size=(2, 10, 3))
    one += 0.7

    def distance(first, second):
        both = np.concatenate([one, other])
        return np.linalg.norm(both[first].mean(0) - both[second].mean(0))

    rows = np.arange(10), np.arange(10, 20)
    exact = stats.permutation_test(
        rows, lambda a, b: distance(a.astype(int), b.astype(int)), permutation_type="samples", alternative="greater"
    ).pvalue
    estimate = permutation_test(one, other)
    assert 0.001 < estimate.low < exact < estimate.high < exact + 0.03
