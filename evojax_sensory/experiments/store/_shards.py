"""A shard: all that is known of some runs, in one file of plain arrays. It is their checkpoint and their result.

Arrays have a row for each run. `state.*` is the engine's `RunState`, `champion.<role>.*` the champions' packed
genes, `history` the records by generation and column, and `outcome` the champions' fresh scores.
"""

import dataclasses
import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import jax
import numpy as np
from jaxtyping import PyTree
from numpy.typing import NDArray

from ...evolution import Genes, Genome
from ._rereading import again_if_replaced
from ._writing import write_atomically

Arrays = dict[str, NDArray[Any]]


class DamagedFile(Exception):
    pass


def write_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    with write_atomically(path) as file, file.open("wb") as stream:
        np.savez(stream, allow_pickle=False, **arrays)


@again_if_replaced
def read_arrays(path: Path, skipping: tuple[str, ...] = ()) -> Arrays:
    try:
        with path.open("rb") as stream, np.load(stream) as file:
            return {name: file[name] for name in file.files if not name.startswith(skipping)}
    except (zipfile.BadZipFile, EOFError, ValueError) as error:
        raise DamagedFile(path) from error


def by_path(tree: PyTree, prefix: str) -> Arrays:
    paths = jax.tree.leaves_with_path(tree)
    return {f"{prefix}.{jax.tree_util.keystr(path, simple=True, separator='.')}": leaf for path, leaf in paths}


def from_paths(arrays: Arrays, like: PyTree, prefix: str) -> PyTree:
    return jax.tree.unflatten(jax.tree.structure(like), [arrays[name] for name in by_path(like, prefix)])


@dataclasses.dataclass
class Shard:
    arrays: Arrays
    columns: list[str]  # of `history`
    outcomes: list[str]  # the columns of `outcome`
    genomes: list[dict[str, Any]]  # each role's `Genome`; `arrays["genome"]` picks one for each run
    inputs: list[str]  # for each run, the file with what its task read
    seconds: float  # spent evolving
    device: str

    @classmethod
    def read(cls, path: Path, skipping: tuple[str, ...] = ()) -> Self | None:
        if not path.exists():
            return None
        arrays = read_arrays(path, skipping)
        description = json.loads(arrays.pop("description").tobytes())
        return cls(arrays, **description)

    def write(self, path: Path) -> None:
        description = json.dumps({name: value for name, value in vars(self).items() if name != "arrays"})
        write_arrays(path, self.arrays | {"description": np.frombuffer(description.encode(), np.uint8)})

    @property
    def runs(self) -> NDArray[np.int64]:
        return self.arrays["runs"]

    @property
    def generation(self) -> NDArray[np.int32]:
        return self.arrays["state.generation"]

    @property
    def failed(self) -> NDArray[np.bool_]:
        return self.arrays["state.failed"]

    def finished(self, generations: int) -> NDArray[np.bool_]:
        """Which runs have a champion, in an experiment of this many generations."""
        return np.asarray(self.arrays["judged"] & (self.arrays["stopped"] | (self.generation >= generations)))

    def genome(self, row: int, role: str) -> Genome:
        return Genome.from_json(self.genomes[self.arrays["genome"][row]][role])

    def champion(self, row: int, role: str) -> Arrays:
        return self.genome(row, role).unpack(packed_genes(self.arrays, f"champion.{role}").of(row))

    def fixed(self, row: int, role: str) -> Arrays:
        prefix = f"state.populations.{role}.fixed."
        return {name.removeprefix(prefix): array[row] for name, array in self.arrays.items() if name.startswith(prefix)}


def packed_genes(arrays: Arrays, prefix: str) -> Genes:
    genes: Genes = from_paths(arrays, Genes(0, 0, 0), prefix)  # type: ignore[arg-type]
    return genes
