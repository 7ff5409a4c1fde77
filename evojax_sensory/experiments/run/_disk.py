"""Refuses an experiment whose results the disk has no room for."""

import shutil

from ...engine import Batch
from ...errors import InputError
from ..design import Experiment
from ..store import Folder
from ._footprint import Footprint, in_units

_HISTORY_COPIES = 2  # one in the shards, and one in results.nc


def check_disk(experiment: Experiment, batches: list[Batch], folder: Folder) -> None:
    needed = sum(_bytes_of_results(experiment, batch) for batch in batches)
    free = _free_bytes(folder)
    if needed - folder.bytes_of_arrays() > free:
        raise InputError(
            f"The results need about {in_units(needed)} on the disk of {folder.path}, which has {in_units(free)} free. "
            "Free some, or reduce replicates, generations, population or the sweep, or take snapshots less often."
        )


def _bytes_of_results(experiment: Experiment, batch: Batch) -> int:
    schedule = experiment.schedule
    snapshots = schedule.generations // schedule.snapshot_every if schedule.snapshot_every else 0
    run = Footprint.traced(batch, schedule.generations)
    of_one_run = (1 + snapshots) * run.state + _HISTORY_COPIES * run.history
    return of_one_run * schedule.replicates * len(batch.group.cells)


def _free_bytes(folder: Folder) -> int:
    """The folder may not exist yet, so the nearest one above it that does is asked."""
    nearest_first = [folder.path, *folder.path.absolute().parents]
    existing = next(path for path in nearest_first if path.exists())
    return shutil.disk_usage(existing).free
