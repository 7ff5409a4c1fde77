"""A shard: all that is known of some runs, in one file of plain arrays. It is their checkpoint and their result."""

import dataclasses
import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from jaxtyping import Bool, Float, Int

from ...engine import RunState
from ...evolution import Genes, Genome
from . import _array_names as names
from ._arrays import Arrays, DamagedFile, read_arrays, under, write_arrays
from ._folder import Folder
from ._genes import StoredGenome, genome_described, packed_genes
from ._manifest import Manifest
from ._provenance import Versions
from ._states import stored_states


class VersionHistory(NamedTuple):
    """The versions that have worked on a shard, in order, and the generation at which each left each run."""

    versions: list[Versions]
    reached: Int[np.ndarray, "runs versions"]


@dataclasses.dataclass
class Shard:
    arrays: Arrays  # see `_array_names`
    columns: list[str]  # of the history
    outcomes: list[str]  # the names of the champions' scores
    genomes: list[dict[str, StoredGenome]]  # the distinct ones, each by role
    inputs: list[str]  # for each run, the file with what its task read
    seconds: float  # spent evolving
    device: str
    versions: list[Versions]  # in the order of their use. Format 1 has none, since only one set could write it

    @classmethod
    def read(cls, path: Path, skipping: tuple[str, ...] = ()) -> Self | None:
        """Read a shard, without the arrays whose names begin with one of `skipping`.

        Gives None if there is no such file, and raises `DamagedFile` if it cannot be read.
        """
        if not path.exists():
            return None
        arrays = read_arrays(path, skipping)
        description = json.loads(arrays.pop(names.DESCRIPTION).tobytes())
        return cls(
            arrays,
            columns=description["columns"],
            outcomes=description["outcomes"],
            genomes=description["genomes"],
            inputs=description["inputs"],
            seconds=description["seconds"],
            device=description["device"],
            versions=description.get("versions", []),
        )

    @classmethod
    def read_if_intact(cls, path: Path, skipping: tuple[str, ...] = ()) -> Self | None:
        """As `read`, but a damaged shard counts as missing."""
        try:
            return cls.read(path, skipping)
        except DamagedFile:
            return None

    @classmethod
    def read_progress(cls, path: Path) -> Self | None:
        """As `read_if_intact`, but only how far the runs have come, which is quick."""
        return cls.read_if_intact(path, skipping=names.LARGE)

    def write(self, path: Path) -> None:
        description = {
            "columns": self.columns,
            "outcomes": self.outcomes,
            "genomes": self.genomes,
            "inputs": self.inputs,
            "seconds": self.seconds,
            "device": self.device,
            "versions": self.versions,
        }
        as_bytes = np.frombuffer(json.dumps(description).encode(), np.uint8)
        write_arrays(path, self.arrays | {names.DESCRIPTION: as_bytes})

    @property
    def runs(self) -> Int[np.ndarray, " runs"]:
        return self.arrays[names.RUNS]

    @property
    def generation(self) -> Int[np.ndarray, " runs"]:
        return self.arrays[names.GENERATION]

    @property
    def failed(self) -> Bool[np.ndarray, " runs"]:
        return self.arrays[names.FAILED]

    @property
    def judged(self) -> Bool[np.ndarray, " runs"]:
        return self.arrays[names.JUDGED]

    @property
    def roles(self) -> list[str]:
        return list(self.genomes[0])

    def finished(self, generations: int) -> Bool[np.ndarray, " runs"]:
        """Which runs have a champion, in an experiment of this many generations."""
        has_ended = self.arrays[names.STOPPED] | (self.generation >= generations)
        return np.asarray(self.judged & has_ended)

    def history(self, columns: list[str]) -> Float[np.ndarray, "runs generations columns"]:
        """The records in these columns. One that was not recorded is NaN."""
        return in_columns(self.arrays[names.HISTORY], self.columns, columns)

    def outcome(self, row: int) -> dict[str, float]:
        return dict(zip(self.outcomes, self.arrays[names.OUTCOME][row].tolist(), strict=True))

    def states(self, like: RunState | None = None) -> RunState:
        """Without `like`, the algorithm's memory is left out. Raises `OtherMemory` if that no longer fits."""
        return stored_states(self.arrays, self.roles, like)

    def described_genomes(self, row: int) -> dict[str, StoredGenome]:
        index = int(self.arrays[names.GENOME][row])
        return self.genomes[index]

    def genome(self, row: int, role: str) -> Genome:
        return genome_described(self.described_genomes(row)[role])

    def packed_champions(self, role: str) -> Genes:
        return packed_genes(self.arrays, names.champion_genes(role))

    def champion(self, row: int, role: str) -> Arrays:
        """The champion's arrays that evolve, by dotted path."""
        genes = self.packed_champions(role).of(row)
        unpacked = self.genome(row, role).unpack(genes)
        return {name: np.asarray(array) for name, array in unpacked.items()}

    def fixed(self, row: int, role: str) -> Arrays:
        """The arrays that do not evolve, by dotted path."""
        of_all_runs = under(names.population_fixed(role), self.arrays)
        return {name: np.asarray(array[row]) for name, array in of_all_runs.items()}

    def version_history(self, first_versions: Versions) -> VersionHistory:
        """`first_versions` are those that the experiment began with, which made all of a shard of format 1."""
        if not self.versions:
            return VersionHistory([first_versions], self.generation[:, None])
        return VersionHistory(self.versions, self.arrays[names.REACHED])


def intact_shards(folder: Folder, manifest: Manifest, skipping: tuple[str, ...]) -> Iterator[Shard]:
    """The shards of a folder that are there and can be read, one at a time."""
    for plan in folder.shards(manifest):
        shard = Shard.read_if_intact(folder.shard_path(plan.name), skipping)
        if shard is not None:
            yield shard


def in_columns(
    values: Float[np.ndarray, "*rows columns"], columns: list[str], wanted: list[str]
) -> Float[np.ndarray, "*rows wanted"]:
    """Rearrange the last axis from `columns` to `wanted`, with NaN for those that it lacks."""
    if columns == wanted:
        return values
    rearranged = np.full((*values.shape[:-1], len(wanted)), np.nan, values.dtype)
    for place, name in enumerate(wanted):
        if name in columns:
            rearranged[..., place] = values[..., columns.index(name)]
    return rearranged
