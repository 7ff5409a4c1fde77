"""Ears and calls that evolve in a habitat."""

from ._animals import Caller, Ear
from ._task import MatchedFilter

__all__ = ["Caller", "Ear", "MatchedFilter"]
