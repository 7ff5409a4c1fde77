"""The compiled generation loop, and how it is laid over individuals, runs and devices."""

from ._batch import LONGEST_STRIDE, Batch, Slots, traced_batches
from ._cells import STATIC_ARRAY_WARNING, Group, group_cells, program_key
from ._devices import all_devices
from ._evolution import Evolution, Population, Run, RunState, cast, column, run_key
from ._history import History
from ._judging import CONTEST_ROUNDS, FRESH_ROUNDS, Champion, Front
from ._mapping import jit_for_one_call, population_map
from ._race import PathChoice, choose_path, describe_loops
from ._replay import champions_lives, founders_lives

__all__ = [
    "CONTEST_ROUNDS",
    "FRESH_ROUNDS",
    "LONGEST_STRIDE",
    "STATIC_ARRAY_WARNING",
    "Batch",
    "Champion",
    "Evolution",
    "Front",
    "Group",
    "History",
    "PathChoice",
    "Population",
    "Run",
    "RunState",
    "Slots",
    "all_devices",
    "cast",
    "champions_lives",
    "choose_path",
    "column",
    "describe_loops",
    "founders_lives",
    "group_cells",
    "jit_for_one_call",
    "population_map",
    "program_key",
    "run_key",
    "traced_batches",
]
