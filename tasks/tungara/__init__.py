"""Frog-call recognition, after Phelps and Ryan."""

from ._stimuli import matched_noise
from ._task import Tungara

__all__ = ["Tungara", "matched_noise"]
