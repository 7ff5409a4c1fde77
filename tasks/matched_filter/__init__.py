"""Ears and calls that evolve in a habitat."""

from ._animals import Caller as Caller, Ear as Ear
from ._task import MatchedFilter as MatchedFilter
