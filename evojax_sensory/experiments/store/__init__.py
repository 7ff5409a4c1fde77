"""The result folder and its format. No other code knows the names of its files or of their arrays."""

from ._arrays import Arrays as Arrays, DamagedFile as DamagedFile
from ._batch_shapes import store_runs_at_once as store_runs_at_once, stored_runs_at_once as stored_runs_at_once
from ._checkpoints import Checkpoints as Checkpoints
from ._csv import as_csv as as_csv, read_csv as read_csv, write_csv as write_csv
from ._fingerprints import (
    CellFingerprints as CellFingerprints,
    Environment as Environment,
    Fingerprint as Fingerprint,
    Fingerprints as Fingerprints,
    read_fingerprints as read_fingerprints,
    write_fingerprints as write_fingerprints,
)
from ._folder import Folder as Folder, PathRecord as PathRecord
from ._fronts import ARCHIVE as ARCHIVE, FRONT as FRONT
from ._history_file import STATES as STATES
from ._inputs import inputs_of as inputs_of, save_inputs as save_inputs
from ._locks import FOREVER as FOREVER
from ._manifest import (
    CRITERION_DEFAULTS as CRITERION_DEFAULTS,
    FORMAT as FORMAT,
    SCHEDULE_KEYS as SCHEDULE_KEYS,
    Manifest as Manifest,
    read_document as read_document,
)
from ._numbering import Integer as Integer, RunNumbering as RunNumbering
from ._plans import GroupPlan as GroupPlan, ShardPlan as ShardPlan, plan_shards as plan_shards
from ._provenance import Provenance as Provenance, Versions as Versions
from ._shards import Shard as Shard
from ._snapshots import write_snapshot as write_snapshot
from ._states import OtherMemory as OtherMemory
from ._stored_runs import StoredRun as StoredRun, StoredRuns as StoredRuns
from ._tables import (
    HISTORY as HISTORY,
    RUNS as RUNS,
    describe_runs as describe_runs,
    refresh_tables as refresh_tables,
    tables_are_current as tables_are_current,
    write_tables as write_tables,
)
from ._toml_values import as_toml_value as as_toml_value, from_toml_value as from_toml_value, is_plain as is_plain
from ._writing import write_atomically as write_atomically
