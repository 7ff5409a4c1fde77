"""Runs an experiment into a folder, or finishes what the folder lacks of it."""

import itertools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from ...engine import Batch, Group, group_cells
from ...errors import notify
from .._diagnosis import explained
from ..design import Experiment
from ..identity import Admission, manifest_of
from ..store import FOREVER, Arrays, DamagedFile, Folder, Manifest, Shard, ShardPlan, refresh_tables
from ._disk import check_disk
from ._founders import Founders
from ._gradients import check_gradients
from ._hardware import Hardware
from ._paths import on_its_path
from ._shard_runner import Pace, ShardRunner
from ._sizing import Sized, Sizer
from ._threads import Background, sigterm_as_interrupt
from ._work import Work

Progress = Callable[[int, int], None]
"""Is told the generations done and the generations in all, summed over runs."""


class _Unfinished(NamedTuple):
    plan: ShardPlan
    generations_left: int  # summed over its runs


class Runner:
    """Evolves an experiment on this machine.

    Making one checks everything that can be checked, and compiles and writes nothing.

    Attributes:
        groups: the cells of each group, and how many of their runs go into a shard.
        batches: the traced programs of each group, by its index, until the group has been run.
    """

    def __init__(self, experiment: Experiment, out: Path, hardware: Hardware | None = None) -> None:
        self.experiment = experiment
        self.folder = Folder(out)
        self._sizer = Sizer(experiment, self.folder, Hardware.here() if hardware is None else hardware)
        with explained(experiment.base.task):
            groups = self._grouped(range(len(experiment.setups)))
            for group in groups:
                self._sizer.check(group)  # before any tracing, which builds tables as long as a genome
                check_gradients(group)

            self._founders = None if experiment.schedule.founders is None else Founders(experiment, groups)
            founders_digest = None if self._founders is None else self._founders.digest()
            self._asked = manifest_of(experiment, founders_digest)
            self._admission = Admission(experiment, self._asked, self.folder)

            sized: list[Sized] = []
            for group in self._as_planned(groups):
                sized += self._sizer.sized(group)
            batches = [part.batch for part in sized]
            self._admission.examine(batches, self._inherited)
        check_disk(experiment, batches, self.folder)
        self.batches = dict(enumerate(batches))
        self.groups = [part.plan for part in sized]

    @property
    def manifest(self) -> Manifest:
        return self._admission.manifest

    def run(self, progress: Progress | None = None) -> None:
        """Evolve all that is missing, and bring the tables up to date."""
        with self.folder.sole_writer():
            shards = self.open()
            self.folder.remove_partial_files()
            self.run_shards(shards, progress)
            refresh_tables(self.folder)

    def open(self) -> list[ShardPlan]:
        """Write the experiment's description, and give its shards. The caller is the folder's sole writer."""
        with explained(self.experiment.base.task):
            if not self._admission.is_current:
                self._admission = Admission(self.experiment, self._asked, self.folder)
                self._admission.examine(list(self.batches.values()), self._inherited)
            self._admission.record()
        if not self.folder.groups():
            self.folder.write_groups(self.groups)
        return self.folder.shards(self.manifest)

    def run_shards(self, shards: Sequence[ShardPlan], progress: Progress | None = None) -> None:
        """Finish these shards of a folder that has been opened."""
        unfinished = []
        for plan in shards:
            if (left := self.generations_left(plan)) is not None:
                unfinished.append(_Unfinished(plan, left))
        total = self.manifest.generations * sum(len(plan.runs) for plan in shards)
        left_in_later_shards = sum(shard.generations_left for shard in unfinished)

        def report(left_in_this_shard: int) -> None:
            if progress is not None:
                progress(total - left_in_later_shards - left_in_this_shard, total)

        with sigterm_as_interrupt(), Background() as writer:  # so that no device waits for the disk
            for group, members in itertools.groupby(unfinished, key=lambda shard: shard.plan.group):
                batch = self._take_batch(group)
                pace = Pace()
                for plan, left in members:
                    left_in_later_shards -= left
                    report(left)
                    writer.start(self._write, plan, self._run_shard(plan, batch, pace, report))

    def generations_left(self, plan: ShardPlan) -> int | None:
        """The generations to come, summed over a shard's runs, or None if it is finished and judged.

        The whole file is read, so that damage anywhere in it is found.
        """
        generations = self.manifest.generations
        path = self.folder.shard_path(plan.name)
        try:
            stored = Shard.read(path)
        except DamagedFile:
            notify(f"{path} is damaged, so its runs are evolved again from their seeds.")
            stored = None
        work = Work.in_shard(plan, stored, generations)
        return work.generations_left if work.unfinished else None

    def _grouped(self, cells: Sequence[int]) -> list[Group]:
        return group_cells({cell: self.experiment.setups[cell].evolution for cell in cells})

    def _as_planned(self, groups: list[Group]) -> list[Group]:
        """Cells that were evolved apart stay apart, even if today they could share a program."""
        plans = self.folder.groups()
        if not plans:
            return groups
        planned = []
        for plan in plans:
            planned += self._grouped(plan.cells)
        return planned

    def _inherited(self, run: int) -> dict[str, Arrays]:
        return {} if self._founders is None else self._founders.of_run(run)

    def _take_batch(self, group: int) -> Batch:
        """The runner lets go of it, because it is large."""
        usual = self.batches.pop(group)
        batch = on_its_path(usual, self.folder, group)
        self._sizer.record(batch, self.groups[group])
        return batch

    def _run_shard(self, plan: ShardPlan, batch: Batch, pace: Pace, report: Callable[[int], None]) -> Shard:
        path = self.folder.shard_path(plan.name)
        with self.folder.lock(plan.name):
            try:
                stored = Shard.read(path)
            except DamagedFile:
                stored = None
                path.replace(path.with_suffix(".damaged"))
            inherited = None if self._founders is None else self._founders.of_runs(plan.runs)
            runner = ShardRunner(self.experiment, self.manifest, self.folder, plan, batch, stored)
            return runner.run(inherited, pace, report)

    def _write(self, plan: ShardPlan, shard: Shard) -> None:
        with self.folder.lock(plan.name, patience=FOREVER):
            shard.write(self.folder.shard_path(plan.name))
