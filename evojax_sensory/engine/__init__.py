"""The compiled generation loop, and how it is laid over individuals, runs and devices."""

from ._batch import LONGEST_STRIDE, Batch, Slots, traced_batches
from ._cells import Group, group_cells
from ._devices import all_devices
from ._evolution import Evolution, Run, RunState, cast, column
from ._history import History
from ._judging import CONTEST_ROUNDS, FRESH_ROUNDS, Front
from ._mapping import jit_for_one_call, population_map
from ._race import PathChoice, choose_path, describe_loops

__all__ = [
    "CONTEST_ROUNDS",
    "FRESH_ROUNDS",
    "LONGEST_STRIDE",
    "Batch",
    "Evolution",
    "Front",
    "Group",
    "History",
    "PathChoice",
    "Run",
    "RunState",
    "Slots",
    "all_devices",
    "cast",
    "choose_path",
    "column",
    "describe_loops",
    "group_cells",
    "jit_for_one_call",
    "population_map",
    "traced_batches",
]
