"""Decides how many runs go into a shard, and how many of those are scored at once.

Both can change how results round. So the folder keeps both, and neither depends on how many runs are left.
"""

import functools
from typing import NamedTuple

from ...engine import Batch, Group, traced_batches
from ...errors import notify
from ..design import Experiment
from ..store import Folder, GroupPlan, store_runs_at_once, stored_runs_at_once
from . import _limits
from ._hardware import Hardware
from ._limits import Footprint


class Sized(NamedTuple):
    batch: Batch
    plan: GroupPlan


class Sizer:
    def __init__(self, experiment: Experiment, folder: Folder, hardware: Hardware) -> None:
        self._schedule = experiment.schedule
        self._folder = folder
        self._hardware = hardware

    def check(self, group: Group) -> None:
        """Refuse a group of which not one run fits, without tracing it."""
        generations = self._schedule.generations
        _limits.check_one_run(group, Footprint.guessed(group, generations), generations, self._hardware)

    def sized(self, group: Group) -> list[Sized]:
        """The group, or each of the parts that it must be traced in."""

        def first_guess(part: Group) -> int:
            return self._batch_size(part, self._stored_size(part) or self._guessed_size(part))

        batches = traced_batches(group, first_guess, inherits=self._schedule.founders is not None)
        return [self._fitted(batch) for batch in batches]

    def record(self, batch: Batch, plan: GroupPlan) -> None:
        """To be called when the batch is about to be run."""
        description = self._description(batch, plan)
        earlier = stored_runs_at_once(self._folder, plan.cells[0], description)
        if earlier == batch.at_once:
            return
        if earlier is not None:
            notify(
                f"These runs were scored {earlier} at a time, and now there is memory for {batch.at_once}. So they "
                "will agree with unbroken runs in distribution, but perhaps not bit for bit."
            )
        store_runs_at_once(self._folder, plan.cells[0], description, batch.at_once)

    def _fitted(self, batch: Batch) -> Sized:
        group = batch.group
        run = Footprint.traced(batch, self._schedule.generations)
        _limits.check_one_run(group, run, self._schedule.generations, self._hardware)
        plan = GroupPlan(list(group.cells), self._shard_size(group, run))
        size = self._batch_size(group, plan.runs_per_shard)
        batch = batch.resized(size, stored_runs_at_once(self._folder, plan.cells[0], self._description(batch, plan)))

        fitting = _limits.runs_to_score_at_once(batch, run, self._hardware)
        while fitting < batch.at_once:
            batch = batch.resized(size, fitting)
            fitting = _limits.runs_to_score_at_once(batch, run, self._hardware)
            if fitting < batch.at_once:  # the need is not in proportion, so creeping down could take many tracings
                fitting = min(fitting, batch.at_once // 2)
        return Sized(batch, plan)

    def _shard_size(self, group: Group, run: Footprint) -> int:
        fitting = min(self._guessed_size(group), _limits.runs_per_shard(run, self._hardware))
        stored = self._stored_size(group)
        if stored is None:
            return fitting
        _limits.check_stored_shard(self._batch_size(group, stored), run, self._hardware)
        if self._hardware.most_runs not in (None, stored) and fitting != stored:
            notify(
                f"{self._folder.path} keeps the shards of {stored:,} runs that it began with. For "
                f"{self._hardware.most_runs:,}, choose another folder."
            )
        return stored

    def _guessed_size(self, group: Group) -> int:
        return _limits.runs_per_shard(Footprint.guessed(group, self._schedule.generations), self._hardware)

    def _stored_size(self, group: Group) -> int | None:
        return self._stored_sizes.get(next(iter(group.cells)))

    @functools.cached_property
    def _stored_sizes(self) -> dict[int, int]:
        """By each group's first cell."""
        return {plan.cells[0]: plan.runs_per_shard for plan in self._folder.groups() or []}

    def _batch_size(self, group: Group, shard_size: int) -> int:
        return min(shard_size, self._schedule.replicates * len(group.cells))

    def _description(self, batch: Batch, plan: GroupPlan) -> str:
        runs = self._batch_size(batch.group, plan.runs_per_shard)
        return f"{runs} runs on {self._hardware.devices} of {batch.device.device_kind}"
