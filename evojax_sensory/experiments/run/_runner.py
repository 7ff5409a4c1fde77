"""Runs an experiment into a folder, or finishes what the folder lacks of it."""

import contextlib
import functools
import itertools
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from jaxtyping import PyTree

from ...engine import Batch, Group, group_cells
from ...errors import notify
from .._diagnosis import explained
from ..design import Experiment
from ..identity import Admission, manifest_of
from ..store import DamagedFile, Folder, Manifest, Shard, ShardPlan, refresh_tables
from . import _limits
from ._founders import Founders
from ._hardware import Hardware
from ._paths import on_its_path
from ._shard_runner import Pace, ShardRunner
from ._sizing import Sizer
from ._slopes import check_slopes

Progress = Callable[[int, int], None]
"""Is told the generations done and the generations in all, summed over runs."""


class Runner:
    """Making one checks everything that can be checked, and compiles and writes nothing."""

    def __init__(self, experiment: Experiment, out: Path, hardware: Hardware | None = None) -> None:
        self.experiment, self.folder, schedule = experiment, Folder(out), experiment.schedule
        self._sizer = Sizer(experiment, self.folder, hardware or Hardware.here())
        with explained(experiment.base.task):
            groups = group_cells({cell: setup.evolution for cell, setup in enumerate(experiment.setups)})
            for group in groups:
                self._sizer.check(group)  # before any tracing, which builds tables as long as a genome
                check_slopes(group)
            self.founders = None if schedule.founders is None else Founders(experiment, groups)
            self._asked = manifest_of(experiment, self.founders.digest() if self.founders else None)
            self._admission = Admission(experiment, self._asked, self.folder)
            sized = [each for group in self._as_planned(groups) for each in self._sizer.sized(group)]
            traced = [each.batch for each in sized]
            self._admission.examine(traced, self._inherited)
        self.batches = dict(enumerate(traced))
        self.groups = [each.plan for each in sized]
        _limits.check_disk(out, traced, schedule.replicates, schedule.generations, schedule.snapshot_every)

    @property
    def manifest(self) -> Manifest:
        return self._admission.manifest

    def _as_planned(self, groups: list[Group]) -> list[Group]:
        """Cells that were evolved apart stay apart, even if today they could share a program."""
        plans = self.folder.groups()
        if plans is None:
            return groups
        setups = self.experiment.setups
        return [group for plan in plans for group in group_cells({cell: setups[cell].evolution for cell in plan.cells})]

    def _inherited(self, run: int) -> PyTree:
        return self.founders.of_run(run) if self.founders else {}

    def open(self) -> list[ShardPlan]:
        """Write the experiment's description. The caller is the folder's sole writer."""
        with explained(self.experiment.base.task):
            if not self._admission.is_current:
                self._admission = Admission(self.experiment, self._asked, self.folder)
                self._admission.examine(list(self.batches.values()), self._inherited)
            self._admission.record()
        if self.folder.groups() is None:
            self.folder.write_groups(self.groups)
        return self.folder.shards(self.manifest)

    def run(self, progress: Progress | None = None) -> None:
        with self.folder.sole_writer():
            shards = self.open()
            self.folder.remove_partial_files()
            self.run_shards(shards, progress)
            refresh_tables(self.folder)

    def run_shards(self, shards: Sequence[ShardPlan], progress: Progress | None = None) -> None:
        total = self.manifest.generations * sum(len(plan.runs) for plan in shards)
        pending = [(plan, left) for plan in shards if (left := self.generations_left(plan)) is not None]
        in_later_shards = sum(left for _, left in pending)

        def report(in_this_shard: int) -> None:
            if progress is not None:
                progress(total - in_later_shards - in_this_shard, total)

        with _sigterm_as_interrupt(), _in_the_background() as hand_off:
            for group, members in itertools.groupby(pending, key=lambda pair: pair[0].group):
                pace = Pace()
                batch = on_its_path(self.batches.pop(group), self.folder, group)  # dropped afterwards, as it is large
                self._sizer.record(batch, self.groups[group])
                for plan, left in members:
                    in_later_shards -= left
                    report(left)
                    hand_off(functools.partial(self._write, plan, self._run_shard(plan, batch, pace, report)))

    def generations_left(self, plan: ShardPlan) -> int | None:
        """None if the shard is finished. Its whole file is read, so that damage anywhere in it is found."""
        generations, path = self.manifest.generations, self.folder.shard_path(plan.name)
        try:
            stored = Shard.read(path)
        except DamagedFile:
            notify(f"{path} is damaged, so its runs are evolved again from their seeds.")
            stored = None
        if stored is None:
            return generations * len(plan.runs)
        going, new = ~(stored.finished(generations) | stored.failed), len(plan.runs) - len(stored.runs)
        if not (going.any() or new):
            return None
        return int((generations - stored.generation[going].astype(int)).sum()) + generations * new

    def _run_shard(self, plan: ShardPlan, batch: Batch, pace: Pace, report: Callable[[int], None]) -> Shard:
        path = self.folder.shard_path(plan.name)
        with self.folder.lock(plan.name):
            try:
                stored = Shard.read(path)
            except DamagedFile:
                stored = None
                path.replace(path.with_suffix(".damaged"))
            inherited = self.founders.of(plan.runs) if self.founders else None
            runner = ShardRunner(self.experiment, self.manifest, self.folder, plan, batch, stored)
            return runner.run(inherited, pace, report)

    def _write(self, plan: ShardPlan, shard: Shard) -> None:
        with self.folder.lock(plan.name, patience=-1):
            shard.write(self.folder.shard_path(plan.name))


@contextlib.contextmanager
def _in_the_background() -> Iterator[Callable[[Callable[[], None]], None]]:
    """Does one job at a time, so that no device waits for the disk. A failure is raised by the next, or at the end."""
    started: list[Future[None]] = []

    def hand_off(job: Callable[[], None]) -> None:
        finish()
        started.append(worker.submit(job))

    def finish() -> None:
        if started:
            started.pop().result()

    with ThreadPoolExecutor(1) as worker:
        try:
            yield hand_off
        finally:
            finish()


@contextlib.contextmanager
def _sigterm_as_interrupt() -> Iterator[None]:
    """A scheduler's SIGTERM saves the runs, as Ctrl-C does."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous or signal.SIG_DFL)
