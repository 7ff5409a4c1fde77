"""Yardsticks: what the best possible brain could do."""

from ._detection import best_threshold, d_prime, ideal_d_prime, roc_area, roc_curve
from ._information import gaussian_information, mutual_information

__all__ = [
    "best_threshold",
    "d_prime",
    "gaussian_information",
    "ideal_d_prime",
    "mutual_information",
    "roc_area",
    "roc_curve",
]
