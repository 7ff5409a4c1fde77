"""The compiled generation loop, and how it is laid over individuals, runs and devices."""

from ._batch import LONGEST_STRIDE as LONGEST_STRIDE, Batch as Batch, Slots as Slots, traced_batches as traced_batches
from ._cells import (
    STATIC_ARRAY_WARNING as STATIC_ARRAY_WARNING,
    Group as Group,
    group_cells as group_cells,
    program_key as program_key,
)
from ._compile_cache import without_compile_cache as without_compile_cache
from ._configure import configure as configure
from ._devices import all_devices as all_devices
from ._evolution import (
    Evolution as Evolution,
    Population as Population,
    RunState as RunState,
    column as column,
    tasks_by_role as tasks_by_role,
)
from ._history import History as History
from ._judging import (
    CONTEST_ROUNDS as CONTEST_ROUNDS,
    FRESH_ROUNDS as FRESH_ROUNDS,
    Champion as Champion,
    Front as Front,
)
from ._keys import run_key as run_key
from ._machine import SLURM_MEMORY_VARIABLES as SLURM_MEMORY_VARIABLES, usable_memory as usable_memory
from ._mapping import jit_for_one_call as jit_for_one_call, population_map as population_map
from ._race import PathChoice as PathChoice, choose_path as choose_path, describe_loops as describe_loops
from ._replay import champions_lives as champions_lives, founders_lives as founders_lives
from ._run import Member as Member, Run as Run
from ._scope import FULL_PRECISION as FULL_PRECISION, matmul_precision as matmul_precision, our_programs as our_programs
from ._standing_in import stand_ins_lives as stand_ins_lives
