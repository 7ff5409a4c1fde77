"""Gathers the shards into runs.csv, results.nc and the like, one shard in memory at a time."""

import contextlib
import hashlib
import io
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5netcdf
import h5py
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..engine import column
from ._folder import Folder, write_atomically
from ._fronts import MEMBERS, file_for, front_rows
from ._manifest import FORMAT, Manifest
from ._shards import DamagedFile, Shard, packed_genes

RUNS, HISTORY = "runs.csv", "results.nc"
STATES = "missing", "unfinished", "finished", "failed"
"""The meanings of the values of `state` in results.nc."""


def as_csv(table: pd.DataFrame) -> str:
    """Text that a spreadsheet would take for a formula gets a leading apostrophe, and so stays text."""

    def as_text(value: Any) -> Any:
        return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) else value

    texts = {str(name): table[name].map(as_text) for name in table if not pd.api.types.is_numeric_dtype(table[name])}
    return table.assign(**texts).rename(columns=as_text).to_csv(index=False, lineterminator="\n")


def write_csv(table: pd.DataFrame, path: Path) -> None:
    with write_atomically(path) as partial:
        partial.write_text(as_csv(table), encoding="utf-8")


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
        with _ErrorsOnClose(history_path, "w+") as stream, h5netcdf.File(stream, "w") as file:
            file.attrs["made_from"] = " ".join(sorted(_sources(folder, manifest)))
            tables = _gather(folder, manifest, _History(file, manifest, _gene_shapes(folder, manifest)))
            file.attrs["tables"] = " ".join(tables)
        for name, table in tables.items():
            write_csv(table, destination / name)


def _gather(folder: Folder, manifest: Manifest, history: "_History") -> dict[str, pd.DataFrame]:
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


def _gene_shapes(folder: Folder, manifest: Manifest) -> dict[str, tuple[int, ...]]:
    """The shape that holds an array of genes in every cell. Smaller ones are padded with NaN."""
    shapes: dict[str, tuple[int, ...]] = {}
    for shard in _readable_shards(folder, manifest, skipping=("state.", "history", "champion.", "outcome", "front")):
        for role, segments in shard.genomes[0].items():
            for segment in segments:
                name, shape = _gene_variable(role, segment["name"]), segment["shape"]
                shapes[name] = tuple(map(max, shape, shapes.get(name, shape)))
    return shapes


def _gene_variable(role: str, name: str) -> str:
    return _variable(f"champion.{column(role, name)}")


def _variable(name: str) -> str:
    return name.replace("/", "_")  # which would open a group


class _ErrorsOnClose(io.FileIO):
    """HDF5 crashes the process when a write fails, as on a full disk, so it is told only once it has finished."""

    error: OSError | None = None

    def write(self, data: Any) -> int:
        left = memoryview(data).cast("B")
        size = len(left)
        try:
            while left and self.error is None:
                left = left[super().write(left) :]
        except OSError as error:
            self.error = error
        return size

    def __exit__(self, *details: Any) -> None:
        super().__exit__(*details)
        if self.error is not None:
            raise self.error


class _History:
    def __init__(self, file: Any, manifest: Manifest, gene_shapes: dict[str, tuple[int, ...]]) -> None:
        self.file, self.seconds, self.devices = file, 0.0, set[str]()
        file.attrs.update(format=FORMAT, task=manifest.name)
        for name, size in {"run": manifest.run_count, "generation": manifest.generations}.items():
            file.dimensions[name] = size
            file.create_variable(name, (name,), data=np.arange(size, dtype=np.int32))
        for name, shape in gene_shapes.items():
            axes = {f"{name}.axis{axis}": size for axis, size in enumerate(shape)}
            file.dimensions.update(axes)
            file.create_variable(name, ("run", *axes), np.float32, fillvalue=np.float32("nan"))

    def add(self, shard: Shard, finished: NDArray[np.bool_]) -> None:
        self.seconds, self.devices = self.seconds + shard.seconds, self.devices | {shard.device}
        for name, values in zip(
            map(_variable, shard.columns), np.moveaxis(shard.arrays["history"], -1, 0), strict=True
        ):
            if name not in self.file.variables:
                self.file.create_variable(name, ("run", "generation"), np.float32, fillvalue=np.float32("nan"))
            self._put(name, shard.runs, values)
        for index in np.unique(shard.arrays["genome"][finished]):
            rows = np.flatnonzero(finished & (shard.arrays["genome"] == index))
            for role in shard.genomes[index]:
                genes = packed_genes(shard.arrays, f"champion.{role}").of(rows)
                for name, values in shard.genome(rows[0], role).unpack(genes).items():
                    self._put(_gene_variable(role, name), shard.runs[rows], values)

    def _put(self, name: str, runs: NDArray[np.int64], values: NDArray[Any]) -> None:
        if values.size:
            rows = slice(runs[0], runs[-1] + 1) if runs[-1] - runs[0] == len(runs) - 1 else runs
            self.file[name][(rows, *map(slice, values.shape[1:]))] = values.astype(np.float32)

    def describe(self, table: pd.DataFrame, counts: dict[str, NDArray[np.int32]]) -> None:
        coordinates = []
        for name in table.columns[1:]:
            numeric = table[name].dtype.kind in "if"
            values = table[name].to_numpy() if numeric else table[name].fillna("").astype(str).to_numpy(object)
            taken = name in self.file.variables or name in self.file.dimensions or name in counts
            coordinates.append(f"swept_{name}" if taken else name)
            self.file.create_variable(
                coordinates[-1], ("run",), values.dtype if numeric else h5py.string_dtype(), values
            )
        for name, numbers in counts.items():
            self.file.create_variable(name, ("run",), data=numbers)
        self.file["state"].attrs.update(flag_values=np.arange(4, dtype=np.int32), flag_meanings=" ".join(STATES))
        self.file.attrs.update(
            coordinates=" ".join(coordinates), seconds=self.seconds, devices=", ".join(sorted(self.devices)) or "none"
        )
