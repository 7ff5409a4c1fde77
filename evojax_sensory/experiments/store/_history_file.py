"""results.nc: every run's records by generation, and its champion's genes."""

import contextlib
import enum
import functools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, Self

import h5netcdf
import h5py
import numpy as np
import pandas as pd
from jaxtyping import Bool, Int, Shaped

from ...engine import column
from . import _array_names as names
from ._manifest import FORMAT, Manifest
from ._meanings import FIXED_MEANINGS, gene_meaning, record_meaning, setting_meaning
from ._shards import Shard
from ._writing import ErrorsOnClose


class State(enum.IntEnum):
    """How far a run has come, as the file's variable `state` has it."""

    MISSING = 0
    UNFINISHED = 1
    FINISHED = 2
    FAILED = 3


STATES = tuple(state.name.lower() for state in State)
"""The meanings of the values of `state`."""


class RunCounts(NamedTuple):
    """The file's whole numbers for each run. The fields are named as its variables are."""

    generations: Int[np.ndarray, " runs"]
    state: Int[np.ndarray, " runs"]
    champion_nonfinite: Int[np.ndarray, " runs"]

    @classmethod
    def of_missing_runs(cls, runs: int) -> Self:
        return cls(
            generations=np.zeros(runs, np.int32),
            state=np.full(runs, State.MISSING, np.int32),
            champion_nonfinite=np.zeros(runs, np.int32),
        )


class Contents(NamedTuple):
    """What the file says of itself and of the tables that were written with it."""

    made_from: set[str]  # marks of the shards
    tables: list[str]  # the names of their files


class _GeneArray(NamedTuple):
    role: str
    path: str


_Variable = str | _GeneArray  # a column of the history, or an array of the champions' genes


class _Layout(NamedTuple):
    columns: list[str]
    gene_shapes: dict[_GeneArray, tuple[int, ...]]


def read_contents(path: Path) -> Contents | None:
    """Gives None if the file is missing or damaged."""
    try:
        with path.open("rb") as stream, h5py.File(stream) as file:
            made_from = file.attrs["made_from"]
            tables = file.attrs.get("tables", "")
    except (OSError, KeyError):
        return None
    return Contents(set(made_from.split()), tables.split())


class HistoryFile:
    """A file that is being written. Values go in through its plain HDF5 view, which is three times as quick."""

    def __init__(self, file: h5netcdf.File, plain_view: h5py.File, manifest: Manifest, layout: _Layout) -> None:
        self._file = file
        self._dataset = functools.cache(plain_view.__getitem__)
        self._manifest = manifest
        self._layout = layout
        self._names = _variable_names(layout)
        self._seconds = 0.0
        self._devices: set[str] = set()

        file.attrs.update(format=FORMAT, task=manifest.name)
        self._create_coordinate("run", manifest.run_count)
        self._create_coordinate("generation", manifest.generations)
        for gene_array, shape in layout.gene_shapes.items():
            name = self._names[gene_array]
            axes = {f"{name}.axis{axis}": size for axis, size in enumerate(shape)}
            file.dimensions.update(axes)
            self._create_floats(name, ("run", *axes))
            file[name].attrs.update(gene_meaning(gene_array.role, gene_array.path))

    def add(self, shard: Shard, finished: Bool[np.ndarray, " runs"]) -> None:
        self._seconds += shard.seconds
        self._devices.add(shard.device)
        self._add_records(shard)
        genome_of_run = shard.arrays[names.GENOME]
        for genome in np.unique(genome_of_run[finished]):
            self._add_champions(shard, rows=np.flatnonzero(finished & (genome_of_run == genome)))

    def finish(self, described: pd.DataFrame, counts: RunCounts, contents: Contents) -> None:
        """Add what is known once every shard is in. `described` has each run's number, replicate and settings."""
        coordinates = []
        for name in described.columns.drop("run"):
            is_taken = name in self._file.variables or name in self._file.dimensions or name in counts._fields
            coordinate = f"swept_{name}" if is_taken else name
            self._create_labels(coordinate, described[name])
            if name != "replicate":
                self._file[coordinate].attrs.update(setting_meaning(name, self._manifest))
            coordinates.append(coordinate)
        for name, numbers in counts._asdict().items():
            self._file.create_variable(name, ("run",), data=numbers)
        for name, meaning in FIXED_MEANINGS.items():
            self._file[name].attrs.update(meaning)
        self._file["state"].attrs.update(flag_values=np.array(list(State), np.int32), flag_meanings=" ".join(STATES))
        self._file.attrs.update(
            coordinates=" ".join(coordinates),
            seconds=self._seconds,
            devices=", ".join(sorted(self._devices)) if self._devices else "none",
            made_from=" ".join(sorted(contents.made_from)),
            tables=" ".join(contents.tables),
        )

    def _add_records(self, shard: Shard) -> None:
        history = shard.arrays[names.HISTORY]
        for place, record in enumerate(shard.columns):
            name = self._names[record]
            if name not in self._file.variables:
                self._create_floats(name, ("run", "generation"))
                self._file[name].attrs.update(record_meaning(record, self._layout.columns, shard.roles))
            self._put(name, shard.runs, history[..., place])

    def _add_champions(self, shard: Shard, rows: Int[np.ndarray, " rows"]) -> None:
        """The runs in these rows have the same genomes."""
        for role in shard.roles:
            genome = shard.genome(int(rows[0]), role)
            genes = shard.packed_champions(role).of(rows)
            for path, values in genome.unpack(genes).items():
                self._put(self._names[_GeneArray(role, path)], shard.runs[rows], values)

    def _put(self, name: str, runs: Int[np.ndarray, " runs"], values: Shaped[np.ndarray, " runs *shape"]) -> None:
        """Where the variable is larger than the values, the rest of it stays NaN."""
        if values.size == 0:
            return
        are_consecutive = runs[-1] - runs[0] == len(runs) - 1
        rows = slice(runs[0], runs[-1] + 1) if are_consecutive else runs  # HDF5 writes a slice more quickly
        corner = [slice(size) for size in values.shape[1:]]
        self._dataset(name)[rows, *corner] = values.astype(np.float32)

    def _create_coordinate(self, name: str, size: int) -> None:
        self._file.dimensions[name] = size
        self._file.create_variable(name, (name,), data=np.arange(size, dtype=np.int32))

    def _create_floats(self, name: str, dimensions: tuple[str, ...]) -> None:
        self._file.create_variable(name, dimensions, np.float32, fillvalue=np.float32("nan"))

    def _create_labels(self, name: str, labels: pd.Series) -> None:
        is_numeric = labels.dtype.kind in "if"
        if is_numeric:
            numbers = labels.to_numpy()
            self._file.create_variable(name, ("run",), numbers.dtype, numbers)
        else:
            texts = labels.fillna("").astype(str).to_numpy(object)
            self._file.create_variable(name, ("run",), h5py.string_dtype(), texts)


@contextlib.contextmanager
def history_file(path: Path, manifest: Manifest, shards: Iterable[Shard]) -> Iterator[HistoryFile]:
    """Open an empty file with room for these shards, of which only the descriptions are read."""
    with (
        ErrorsOnClose(path, "w+") as stream,
        h5py.File(stream, "w", track_order=True) as plain_view,
        h5netcdf.File(plain_view, "w") as file,
    ):
        yield HistoryFile(file, plain_view, manifest, _layout_for(shards))


def _layout_for(shards: Iterable[Shard]) -> _Layout:
    """Each array of genes gets a shape that is large enough for every cell."""
    columns: dict[str, None] = {}
    shapes: dict[_GeneArray, tuple[int, ...]] = {}
    for shard in shards:
        columns |= dict.fromkeys(shard.columns)
        for role, segments in shard.genomes[0].items():
            for segment in segments:
                gene_array = _GeneArray(role, segment["name"])
                shape = tuple(segment["shape"])
                largest = shapes.get(gene_array, shape)
                shapes[gene_array] = tuple(max(sizes) for sizes in zip(shape, largest, strict=False))
    return _Layout(list(columns), shapes)


def _variable_names(layout: _Layout) -> dict[_Variable, str]:
    """A slash would open a group, and becomes an underscore. A name that is then taken gets another at its end."""
    wanted: dict[_Variable, str] = {name: name for name in layout.columns}
    for gene_array in layout.gene_shapes:
        wanted[gene_array] = f"champion.{column(gene_array.role, gene_array.path)}"

    without_slashes_first = sorted(wanted, key=lambda variable: "/" in wanted[variable])
    given = {}
    taken = set()
    for variable in without_slashes_first:
        name = wanted[variable].replace("/", "_")
        while name in taken:
            name += "_"
        given[variable] = name
        taken.add(name)
    return given
