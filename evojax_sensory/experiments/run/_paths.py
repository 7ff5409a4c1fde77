"""Keeps an experiment on the compiler's path that it started on, since two paths round differently."""

import dataclasses

from ...compiler import PLAIN_SWITCH, plain_is_ruled_out
from ...engine import Batch, PathChoice, choose_path
from ...errors import notify
from ..store import FOREVER, Folder, PathRecord

_LOCK = "paths"


def on_its_path(usual: Batch, folder: Folder, group: int) -> Batch:
    """The batch for a group's runs. The first process to evolve them on a kind of device chooses for all."""
    device = usual.device.device_kind
    with folder.lock(_LOCK, patience=FOREVER):
        taken = [record.path for record in folder.paths() if record.group == group and record.device == device]
        if not taken:
            return _recorded(choose_path(usual), folder, group)

    first_path = taken[0]
    latest_path = taken[-1]
    choice = _nearest_to(first_path, usual)  # not the latest, so that falling back once is not for good
    if choice.batch.target.path == latest_path:
        return choice.batch
    notify(
        f"These runs were on the {latest_path} path and go on by the {choice.batch.target.path} one, so they will "
        "agree with unbroken runs in distribution, but not bit for bit."
    )
    with folder.lock(_LOCK, patience=FOREVER):
        return _recorded(choice, folder, group)


def _nearest_to(path: str, usual: Batch) -> PathChoice:
    """That path if it can still be taken, and otherwise the best one today."""
    if path == usual.target.path:
        return PathChoice(usual, "")
    if path == "plain" and not plain_is_ruled_out():
        notify(f"These runs began in plain JAX, and go on in it. To go on by the fast path, set {PLAIN_SWITCH}=0.")
        plain = dataclasses.replace(usual.target, plain=True)
        return PathChoice(usual.for_target(plain), "")
    has_won_its_race = path == "fused"
    return choose_path(usual, race=not has_won_its_race)


def _recorded(choice: PathChoice, folder: Folder, group: int) -> Batch:
    batch = choice.batch
    if choice.is_fault:
        notify(f"The GPU runs every loop through XLA, which is slower. {choice.reason}")
    folder.add_path(PathRecord(group, batch.device.device_kind, batch.target.path, choice.reason))
    return batch
