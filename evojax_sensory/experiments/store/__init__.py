"""The result folder and its format. No other code knows the names of its files or of their arrays."""

from ._arrays import Arrays, DamagedFile
from ._batch_shapes import store_runs_at_once, stored_runs_at_once
from ._checkpoints import Checkpoints
from ._fingerprints import (
    CellFingerprints,
    Environment,
    Fingerprint,
    Fingerprints,
    read_fingerprints,
    write_fingerprints,
)
from ._folder import Folder, GroupPlan, PathRecord, ShardPlan, plan_shards
from ._fronts import ARCHIVE, FRONT
from ._genes import describe_genome
from ._history_file import STATES
from ._inputs import inputs_of, read_inputs, save_inputs
from ._manifest import (
    CRITERION_DEFAULTS,
    FORMAT,
    SCHEDULE_KEYS,
    Manifest,
    Provenance,
    as_toml_value,
    from_toml_value,
    is_plain,
    read_document,
)
from ._shards import Shard, Versions
from ._snapshots import write_snapshot
from ._states import OtherMemory
from ._stored_runs import StoredRun, StoredRuns
from ._tables import (
    HISTORY,
    RUNS,
    as_csv,
    describe_runs,
    read_csv,
    refresh_tables,
    tables_are_current,
    write_csv,
    write_tables,
)
from ._writing import write_atomically

__all__ = [
    "ARCHIVE",
    "CRITERION_DEFAULTS",
    "FORMAT",
    "FRONT",
    "HISTORY",
    "RUNS",
    "SCHEDULE_KEYS",
    "STATES",
    "Arrays",
    "CellFingerprints",
    "Checkpoints",
    "DamagedFile",
    "Environment",
    "Fingerprint",
    "Fingerprints",
    "Folder",
    "GroupPlan",
    "Manifest",
    "OtherMemory",
    "PathRecord",
    "Provenance",
    "Shard",
    "ShardPlan",
    "StoredRun",
    "StoredRuns",
    "Versions",
    "as_csv",
    "as_toml_value",
    "describe_genome",
    "describe_runs",
    "from_toml_value",
    "inputs_of",
    "is_plain",
    "plan_shards",
    "read_csv",
    "read_document",
    "read_fingerprints",
    "read_inputs",
    "refresh_tables",
    "save_inputs",
    "store_runs_at_once",
    "stored_runs_at_once",
    "tables_are_current",
    "write_atomically",
    "write_csv",
    "write_fingerprints",
    "write_snapshot",
    "write_tables",
]
