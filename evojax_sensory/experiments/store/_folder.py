"""The result folder: where its files are."""

import dataclasses
import json
from collections.abc import Mapping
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

    @property
    def source_path(self) -> Path:
        return self.path / "source"

    @property
    def fingerprints_path(self) -> Path:
        return self.path / "fingerprints"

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
        if not file.exists():
            return None
        return [GroupPlan(entry["cells"], entry["runs_per_shard"]) for entry in json.loads(file.read_bytes())]

    @again_if_replaced
    def paths(self) -> list[PathRecord]:
        """In the order in which they were chosen."""
        file = self.shards_path / "paths.json"
        entries = json.loads(file.read_bytes()) if file.exists() else []
        return [PathRecord(entry["group"], entry["device"], entry["path"], entry["reason"]) for entry in entries]

    def add_path(self, record: PathRecord) -> None:
        records = [
            {"group": each.group, "device": each.device, "path": each.path, "reason": each.reason}
            for each in [*self.paths(), record]
        ]
        with write_atomically(self.shards_path / "paths.json") as file:
            file.write_text(json.dumps(records, indent=2))

    def shards(self, manifest: Manifest) -> list[ShardPlan]:
        return plan_shards(self.groups() or [], manifest)

    def require_empty(self) -> None:
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path} is a file. Results need a folder: choose another name.")
        if others := sorted(each.name for each in self.path.glob("[!.]*")):
            raise InputError(f"{self.path} holds other files, such as {others[0]}. Choose a new or empty folder.")

    def stored_manifest(self) -> Manifest | None:
        """None if the folder is new. One that holds other files is refused."""
        if self.manifest_path.exists():
            return self.manifest()
        self.require_empty()
        return None

    def write_manifest(self, manifest: Manifest) -> None:
        with write_atomically(self.manifest_path) as file:
            file.write_text(manifest.as_toml(self.path), encoding="utf-8")

    def write_groups(self, groups: list[GroupPlan]) -> None:
        entries = [{"cells": group.cells, "runs_per_shard": group.runs_per_shard} for group in groups]
        with write_atomically(self.shards_path / "plan.json") as file:
            file.write_text(json.dumps(entries))

    def keep_source(self, files: Mapping[str, bytes]) -> None:
        """Nothing reads it but its user."""
        for name, text in files.items():
            with write_atomically(self.source_path / name) as file:
                file.write_bytes(text)
