"""Writing results.nc: every run's records by generation, and its champion's genes."""

import contextlib
import functools
import io
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import h5netcdf
import h5py
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...engine import column
from ._genes import packed_genes
from ._manifest import FORMAT, Manifest
from ._shards import Shard

STATES = "missing", "unfinished", "finished", "failed"
"""The meanings of the values of `state`."""


@contextlib.contextmanager
def history_file(path: Path, manifest: Manifest, shards: Iterable[Shard]) -> Iterator["HistoryFile"]:
    """An empty file with room for the genes of these shards."""
    with (
        _ErrorsOnClose(path, "w+") as stream,
        h5py.File(stream, "w", track_order=True) as plain,
        h5netcdf.File(plain, "w") as file,
    ):
        yield HistoryFile(file, plain, manifest, _gene_shapes(shards))


class HistoryFile:
    """Values go in through the `plain` HDF5 view of the same file, which is three times as quick."""

    def __init__(self, file: Any, plain: Any, manifest: Manifest, gene_shapes: dict[str, tuple[int, ...]]) -> None:
        self.file, self.seconds, self.devices = file, 0.0, set[str]()
        self._dataset = functools.cache(plain.__getitem__)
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
            self._dataset(name)[(rows, *map(slice, values.shape[1:]))] = values.astype(np.float32)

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


def _gene_shapes(shards: Iterable[Shard]) -> dict[str, tuple[int, ...]]:
    """The shape that holds an array of genes in every cell. Smaller ones are padded with NaN."""
    shapes: dict[str, tuple[int, ...]] = {}
    for shard in shards:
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
