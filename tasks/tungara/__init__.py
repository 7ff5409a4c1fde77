"""Frog-call recognition, after Phelps and Ryan."""

from ._phonotaxis import phonotaxis
from ._stimuli import matched_noise
from ._task import Tungara

__all__ = ["Tungara", "matched_noise", "phonotaxis"]
