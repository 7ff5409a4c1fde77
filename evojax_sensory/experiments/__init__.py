"""From what a user asks for to a result folder: settings, sweeps, shards, Slurm, and reading them back."""

from .._catalogue import registered as registered
from ._diagnosis import explained as explained
from .checks import (
    Check as Check,
    Throughput as Throughput,
    champions_usage as champions_usage,
    check_experiment as check_experiment,
    measure_throughput as measure_throughput,
    name_of_prices as name_of_prices,
)
from .design import (
    Experiment as Experiment,
    as_file as as_file,
    costs_field as costs_field,
    describe_task as describe_task,
    design_experiment as design_experiment,
    find_class as find_class,
    find_task as find_task,
    founders_usage as founders_usage,
    source_of as source_of,
    stop_if_only_reading as stop_if_only_reading,
    summary_of as summary_of,
)
from .results import (
    Individuals as Individuals,
    Results as Results,
    Strongest as Strongest,
    TaskLike as TaskLike,
    load as load,
    strongest_stimulus as strongest_stimulus,
)
from .run import (
    ClusterRunner as ClusterRunner,
    Progress as Progress,
    Runner as Runner,
    Slurm as Slurm,
    Status as Status,
    status as status,
)
from .store import (
    FORMAT as FORMAT,
    Folder as Folder,
    Manifest as Manifest,
    as_csv as as_csv,
    as_toml_value as as_toml_value,
    is_plain as is_plain,
    read_document as read_document,
    refresh_tables as refresh_tables,
    write_atomically as write_atomically,
    write_csv as write_csv,
)
