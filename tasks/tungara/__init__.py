"""Frog-call recognition, after Phelps and Ryan."""

from ._phonotaxis import phonotaxis as phonotaxis
from ._responses import responses as responses
from ._stimuli import matched_noise as matched_noise
from ._task import PAPER_STIMULI as PAPER_STIMULI, Tungara as Tungara
