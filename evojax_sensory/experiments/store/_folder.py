"""The result folder: where its files are."""

import dataclasses
import json
from pathlib import Path
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ._locks import LockableFolder
from ._manifest import Manifest
from ._rereading import again_if_replaced
from ._writing import write_atomically


class ShardPlan(NamedTuple):
    """Runs of one group that are evolved together and kept in one file."""

    name: str
    group: int
    runs: NDArray[np.int64]


class GroupPlan(NamedTuple):
    cells: list[int]
    runs_per_shard: int


class PathRecord(NamedTuple):
    """How a group's runs are computed on one kind of device, and why."""

    group: int
    device: str
    path: str
    reason: str


def plan_shards(groups: list[GroupPlan], manifest: Manifest) -> list[ShardPlan]:
    """Runs are numbered replicate by replicate, so more replicates move no run to another number or shard."""
    shards = []
    for index, (cells, size) in enumerate(groups):
        runs = (np.arange(0, manifest.run_count, len(manifest.cells))[:, None] + cells).ravel()
        parts = (runs[start : start + size] for start in range(0, len(runs), size))
        shards += [ShardPlan(f"{index}-{number:05}", index, part) for number, part in enumerate(parts)]
    return shards


@dataclasses.dataclass(frozen=True)
class Folder(LockableFolder):
    MANIFEST: ClassVar[str] = "experiment.toml"

    @property
    def manifest_path(self) -> Path:
        return self.path / self.MANIFEST

    @property
    def shards_path(self) -> Path:
        return self.path / "shards"

    def shard_path(self, shard: str, generation: int | None = None) -> Path:
        """A shard, or its snapshot of an earlier generation."""
        return self.shards_path / (f"{shard}.npz" if generation is None else f"snapshots/{shard}-g{generation}.npz")

    def inputs_path(self, digest: str) -> Path:
        return self.shards_path / "inputs" / f"{digest}.npz"

    @again_if_replaced
    def manifest(self) -> Manifest:
        if not self.manifest_path.is_file():
            raise InputError(f"{self.path} is not a result folder: it has no {self.MANIFEST}. Check the path.")
        return Manifest.read(self.manifest_path)

    def groups(self) -> list[GroupPlan] | None:
        file = self.shards_path / "plan.json"
        return [GroupPlan(**group) for group in json.loads(file.read_bytes())] if file.exists() else None

    @again_if_replaced
    def paths(self) -> list[PathRecord]:
        """In the order in which they were chosen."""
        file = self.shards_path / "paths.json"
        return [PathRecord(**record) for record in json.loads(file.read_bytes())] if file.exists() else []

    def add_path(self, record: PathRecord) -> None:
        records = [each._asdict() for each in [*self.paths(), record]]
        with write_atomically(self.shards_path / "paths.json") as file:
            file.write_text(json.dumps(records, indent=2))

    def shards(self, manifest: Manifest) -> list[ShardPlan]:
        return plan_shards(self.groups() or [], manifest)

    def require_empty(self) -> None:
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path} is a file. Results need a folder: choose another name.")
        if others := sorted(each.name for each in self.path.glob("[!.]*")):
            raise InputError(f"{self.path} holds other files, such as {others[0]}. Choose a new or empty folder.")

    def admit(self, asked: Manifest) -> Manifest:
        """The manifest that the folder would have with `asked` run in it. Refuses if anything would be lost."""
        if not self.manifest_path.exists():
            self.require_empty()
            return asked
        stored = self.manifest()
        if obstacles := list(stored.obstacles(asked)):
            more = f"; and {len(obstacles) - 4} more" * (len(obstacles) > 4)
            raise InputError(
                f"{self.path} holds a different experiment: {'; '.join(obstacles[:4])}{more}. Nothing was changed. "
                "Choose another folder, or ask for what it holds."
            )
        return dataclasses.replace(stored, schedule=asked.schedule)

    def open_for(self, asked: Manifest, groups: list[GroupPlan]) -> Manifest:
        """Start the experiment here, or extend it. The caller is the folder's sole writer."""
        manifest = self.admit(asked)
        if not self.manifest_path.exists() or manifest != self.manifest():
            with write_atomically(self.manifest_path) as file:
                file.write_text(manifest.as_toml(), encoding="utf-8")
        if self.groups() is None:
            with write_atomically(self.shards_path / "plan.json") as file:
                file.write_text(json.dumps([group._asdict() for group in groups]))
        return manifest
