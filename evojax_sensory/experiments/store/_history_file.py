"""Writing results.nc: every run's records by generation, and its champion's genes."""

import contextlib
import functools
import io
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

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


class _Gene(NamedTuple):
    role: str
    path: str

    @property
    def name(self) -> str:
        return f"champion.{column(self.role, self.path)}"


@contextlib.contextmanager
def history_file(path: Path, manifest: Manifest, shards: Iterable[Shard]) -> Iterator["HistoryFile"]:
    """An empty file with room for the genes of these shards."""
    with (
        _ErrorsOnClose(path, "w+") as stream,
        h5py.File(stream, "w", track_order=True) as plain,
        h5netcdf.File(plain, "w") as file,
    ):
        yield HistoryFile(file, plain, manifest, *_contents(shards))


class HistoryFile:
    """Values go in through the `plain` HDF5 view of the same file, which is three times as quick."""

    def __init__(
        self, file: Any, plain: Any, manifest: Manifest, columns: list[str], gene_shapes: dict[_Gene, tuple[int, ...]]
    ) -> None:
        self.file, self.seconds, self.devices = file, 0.0, set[str]()
        self._names = _variable_names({name: name for name in columns} | {gene: gene.name for gene in gene_shapes})
        self._dataset = functools.cache(plain.__getitem__)
        file.attrs.update(format=FORMAT, task=manifest.name)
        for name, size in {"run": manifest.run_count, "generation": manifest.generations}.items():
            file.dimensions[name] = size
            file.create_variable(name, (name,), data=np.arange(size, dtype=np.int32))
        for gene, shape in gene_shapes.items():
            name = self._names[gene]
            axes = {f"{name}.axis{axis}": size for axis, size in enumerate(shape)}
            file.dimensions.update(axes)
            file.create_variable(name, ("run", *axes), np.float32, fillvalue=np.float32("nan"))

    def add(self, shard: Shard, finished: NDArray[np.bool_]) -> None:
        self.seconds, self.devices = self.seconds + shard.seconds, self.devices | {shard.device}
        for record, values in zip(shard.columns, np.moveaxis(shard.arrays["history"], -1, 0), strict=True):
            name = self._names[record]
            if name not in self.file.variables:
                self.file.create_variable(name, ("run", "generation"), np.float32, fillvalue=np.float32("nan"))
            self._put(name, shard.runs, values)
        for index in np.unique(shard.arrays["genome"][finished]):
            rows = np.flatnonzero(finished & (shard.arrays["genome"] == index))
            for role in shard.genomes[index]:
                genes = packed_genes(shard.arrays, f"champion.{role}").of(rows)
                for name, values in shard.genome(rows[0], role).unpack(genes).items():
                    self._put(self._names[_Gene(role, name)], shard.runs[rows], values)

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


def _contents(shards: Iterable[Shard]) -> tuple[list[str], dict[_Gene, tuple[int, ...]]]:
    """What is recorded, and the shape that holds an array of genes in every cell. Smaller ones are padded with NaN."""
    columns: dict[str, None] = {}
    shapes: dict[_Gene, tuple[int, ...]] = {}
    for shard in shards:
        columns |= dict.fromkeys(shard.columns)
        for role, segments in shard.genomes[0].items():
            for segment in segments:
                gene = _Gene(role, segment["name"])
                shape = tuple(segment["shape"])
                shapes[gene] = tuple(map(max, shape, shapes.get(gene, shape)))
    return list(columns), shapes


def _variable_names(wanted: dict[str | _Gene, str]) -> dict[str | _Gene, str]:
    """A slash would open a group, and becomes an underscore. A name that is then taken gets another at its end."""
    names = {}
    taken = set()
    for content in sorted(wanted, key=lambda content: "/" in wanted[content]):
        name = wanted[content].replace("/", "_")
        while name in taken:
            name += "_"
        names[content] = name
        taken.add(name)
    return names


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
