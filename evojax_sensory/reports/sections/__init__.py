"""The sections of an experiment's report. Each is one function of its `Results`, and is empty where it does not apply.

`reports/_report.py` decides which of them a report has, and in what order.
"""

from ._archives import archive_figures as archive_figures
from ._curves import fitness_figures as fitness_figures, measure_figures as measure_figures
from ._details import provenance_table as provenance_table, settings_table as settings_table
from ._fronts import front_figures as front_figures
from ._outcomes import outcome_tables as outcome_tables
from ._stages import stage_figures as stage_figures
from ._summary import summary as summary
from ._sweeps import sweep_figures as sweep_figures
from ._task_parts import (
    parts_from_task as parts_from_task,
    require_the_same_animals as require_the_same_animals,
    task_section as task_section,
)
from ._warnings import run_warnings as run_warnings
from ._yardstick import (
    yardstick_figures as yardstick_figures,
    yardstick_tables as yardstick_tables,
    yardstick_warnings as yardstick_warnings,
)
