"""Yardsticks: what the best possible brain could do."""

from ._detection import best_threshold, d_prime, ideal_d_prime, roc_area, roc_curve
from ._efficiency import efficiency
from ._information import gaussian_information, mutual_information
from ._kalman import LinearWorld
from ._problem import DecisionProblem, Solution
from ._requirement import Decision, decide, decide_by_sampling

__all__ = [
    "Decision",
    "DecisionProblem",
    "LinearWorld",
    "Solution",
    "best_threshold",
    "d_prime",
    "decide",
    "decide_by_sampling",
    "efficiency",
    "gaussian_information",
    "ideal_d_prime",
    "mutual_information",
    "roc_area",
    "roc_curve",
]
