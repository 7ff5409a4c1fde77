"""Problems whose best possible brain is known exactly (Worden)."""

from ._bit_matching import BitMatching
from ._burrow import Burrow
from ._conditioning import Conditioning, bayes_factor
from ._foraging import Foraging
from ._tracking import DeadReckoning, Interception, Landmarks

__all__ = [
    "BitMatching",
    "Burrow",
    "Conditioning",
    "DeadReckoning",
    "Foraging",
    "Interception",
    "Landmarks",
    "bayes_factor",
]
