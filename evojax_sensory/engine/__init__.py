"""The compiled generation loop, and how it is laid over individuals, runs and devices."""

from ._batch import LONGEST_STRIDE, Batch, Slots
from ._cells import Group, group_cells
from ._evolution import Evolution, Run, RunState, cast, column
from ._history import History
from ._judging import CONTEST_ROUNDS, FRESH_ROUNDS, Front
from ._mapping import population_map

__all__ = [
    "CONTEST_ROUNDS",
    "FRESH_ROUNDS",
    "LONGEST_STRIDE",
    "Batch",
    "Evolution",
    "Front",
    "Group",
    "History",
    "Run",
    "RunState",
    "Slots",
    "cast",
    "column",
    "group_cells",
    "population_map",
]
