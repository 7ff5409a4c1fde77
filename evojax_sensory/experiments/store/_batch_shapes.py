"""How many of a group's runs are scored at once on each kind of device, which bears on how they round."""

import json
from pathlib import Path

from ._folder import Folder
from ._locks import FOREVER
from ._plans import GroupPlan
from ._rereading import again_if_replaced
from ._writing import write_json


def stored_runs_at_once(folder: Folder, group: GroupPlan, batch: str) -> int | None:
    """The number that a batch of this description scored at once, or None if there has been no such batch."""
    batches = _read(folder).get(_key_of(group), {})
    return batches.get(batch)


def store_runs_at_once(folder: Folder, group: GroupPlan, batch: str, runs: int) -> None:
    with folder.lock("batches", patience=FOREVER):
        groups = _read(folder)
        batches = groups.setdefault(_key_of(group), {})
        batches[batch] = runs
        write_json(_path(folder), groups, indent=2)


def _key_of(group: GroupPlan) -> str:
    return str(group.cells[0])


@again_if_replaced
def _read(folder: Folder) -> dict[str, dict[str, int]]:
    path = _path(folder)
    return json.loads(path.read_bytes()) if path.exists() else {}


def _path(folder: Folder) -> Path:
    return folder.shards_path / "batches.json"
