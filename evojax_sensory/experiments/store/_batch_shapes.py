"""How many of a group's runs are scored at once on each kind of device, which bears on how they round."""

import json
from pathlib import Path

from ._folder import Folder
from ._rereading import again_if_replaced
from ._writing import write_atomically


def stored_runs_at_once(folder: Folder, first_cell: int, batch: str) -> int | None:
    """For the group that has this cell, in a batch of this description. None if there has been no such batch."""
    return _read(folder).get(str(first_cell), {}).get(batch)


def store_runs_at_once(folder: Folder, first_cell: int, batch: str, runs: int) -> None:
    with folder.lock("batches", patience=-1):
        groups = _read(folder)
        groups.setdefault(str(first_cell), {})[batch] = runs
        with write_atomically(_path(folder)) as file:
            file.write_text(json.dumps(groups, indent=2), encoding="utf-8")


@again_if_replaced
def _read(folder: Folder) -> dict[str, dict[str, int]]:
    return json.loads(_path(folder).read_bytes()) if _path(folder).exists() else {}


def _path(folder: Folder) -> Path:
    return folder.shards_path / "batches.json"
