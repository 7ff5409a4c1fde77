"""The result folder and its format. No other code knows the names of its files or of their arrays."""

from ._arrays import Arrays as Arrays, DamagedFile as DamagedFile
from ._batch_shapes import store_runs_at_once as store_runs_at_once, stored_runs_at_once as stored_runs_at_once
from ._checkpoints import Checkpoints as Checkpoints
from ._fingerprints import (
    CellFingerprints as CellFingerprints,
    Environment as Environment,
    Fingerprint as Fingerprint,
    Fingerprints as Fingerprints,
    read_fingerprints as read_fingerprints,
    write_fingerprints as write_fingerprints,
)
from ._folder import (
    Folder as Folder,
    GroupPlan as GroupPlan,
    PathRecord as PathRecord,
    ShardPlan as ShardPlan,
    plan_shards as plan_shards,
)
from ._fronts import ARCHIVE as ARCHIVE, FRONT as FRONT
from ._genes import describe_genome as describe_genome
from ._history_file import STATES as STATES
from ._inputs import inputs_of as inputs_of, read_inputs as read_inputs, save_inputs as save_inputs
from ._manifest import (
    CRITERION_DEFAULTS as CRITERION_DEFAULTS,
    FORMAT as FORMAT,
    SCHEDULE_KEYS as SCHEDULE_KEYS,
    Manifest as Manifest,
    Provenance as Provenance,
    as_toml_value as as_toml_value,
    from_toml_value as from_toml_value,
    is_plain as is_plain,
    read_document as read_document,
)
from ._numbering import RunNumbering as RunNumbering
from ._shards import Shard as Shard, Versions as Versions
from ._snapshots import write_snapshot as write_snapshot
from ._states import OtherMemory as OtherMemory
from ._stored_runs import StoredRun as StoredRun, StoredRuns as StoredRuns
from ._tables import (
    HISTORY as HISTORY,
    RUNS as RUNS,
    as_csv as as_csv,
    describe_runs as describe_runs,
    read_csv as read_csv,
    refresh_tables as refresh_tables,
    tables_are_current as tables_are_current,
    write_csv as write_csv,
    write_tables as write_tables,
)
from ._writing import write_atomically as write_atomically
