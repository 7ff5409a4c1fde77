"""Finding the two states of a network that hold its home vector."""

import itertools
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from ._inspection import Watched

_INTERCEPT = -1  # the last of the predictors
_TINY = 1e-12


class HomeVector(NamedTuple):
    """The two states from which the ant's position is best read by a linear fit."""

    states: tuple[int, int]
    r_squared: float  # on other journeys than those that were fitted
    reading: Float[np.ndarray, "journeys steps 2"]


class _Fit(NamedTuple):
    states: tuple[int, int]
    weights: Float[np.ndarray, "3 2"]
    explained: float  # a sum of squares


def find_home_vector(watched: Watched) -> HomeVector:
    """Every pair of states is fitted on the first half of the journeys, and the best is tested on the second."""
    half = len(watched.states) // 2
    places = watched.places.astype(float)
    predictors = _standardised_with_intercept(watched.states.astype(float), half)
    best = _best_fit(predictors[:half].reshape(-1, predictors.shape[-1]), places[:half].reshape(-1, 2))

    reading = predictors[..., [*best.states, _INTERCEPT]] @ best.weights
    squared_error = np.square(reading - places)[half:].mean()
    variance = places[half:].var(axis=(0, 1)).mean()
    unexplained = float(squared_error / max(variance, _TINY))
    return HomeVector(best.states, r_squared=max(0.0, 1 - unexplained), reading=reading)


def _standardised_with_intercept(
    states: Float[np.ndarray, "journeys steps states"], fitted_journeys: int
) -> Float[np.ndarray, "journeys steps states+1"]:
    centred = states - states[:fitted_journeys].mean(axis=(0, 1))
    deviations = centred[:fitted_journeys].std(axis=(0, 1))
    return np.dstack([centred / np.maximum(deviations, _TINY), np.ones(states.shape[:2])])


def _best_fit(predictors: Float[np.ndarray, "moments predictors"], places: Float[np.ndarray, "moments 2"]) -> _Fit:
    """By the normal equations, whose sums over all moments serve every pair."""
    gram = predictors.T @ predictors
    with_places = predictors.T @ places

    def fit(states: tuple[int, int]) -> _Fit:
        chosen = [*states, _INTERCEPT]
        weights, *_ = np.linalg.lstsq(gram[np.ix_(chosen, chosen)], with_places[chosen])
        return _Fit(states, weights, explained=float((weights * with_places[chosen]).sum()))

    state_count = predictors.shape[1] - 1
    fits = [fit(pair) for pair in itertools.combinations(range(state_count), 2)]
    return max(fits, key=lambda fit: fit.explained)
