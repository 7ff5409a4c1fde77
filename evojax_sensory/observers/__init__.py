"""Yardsticks: what the best possible brain could do."""

from ._detection import (
    best_threshold as best_threshold,
    d_prime as d_prime,
    ideal_d_prime as ideal_d_prime,
    roc_area as roc_area,
    roc_curve as roc_curve,
)
from ._efficiency import efficiency as efficiency
from ._information import gaussian_information as gaussian_information, mutual_information as mutual_information
from ._kalman import LinearWorld as LinearWorld
from ._problem import DecisionProblem as DecisionProblem, Solution as Solution
from ._requirement import Decision as Decision, decide as decide, decide_by_sampling as decide_by_sampling
