"""How much of a map each part of the world gets, when the rules of learning evolve."""

from ._task import MapAllocation as MapAllocation
