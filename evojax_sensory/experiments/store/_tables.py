"""Gathers the shards into runs.csv, results.nc and the like, one shard in memory at a time."""

import contextlib
import hashlib
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ._arrays import DamagedFile
from ._folder import Folder
from ._fronts import MEMBERS, file_for, front_rows
from ._history_file import HistoryFile, history_file
from ._manifest import Manifest
from ._rereading import again_if_replaced
from ._shards import HISTORY_ARRAY, JUDGEMENT, Shard
from ._writing import write_atomically

RUNS, HISTORY = "runs.csv", "results.nc"
_FORMULA_STARTS = tuple("=+-@\t\r")
_ALL_BUT_DESCRIPTION = "runs", "genome", "stopped", "reached", "state.", HISTORY_ARRAY, *JUDGEMENT


def as_csv(table: pd.DataFrame) -> str:
    """Text that a spreadsheet would take for a formula gets a leading apostrophe, and so stays text."""

    def as_text(value: Any) -> Any:
        return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value

    texts = {str(name): table[name].map(as_text) for name in table if not pd.api.types.is_numeric_dtype(table[name])}
    return table.assign(**texts).rename(columns=as_text).to_csv(index=False, lineterminator="\n")


def write_csv(table: pd.DataFrame, path: Path) -> None:
    with write_atomically(path) as partial:
        partial.write_text(as_csv(table), encoding="utf-8")


def read_csv(path: Path) -> pd.DataFrame:
    """One of our own tables, with the names of its columns as they were before `as_csv`."""

    def as_named(name: str) -> str:
        return name[1:] if name.startswith("'") and name[1:].startswith(_FORMULA_STARTS) else name

    return pd.read_csv(path).rename(columns=as_named)


def describe_runs(manifest: Manifest) -> pd.DataFrame:
    """Each run's number, replicate and swept settings."""
    runs = np.arange(manifest.run_count)
    replicates, cells = np.divmod(runs, len(manifest.cells))
    written = [
        {key: " ".join(map(str, x)) if isinstance(x, list) else x for key, x in cell.items()} for cell in manifest.cells
    ]
    swept = pd.DataFrame(written, index=range(len(written))).iloc[cells].reset_index(drop=True)
    return pd.concat([pd.DataFrame({"run": runs, "replicate": replicates}), swept], axis=1)


def tables_are_current(folder: Folder) -> bool:
    """Whether the tables hold all that the shards do. They may hold more, if shards were removed or damaged."""
    try:
        with (folder.path / HISTORY).open("rb") as stream, h5py.File(stream) as file:
            made_from = set(file.attrs["made_from"].split())
            tables = file.attrs.get("tables", RUNS).split()
    except (OSError, KeyError):
        return False
    return all((folder.path / name).exists() for name in tables) and made_from >= _sources(folder, folder.manifest())


@again_if_replaced
def _sources(folder: Folder, manifest: Manifest) -> set[str]:
    """Marks of content, since times of modification are too coarse on clusters and are lost in copying."""
    marks = {f"{manifest.run_count}x{manifest.generations}"}
    for path in folder.shards_path.glob("*.npz"):
        with contextlib.suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as shard:
            marks.add(hashlib.sha256(str([member.CRC for member in shard.infolist()]).encode()).hexdigest()[:16])
    return marks


def refresh_tables(folder: Folder) -> None:
    with folder.lock("tables", patience=-1):
        if not tables_are_current(folder):
            write_tables(folder, folder.path)


def write_tables(folder: Folder, destination: Path) -> None:
    manifest = folder.manifest()
    # results.nc says what the tables were made from, so it takes its place last.
    with write_atomically(destination / HISTORY) as history_path:
        made_from = " ".join(sorted(_sources(folder, manifest)))
        with history_file(history_path, manifest, _readable_shards(folder, manifest, _ALL_BUT_DESCRIPTION)) as history:
            tables = _gather(folder, manifest, history)
            history.file.attrs.update(made_from=made_from, tables=" ".join(tables))
        for name, table in tables.items():
            write_csv(table, destination / name)


def _gather(folder: Folder, manifest: Manifest, history: HistoryFile) -> dict[str, pd.DataFrame]:
    """Fill the history, and give the other tables by the names of their files."""
    table, fronts = describe_runs(manifest), dict[str, list[pd.DataFrame]]()
    outcomes: dict[str, NDArray[Any]] = {}
    counts = {name: np.zeros(len(table), np.int32) for name in ("generations", "state", "champion_nonfinite")}
    for shard in _readable_shards(folder, manifest, skipping=("state.populations.",)):
        finished = shard.finished(manifest.generations)
        counts["generations"][shard.runs] = shard.generation
        counts["state"][shard.runs] = np.where(shard.failed, 3, np.where(finished, 2, 1))
        history.add(shard, finished)
        if MEMBERS in shard.arrays:
            fronts.setdefault(file_for(shard, manifest), []).append(front_rows(shard, finished))
        if finished.any():
            counts["champion_nonfinite"][shard.runs] = shard.arrays["outcome_nonfinite"] * finished
            for name, values in zip(shard.outcomes, shard.arrays["outcome"].T, strict=True):
                outcome = outcomes.setdefault(name, np.full(len(table), np.nan, values.dtype))
                outcome[shard.runs[finished]] = values[finished]
    history.describe(table, counts)
    measures = {f"measured_{name}" if name in table else name: values for name, values in outcomes.items()}
    runs = table.assign(generations=counts["generations"], **(measures or {"fitness": np.full(len(table), np.nan)}))
    renamed = {name: f"measured_{name}" for name in manifest.swept}
    return {RUNS: runs} | {
        name: table.merge(pd.concat(rows).rename(columns=renamed), on="run") for name, rows in fronts.items()
    }


def _readable_shards(folder: Folder, manifest: Manifest, skipping: tuple[str, ...]) -> Iterator[Shard]:
    for plan in folder.shards(manifest):
        with contextlib.suppress(DamagedFile):  # its runs count as missing
            if (shard := Shard.read(folder.shard_path(plan.name), skipping)) is not None:
                yield shard
