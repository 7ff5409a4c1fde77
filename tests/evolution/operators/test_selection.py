import jax.numpy as jnp
import jax.random as jr
import numpy as np
import pytest
from scipy import stats

from evojax_sensory import InputError
from evojax_sensory.evolution import Drift, Roulette, Tournament, Truncation

DRAWS = 200_000
NAN, INF = float("nan"), float("inf")


def assert_frequencies(selection, fitness, expected):
    counts = np.bincount(selection(jnp.array(fitness, float), DRAWS, jr.key(0)), minlength=len(fitness))
    expected = np.array(expected) / np.sum(expected)
    assert not counts[expected == 0].any()
    if (expected > 0).sum() > 1:
        assert stats.chisquare(counts[expected > 0], DRAWS * expected[expected > 0]).pvalue > 1e-4


@pytest.mark.parametrize("size", [1, 2, 3, 7])
def test_tournaments_follow_order_statistics(size):
    by_rank = np.diff(np.linspace(0, 1, 6) ** size)
    assert_frequencies(Tournament(size), [3, 0, 4, 1, 2], by_rank[[3, 0, 4, 1, 2]])


@pytest.mark.parametrize(
    ("fitness", "expected"),
    [
        ([1, 2, 5], [1, 2, 5]),
        ([0, 0, 0, 0], [1, 1, 1, 1]),
        ([3, 3, 3, 3], [1, 1, 1, 1]),
        ([-3, -3, -3], [1, 1, 1]),
        ([-1, 1, -2, 2], [1, 3, 0, 4]),
        ([1, 1, 1.01], [1, 1, 1.01]),
        ([1e38] * 4, [1, 1, 1, 1]),
        ([3e38, -3e38, 0], [2, 0, 1]),
    ],
)
def test_roulette_is_proportional(fitness, expected):
    assert_frequencies(Roulette(), fitness, expected)


@pytest.mark.parametrize(
    ("share", "expected"), [(0.4, [1, 0, 1, 0, 0]), (0.5, [1, 0, 1, 0, 1]), (0.01, [0, 0, 1, 0, 0])]
)
def test_truncation_rounds_its_share_to_the_nearest_and_at_least_one(share, expected):
    assert_frequencies(Truncation(share), [3, 0, 4, 1, 2], expected)


def test_ties_favour_no_place():
    assert_frequencies(Tournament(3), [1, 1, 1, 1], [1, 1, 1, 1])
    winners = {int(Truncation(0.25)(jnp.ones(4), 1, jr.key(seed))[0]) for seed in range(30)}
    assert winners == {0, 1, 2, 3}


@pytest.mark.parametrize(
    ("selection", "expected"),
    [
        (Tournament(2), [1, 0, 3, 0]),
        (Roulette(), [2, 0, 7, 0]),
        (Truncation(1.0), [1, 0, 1, 0]),
        (Drift(), [1, 0, 1, 0]),
    ],
)
def test_non_finite_fitness_is_never_chosen(selection, expected):
    assert_frequencies(selection, [0.2, NAN, 0.7, INF], expected)


def test_an_impossible_tournament_is_refused_when_it_is_made():
    with pytest.raises(InputError, match="size cannot be 0"):
        Tournament(0)
