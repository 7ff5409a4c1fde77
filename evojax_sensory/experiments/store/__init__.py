"""The result folder and its format. No other code knows the names of its files or of their arrays."""

from ._batch_shapes import store_runs_at_once, stored_runs_at_once
from ._folder import Folder, GroupPlan, PathRecord, ShardPlan, plan_shards
from ._fronts import ARCHIVE, FRONT, front_arrays
from ._history_file import STATES
from ._manifest import FORMAT, Manifest, Request, as_toml_value, is_plain, read_document, read_request
from ._shards import Arrays, DamagedFile, Shard, by_path, from_paths, read_arrays, write_arrays
from ._stored_runs import StoredRuns
from ._tables import HISTORY, RUNS, as_csv, describe_runs, refresh_tables, tables_are_current, write_csv, write_tables
from ._writing import write_atomically

__all__ = [
    "ARCHIVE",
    "FORMAT",
    "FRONT",
    "HISTORY",
    "RUNS",
    "STATES",
    "Arrays",
    "DamagedFile",
    "Folder",
    "GroupPlan",
    "Manifest",
    "PathRecord",
    "Request",
    "Shard",
    "ShardPlan",
    "StoredRuns",
    "as_csv",
    "as_toml_value",
    "by_path",
    "describe_runs",
    "from_paths",
    "front_arrays",
    "is_plain",
    "plan_shards",
    "read_arrays",
    "read_document",
    "read_request",
    "refresh_tables",
    "store_runs_at_once",
    "stored_runs_at_once",
    "tables_are_current",
    "write_arrays",
    "write_atomically",
    "write_csv",
    "write_tables",
]
