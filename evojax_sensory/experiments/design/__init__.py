"""What a user asks for, resolved into every setting of every cell.

`design_experiment` gathers its arguments and any TOML file into a `Request`, lays the request's settings over the
task's protocol to make a base `Setup`, and changes that for each cell of the sweep. The result is an `Experiment`.
"""

from ._gained import former_values as former_values, gained_settings as gained_settings
from ._neighbours import import_own as import_own, imported_by as imported_by
from ._options import RunOptions as RunOptions, TaskLike as TaskLike, check_option_names as check_option_names
from ._own_modules import OUR_PACKAGES as OUR_PACKAGES, is_users_own as is_users_own
from ._prices import costs_field as costs_field, founders_usage as founders_usage, usage_in as usage_in
from ._protocols import describe_task as describe_task
from ._registry import (
    as_file as as_file,
    find_class as find_class,
    find_task as find_task,
    source_of as source_of,
    summary_of as summary_of,
)
from ._resolving import design_experiment as design_experiment
from ._setup import Experiment as Experiment
from ._task_files import stop_if_only_reading as stop_if_only_reading
