"""Decides how many runs go into a shard, and how many of those are scored at once.

Both can change how results round. So the folder keeps both, and neither depends on how many runs are left.
"""

import functools
from typing import NamedTuple

from ...engine import Batch, Group, traced_batches
from ...errors import notify
from ..design import Experiment
from ..store import Folder, GroupPlan, store_runs_at_once, stored_runs_at_once
from . import _memory
from ._footprint import Footprint
from ._hardware import Hardware


class Sized(NamedTuple):
    batch: Batch
    plan: GroupPlan


class Sizer:
    """Sizes the groups of one experiment for the hardware, or as its folder says that they were sized."""

    def __init__(self, experiment: Experiment, folder: Folder, hardware: Hardware) -> None:
        self._schedule = experiment.schedule
        self._folder = folder
        self._hardware = hardware

    def check(self, group: Group) -> None:
        """Refuse a group of which not one run fits, without tracing it."""
        generations = self._schedule.generations
        _memory.check_one_run(group, Footprint.guessed(group, generations), generations, self._hardware)

    def sized(self, group: Group) -> list[Sized]:
        """Trace and size the group, or each of the parts that it must be traced in."""

        def first_guess(part: Group) -> int:
            shard_size = self._stored_size(part)
            if shard_size is None:
                shard_size = self._guessed_size(part)
            return self._batch_size(part, shard_size)

        batches = traced_batches(group, first_guess, inherits=self._schedule.founders is not None)
        return [self._fitted(batch) for batch in batches]

    def record(self, batch: Batch, plan: GroupPlan) -> None:
        """Keep how many runs the batch scores at once. To be called when it is about to be run."""
        description = self._description(batch, plan)
        earlier = stored_runs_at_once(self._folder, plan, description)
        if earlier == batch.at_once:
            return
        if earlier is not None:
            notify(
                f"These runs were scored {earlier} at a time, and now there is memory for {batch.at_once}. So they "
                "will agree with unbroken runs in distribution, but perhaps not bit for bit."
            )
        store_runs_at_once(self._folder, plan, description, batch.at_once)

    def _fitted(self, batch: Batch) -> Sized:
        group = batch.group
        run = Footprint.traced(batch, self._schedule.generations)
        _memory.check_one_run(group, run, self._schedule.generations, self._hardware)
        plan = GroupPlan(list(group.cells), self._shard_size(group, run))
        size = self._batch_size(group, plan.runs_per_shard)
        at_once = stored_runs_at_once(self._folder, plan, self._description(batch, plan))
        batch = batch.resized(size, at_once)

        fitting = _memory.runs_to_score_at_once(batch, run, self._hardware)
        while fitting < batch.at_once:
            batch = batch.resized(size, fitting)
            fitting = _memory.runs_to_score_at_once(batch, run, self._hardware)
            if fitting < batch.at_once:  # the need is not in proportion, so creeping down could take many tracings
                fitting = min(fitting, batch.at_once // 2)
        return Sized(batch, plan)

    def _shard_size(self, group: Group, run: Footprint) -> int:
        fitting = min(self._guessed_size(group), _memory.runs_per_shard(run, self._hardware))
        stored = self._stored_size(group)
        if stored is None:
            return fitting
        _memory.check_stored_shard(self._batch_size(group, stored), run, self._hardware)
        another_was_asked_for = self._hardware.most_runs not in (None, stored)
        if another_was_asked_for and fitting != stored:
            notify(
                f"{self._folder.path} keeps the shards of {stored:,} runs that it began with. For "
                f"{self._hardware.most_runs:,}, choose another folder."
            )
        return stored

    def _guessed_size(self, group: Group) -> int:
        return _memory.runs_per_shard(Footprint.guessed(group, self._schedule.generations), self._hardware)

    def _stored_size(self, group: Group) -> int | None:
        first_cell = next(iter(group.cells))
        return self._stored_sizes.get(first_cell)

    @functools.cached_property
    def _stored_sizes(self) -> dict[int, int]:
        """The runs in a shard of each stored group, by its first cell."""
        return {plan.cells[0]: plan.runs_per_shard for plan in self._folder.groups()}

    def _batch_size(self, group: Group, shard_size: int) -> int:
        return min(shard_size, self._schedule.replicates * len(group.cells))

    def _description(self, batch: Batch, plan: GroupPlan) -> str:
        runs = self._batch_size(batch.group, plan.runs_per_shard)
        return f"{runs} runs on {self._hardware.devices} of {batch.device.device_kind}"
