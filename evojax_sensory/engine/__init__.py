"""The compiled generation loop, and how it is laid over individuals, runs and devices."""

from ._batch import LONGEST_STRIDE as LONGEST_STRIDE, Batch as Batch, Slots as Slots, traced_batches as traced_batches
from ._cells import (
    STATIC_ARRAY_WARNING as STATIC_ARRAY_WARNING,
    Group as Group,
    group_cells as group_cells,
    program_key as program_key,
)
from ._devices import all_devices as all_devices
from ._evolution import (
    Evolution as Evolution,
    Population as Population,
    Run as Run,
    RunState as RunState,
    column as column,
    run_key as run_key,
    tasks_by_role as tasks_by_role,
)
from ._history import History as History
from ._judging import (
    CONTEST_ROUNDS as CONTEST_ROUNDS,
    FRESH_ROUNDS as FRESH_ROUNDS,
    Champion as Champion,
    Front as Front,
)
from ._mapping import jit_for_one_call as jit_for_one_call, population_map as population_map
from ._race import PathChoice as PathChoice, choose_path as choose_path, describe_loops as describe_loops
from ._replay import champions_lives as champions_lives, founders_lives as founders_lives
