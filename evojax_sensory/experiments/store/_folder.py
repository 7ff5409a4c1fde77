"""The result folder: where its files are."""

import dataclasses
import json
from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar, NamedTuple

from ...errors import InputError
from ._locks import LockableFolder
from ._manifest import Manifest
from ._numbering import Integer
from ._plans import GroupPlan, ShardPlan, plan_shards
from ._rereading import again_if_replaced
from ._writing import write_atomically, write_json


class PathRecord(NamedTuple):
    """How a group's runs are computed on one kind of device, and why."""

    group: int
    device: str
    path: str  # the compiler's, such as "lanes" or "plain"
    reason: str


@dataclasses.dataclass(frozen=True)
class Folder(LockableFolder):
    """A result folder, which need not exist yet."""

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

    @property
    def slurm_path(self) -> Path:
        return self.path / "slurm"

    @property
    def _groups_path(self) -> Path:
        return self.shards_path / "plan.json"

    @property
    def _path_records_path(self) -> Path:
        return self.shards_path / "paths.json"

    def shard_path(self, shard: str) -> Path:
        return self.shards_path / f"{shard}.npz"

    def snapshot_path(self, shard: str, generation: Integer) -> Path:
        return self.shards_path / "snapshots" / f"{shard}-g{generation}.npz"

    def inputs_path(self, digest: str) -> Path:
        return self.shards_path / "inputs" / f"{digest}.npz"

    @again_if_replaced
    def manifest(self) -> Manifest:
        if not self.manifest_path.is_file():
            raise InputError(f"{self.path} is not a result folder: it has no {self.MANIFEST}. Check the path.")
        return Manifest.read(self.manifest_path)

    def stored_manifest(self) -> Manifest | None:
        """The manifest, or None if the folder is new. A folder that holds other files is refused."""
        if self.manifest_path.exists():
            return self.manifest()
        self.require_empty()
        return None

    def write_manifest(self, manifest: Manifest) -> None:
        with write_atomically(self.manifest_path) as file:
            file.write_text(manifest.as_toml(self.path), encoding="utf-8")

    def groups(self) -> list[GroupPlan]:
        """There are none until the experiment has been started."""
        if not self._groups_path.exists():
            return []
        entries = json.loads(self._groups_path.read_bytes())
        return [GroupPlan(entry["cells"], entry["runs_per_shard"]) for entry in entries]

    def write_groups(self, groups: list[GroupPlan]) -> None:
        entries = [{"cells": group.cells, "runs_per_shard": group.runs_per_shard} for group in groups]
        write_json(self._groups_path, entries)

    def shards(self, manifest: Manifest) -> list[ShardPlan]:
        return plan_shards(self.groups(), manifest.numbering)

    @again_if_replaced
    def paths(self) -> list[PathRecord]:
        """The compiler's paths that the runs have taken, in the order in which they were chosen."""
        if not self._path_records_path.exists():
            return []
        entries = json.loads(self._path_records_path.read_bytes())
        return [PathRecord(entry["group"], entry["device"], entry["path"], entry["reason"]) for entry in entries]

    def add_path(self, added: PathRecord) -> None:
        entries = [
            {"group": record.group, "device": record.device, "path": record.path, "reason": record.reason}
            for record in [*self.paths(), added]
        ]
        write_json(self._path_records_path, entries, indent=2)

    def keep_source(self, files: Mapping[str, bytes]) -> None:
        """Keep the text of a user's task, by file name. It is there for the user: nothing here reads or runs it."""
        for name, text in files.items():
            with write_atomically(self.source_path / name) as file:
                file.write_bytes(text)

    def bytes_of_arrays(self) -> int:
        """The size of the shards, snapshots and history that have been written so far."""
        if not self.path.exists():
            return 0
        return sum(file.stat().st_size for file in self.path.rglob("*.n[pc]*"))  # .npz and .nc

    def require_empty(self) -> None:
        """Refuse a folder that holds any but hidden files."""
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path} is a file. Results need a folder: choose another name.")
        others = sorted(file.name for file in self.path.glob("[!.]*"))
        if others:
            raise InputError(f"{self.path} holds other files, such as {others[0]}. Choose a new or empty folder.")
