"""Gathers the shards into runs.csv, results.nc and the like, one shard in memory at a time."""

import contextlib
import hashlib
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
from jaxtyping import Bool, Float

from . import _array_names as names
from ._csv import write_csv
from ._folder import Folder
from ._fronts import front_file, front_rows, has_fronts
from ._history_file import Contents, RunCounts, State, history_file, read_contents
from ._locks import FOREVER
from ._manifest import Manifest
from ._rereading import again_if_replaced
from ._shards import Shard, intact_shards
from ._writing import write_atomically

RUNS = "runs.csv"
HISTORY = "results.nc"

_MARK_DIGITS = 16


def describe_runs(manifest: Manifest) -> pd.DataFrame:
    """A table of each run's number, replicate and swept settings."""
    numbering = manifest.numbering
    runs = np.arange(numbering.run_count)
    rows = [_as_row(cell) for cell in manifest.cells]
    cells = pd.DataFrame(rows, index=range(len(rows)))
    swept = cells.iloc[numbering.cell_of(runs)].reset_index(drop=True)
    numbers = pd.DataFrame({"run": runs, "replicate": numbering.replicate_of(runs)})
    return pd.concat([numbers, swept], axis=1)


def _as_row(cell: dict[str, object]) -> dict[str, object]:
    """A setting that holds several values has them in one column, with spaces between."""
    row = dict(cell)
    for name, value in cell.items():
        if isinstance(value, list):
            row[name] = " ".join(str(item) for item in value)
    return row


def tables_are_current(folder: Folder) -> bool:
    """Whether the tables hold all that the shards do. They may hold more, if shards were removed or damaged."""
    contents = read_contents(folder.path / HISTORY)
    if contents is None:
        return False
    are_all_there = all((folder.path / name).exists() for name in [RUNS, *contents.tables])
    return are_all_there and contents.made_from >= _marks_of_shards(folder, folder.manifest())


@again_if_replaced
def _marks_of_shards(folder: Folder, manifest: Manifest) -> set[str]:
    """The marks come from content, since times of modification are too coarse on clusters and are lost in copying."""
    marks = {f"{manifest.run_count}x{manifest.generations}"}
    for path in folder.shards_path.glob("*.npz"):
        with contextlib.suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as shard:
            checksums = [member.CRC for member in shard.infolist()]
            marks.add(hashlib.sha256(str(checksums).encode()).hexdigest()[:_MARK_DIGITS])
    return marks


def refresh_tables(folder: Folder) -> None:
    """Write the folder's tables again if they lag behind its shards."""
    with folder.lock("tables", patience=FOREVER):
        if not tables_are_current(folder):
            write_tables(folder, folder.path)


def write_tables(folder: Folder, destination: Path) -> None:
    manifest = folder.manifest()
    # results.nc says what the tables were made from, so it takes its place last.
    with write_atomically(destination / HISTORY) as history_path:
        made_from = _marks_of_shards(folder, manifest)
        descriptions = intact_shards(folder, manifest, skipping=names.ALL_BUT_DESCRIPTION)
        gatherer = _Gatherer(manifest)
        with history_file(history_path, manifest, descriptions) as history:
            for shard in intact_shards(folder, manifest, skipping=(names.POPULATIONS,)):
                finished = shard.finished(manifest.generations)
                history.add(shard, finished)
                gatherer.add(shard, finished)
            tables = gatherer.tables()
            history.finish(gatherer.described, gatherer.counts, Contents(made_from, list(tables)))
        for name, table in tables.items():
            write_csv(table, destination / name)


class _Gatherer:
    """Collects what the CSV tables need from one shard after another."""

    def __init__(self, manifest: Manifest) -> None:
        self.described = describe_runs(manifest)
        self.counts = RunCounts.of_missing_runs(manifest.run_count)
        self._manifest = manifest
        self._outcomes: dict[str, Float[np.ndarray, " runs"]] = {}
        self._front_rows: dict[str, list[pd.DataFrame]] = {}  # by the name of their file

    def add(self, shard: Shard, finished: Bool[np.ndarray, " runs"]) -> None:
        self.counts.generations[shard.runs] = shard.generation
        self.counts.state[shard.runs] = State.UNFINISHED
        self.counts.state[shard.runs[finished]] = State.FINISHED
        self.counts.state[shard.runs[shard.failed]] = State.FAILED
        if has_fronts(shard):
            rows = self._front_rows.setdefault(front_file(shard, self._manifest), [])
            rows.append(front_rows(shard, finished))
        if finished.any():
            self._add_outcomes(shard, finished)

    def _add_outcomes(self, shard: Shard, finished: Bool[np.ndarray, " runs"]) -> None:
        runs = shard.runs[finished]
        self.counts.champion_nonfinite[runs] = shard.arrays[names.OUTCOME_NONFINITE][finished]
        for name, values in zip(shard.outcomes, shard.arrays[names.OUTCOME].T, strict=True):
            if name not in self._outcomes:
                self._outcomes[name] = np.full(len(self.described), np.nan, values.dtype)
            self._outcomes[name][runs] = values[finished]

    def tables(self) -> dict[str, pd.DataFrame]:
        """The tables, by the names of their files."""
        tables = {RUNS: self._runs_table()}
        renamed = {name: _beside_a_setting(name) for name in self._manifest.swept}
        for file, rows in self._front_rows.items():
            members = pd.concat(rows).rename(columns=renamed)
            tables[file] = self.described.merge(members, on="run")
        return tables

    def _runs_table(self) -> pd.DataFrame:
        columns = {}
        for name, values in self._outcomes.items():
            heading = _beside_a_setting(name) if name in self.described else name
            columns[heading] = values
        if not columns:  # no run has finished
            columns["fitness"] = np.full(len(self.described), np.nan)
        return self.described.assign(generations=self.counts.generations, **columns)


def _beside_a_setting(measure: str) -> str:
    """The heading of a measure whose own name is taken."""
    return f"measured_{measure}"
