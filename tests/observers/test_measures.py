import numpy as np
import pytest
from scipy import optimize, spatial, stats

from evojax_sensory import Score, Yardstick, evolve
from evojax_sensory.observers import best_threshold, d_prime, ideal_d_prime, mutual_information, roc_area, roc_curve
from tests.toys import Peak

RANDOM = np.random.default_rng(0)


def test_d_prime():
    assert d_prime(stats.norm.cdf(1.2), stats.norm.cdf(-0.3)) == pytest.approx(1.5, rel=1e-5)
    covariance, difference = np.cov(RANDOM.normal(size=(3, 9))), np.array([1.0, -2, 0.5])
    expected = spatial.distance.mahalanobis(difference, np.zeros(3), np.linalg.inv(covariance))
    assert ideal_d_prime(difference, covariance) == pytest.approx(expected, rel=1e-4)


def test_the_roc_area_is_mann_and_whitneys_statistic_with_ties():
    signal, noise = RANDOM.poisson(4, 50), RANDOM.poisson(2, 70)
    assert roc_area(signal, noise) == pytest.approx(stats.mannwhitneyu(signal, noise).statistic / 3500, rel=1e-5)
    assert np.array(roc_curve(signal, noise))[:, [0, -1]].tolist() == [[0, 1], [0, 1]]


def test_the_best_threshold_loses_least():
    def loss(threshold):
        return 0.1 * 30 * stats.norm.cdf(threshold - 1.5) + 0.9 * 2 * stats.norm.sf(threshold)

    assert best_threshold(1.5, 0.1, 30, 2) == pytest.approx(optimize.minimize_scalar(loss, (0, 1)).x, abs=1e-4)


def test_information_and_its_bias():
    assert mutual_information([[0.45, 0.05], [0.05, 0.45]]) == pytest.approx(
        1 - stats.entropy([0.9, 0.1], base=2), rel=1e-5
    )
    counts = RANDOM.poisson(8, (20, 20))
    assert abs(mutual_information(counts, counted=True)) < 0.02 < 0.07 < mutual_information(counts)


def test_a_report_shows_the_payoffs_and_warns_of_a_beaten_ideal(tmp_path):
    class Survivor(Peak):
        def score(self, individual, stimuli, key):
            return Score(individual["x"].sum(), survival=0.8)

        def yardstick(self, stimuli, key):
            return Yardstick(0.4, 0.1, "survival", survival=True)

    runs = evolve(Survivor(), generations=1, replicates=4, out=tmp_path).runs
    np.testing.assert_allclose(
        runs[["achieved", "ideal", "blind", "efficiency"]].mean(), [0.8, 0.4, 0.1, 1.5], rtol=1e-5
    )
    page = (tmp_path / "report.html").read_text()
    assert "<td>0.1</td><td>0.8</td><td>0.4</td><td>1.5</td>" in page
    assert "Champions beat the ideal" in page


def test_nan_is_never_a_good_score():
    gappy, quiet = np.array([np.nan, np.nan]), np.array([0.0, 1.0])
    assert np.isnan([roc_area(gappy, quiet), roc_area(quiet, gappy)]).all()
    assert np.isnan([mutual_information(np.array([[1, wrong], [0, 1]])) for wrong in (np.nan, -0.5)]).all()
