"""A shard: all that is known of some runs, in one file of plain arrays. It is their checkpoint and their result.

Every array has a row for each run.

    runs               the run's number
    state.*            where evolution stands: see `_states`
    stopped            whether it has ended at its criterion
    history            its records, by generation and by `columns`
    genome             which of `genomes` describes its genes
    reached            its generation when each of `versions` last worked on it
    judged             whether these last arrays are of its present generation:
    champion.ROLE.*    the champion's packed genes
    outcome            the champion's fresh scores, by `outcomes`
    outcome_nonfinite  the rounds that were left out of them
    front*             see `_fronts`
"""

import dataclasses
import json
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ...engine import RunState
from ...evolution import Genes, Genome
from . import _states
from ._arrays import Arrays, read_arrays, write_arrays
from ._genes import StoredGenome, genome_described, packed_genes

Versions = dict[str, str]

HISTORY_ARRAY = "history"
JUDGEMENT = "judged", "champion.", "outcome", "front"
"""How the names of the arrays begin that come from judging."""


@dataclasses.dataclass
class Shard:
    arrays: Arrays
    columns: list[str]
    outcomes: list[str]
    genomes: list[dict[str, StoredGenome]]  # by role
    inputs: list[str]  # for each run, the file with what its task read
    seconds: float  # spent evolving
    device: str
    versions: list[Versions]  # in the order of their use. Format 1 has none, since only one set could write it

    @classmethod
    def read(cls, path: Path, skipping: tuple[str, ...] = ()) -> Self | None:
        if not path.exists():
            return None
        arrays = read_arrays(path, skipping)
        description = json.loads(arrays.pop("description").tobytes())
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
    def read_progress(cls, path: Path) -> Self | None:
        """Only how far its runs have come, which is quick."""
        return cls.read(path, skipping=(_states.POPULATIONS, HISTORY_ARRAY, "champion."))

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
        write_arrays(path, self.arrays | {"description": np.frombuffer(json.dumps(description).encode(), np.uint8)})

    @property
    def runs(self) -> NDArray[np.int64]:
        return self.arrays["runs"]

    @property
    def generation(self) -> NDArray[np.int32]:
        return self.arrays[_states.GENERATION]

    @property
    def failed(self) -> NDArray[np.bool_]:
        return self.arrays[_states.FAILED]

    @property
    def judged(self) -> NDArray[np.bool_]:
        return self.arrays["judged"]

    @property
    def roles(self) -> list[str]:
        return list(self.genomes[0])

    def finished(self, generations: int) -> NDArray[np.bool_]:
        """Which runs have a champion, in an experiment of this many generations."""
        return np.asarray(self.judged & (self.arrays["stopped"] | (self.generation >= generations)))

    def history(self, columns: list[str]) -> NDArray[np.float32]:
        """By run, generation and these columns. One that was not recorded is NaN."""
        return in_columns(self.arrays[HISTORY_ARRAY], self.columns, columns)

    def outcome(self, row: int) -> dict[str, float]:
        return dict(zip(self.outcomes, self.arrays["outcome"][row].tolist(), strict=True))

    def states(self, like: RunState | None = None) -> RunState:
        """Without `like`, the algorithm's memory is left out. Raises `OtherMemory` if that no longer fits."""
        populations = {
            role: _states.stored_population(self.arrays, role, like.populations[role].memory if like else None)
            for role in self.roles
        }
        return _states.stored_states(self.arrays, populations)

    def described_genomes(self, row: int) -> dict[str, StoredGenome]:
        return self.genomes[int(self.arrays["genome"][row])]

    def genome(self, row: int, role: str) -> Genome:
        return genome_described(self.described_genomes(row)[role])

    def packed_champion(self, row: int, role: str) -> Genes:
        return packed_genes(self.arrays, f"champion.{role}").of(row)

    def champion(self, row: int, role: str) -> Arrays:
        return self.genome(row, role).unpack(self.packed_champion(row, role))

    def fixed(self, row: int, role: str) -> dict[str, Any]:
        return {name: array[row] for name, array in _states.stored_population(self.arrays, role).fixed.items()}

    def reached(self, first_versions: Versions) -> tuple[list[Versions], NDArray[np.int32]]:
        """The versions that have worked on it, and by run and versions, the generation at which they left off."""
        if not self.versions:
            return [first_versions], self.generation[:, None]
        return self.versions, self.arrays["reached"]


def in_columns(values: NDArray[Any], names: list[str], wanted: list[str]) -> NDArray[Any]:
    """`values` has `names` on its last axis. Gives it `wanted` there instead, with NaN for those that it lacks."""
    if names == wanted:
        return values
    missing = np.full(values.shape[:-1], np.nan, values.dtype)
    return np.stack([values[..., names.index(name)] if name in names else missing for name in wanted], axis=-1)
