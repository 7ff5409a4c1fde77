"""Frog-call recognition, after Phelps and Ryan."""

from ._phonotaxis import phonotaxis as phonotaxis
from ._stimuli import matched_noise as matched_noise
from ._task import Tungara as Tungara
