"""Keeps an experiment on the path that it started on, since two paths round differently."""

import dataclasses

from ...compiler import PLAIN_SWITCH, plain_is_ruled_out
from ...engine import Batch, PathChoice, choose_path
from ...errors import notify
from ..store import Folder, PathRecord

_LOCK = "paths"


def on_its_path(usual: Batch, folder: Folder, group: int) -> Batch:
    """The batch for a group's runs. The first process to evolve them on a kind of device chooses for all."""
    device = usual.device.device_kind
    with folder.lock(_LOCK, patience=-1):
        earlier = [record.path for record in folder.paths() if (record.group, record.device) == (group, device)]
        if not earlier:
            return _recorded(choose_path(usual), folder, group)

    choice = _resumed(usual, earlier[0])  # so that falling back once is not for good
    if choice.batch.target.path == earlier[-1]:
        return choice.batch
    notify(
        f"These runs were on the {earlier[-1]} path and go on by the {choice.batch.target.path} one, so they will "
        "agree with unbroken runs in distribution, but not bit for bit."
    )
    with folder.lock(_LOCK, patience=-1):
        return _recorded(choice, folder, group)


def _resumed(usual: Batch, path: str) -> PathChoice:
    if path == usual.target.path:
        return PathChoice(usual, "")
    if path == "plain" and not plain_is_ruled_out():
        notify(f"These runs began in plain JAX, and go on in it. To go on by the fast path, set {PLAIN_SWITCH}=0.")
        return PathChoice(usual.for_target(dataclasses.replace(usual.target, plain=True)), "")
    return choose_path(usual, race=path != "fused")


def _recorded(choice: PathChoice, folder: Folder, group: int) -> Batch:
    batch = choice.batch
    if choice.is_fault:
        notify(f"The GPU runs every loop through XLA, which is slower. {choice.reason}")
    folder.add_path(PathRecord(group, batch.device.device_kind, batch.target.path, choice.reason))
    return batch
