"""Takes the runs of one shard from wherever they are to their end, with checkpoints on the way."""

import functools
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import jax
import numpy as np
from jaxtyping import PyTree
from numpy.typing import NDArray

from ...engine import LONGEST_STRIDE, Batch, Champion, RunState, tasks_by_role
from ...evolution import Genome
from ..design import Experiment
from ..store import Checkpoints, Folder, Manifest, Shard, ShardPlan, save_inputs, write_snapshot

T = TypeVar("T")

CHECKPOINT_SECONDS = 10.0
"""At most this much work is lost to a kill, unless saving is so slow that it would take over 2 % of the time."""
_CALL_SECONDS = 0.5


class Pace:
    """How many generations to ask for in one call, so that calls are few but the progress bar still moves."""

    def __init__(self) -> None:
        self.stride = 1

    def update(self, generations: int, seconds: float) -> None:
        self.stride = int(np.clip(generations * _CALL_SECONDS / seconds, 1, min(LONGEST_STRIDE, 16 * self.stride)))


class ShardRunner:
    def __init__(
        self,
        experiment: Experiment,
        manifest: Manifest,
        folder: Folder,
        plan: ShardPlan,
        batch: Batch,
        stored: Shard | None,
    ) -> None:
        self.schedule, self.folder, self.plan, self.batch = experiment.schedule, folder, plan, batch
        self.manifest = manifest
        self.replicates, self.cells = np.divmod(plan.runs, len(experiment.cells))
        self.setups = [experiment.setups[cell] for cell in self.cells]
        seeds = [setup.schedule.seed for setup in self.setups]
        self.slots = batch.slots_for(self.cells.tolist(), seeds, self.replicates.tolist())
        self.stored, self.seconds = stored, stored.seconds if stored else 0.0
        self.history = np.full((len(plan.runs), self.schedule.generations, len(batch.columns)), np.nan, np.float32)
        self._worker = ThreadPoolExecutor(1)

    def run(self, inherited: PyTree | None, pace: Pace, report: Callable[[int], None]) -> Shard:
        """The finished shard, for the caller to write. `report` is told the generations to come, over all the runs."""
        self.states = self._interruptibly(self._start, inherited)
        try:
            self._evolve(pace, report)
            wanted = self._checkpoints.unjudged(self._on_host())
            champions = self._interruptibly(self.batch.judge, self.slots, self.states, wanted)
        except KeyboardInterrupt:
            self._checkpoint()
            raise
        finally:
            self._worker.shutdown(wait=False)
        return self._as_shard(self.batch.to_host(champions, self.slots))

    def _interruptibly(self, function: Callable[..., T], *arguments: Any) -> T:
        """Compiled code cannot hear Ctrl-C, but a thread that only waits for it can."""
        return self._worker.submit(lambda: jax.block_until_ready(function(*arguments))).result()  # type: ignore[no-any-return]

    def _start(self, inherited: PyTree | None) -> RunState:
        self.batch.compile()
        if self.stored is None:
            return self.batch.found(self.slots, inherited)
        history = self.stored.history(self.batch.columns)
        self.history[: len(history), : history.shape[1]] = history
        rows = self.stored.states(like=self.batch.state_shapes)
        if len(history) < len(self.plan.runs):  # replicates have been added
            new = self.batch.to_host(self.batch.found(self.slots, inherited), self.slots)
            rows = jax.tree.map(lambda old, young: np.concatenate([old, young[len(old) :]]), rows, new)
        states: RunState = self.batch.to_devices(rows, self.slots.places)
        return states

    def _on_host(self) -> Any:
        """The states, without their populations."""
        return self.batch.to_host(self.states._replace(populations={}), self.slots)

    def _stopped(self, states: Any) -> NDArray[np.bool_]:
        stages = self.batch.group.first.stage_count
        return np.asarray((states.stages_passed >= stages) & self.schedule.stop_at_criterion)

    def _evolve(self, pace: Pace, report: Callable[[int], None]) -> None:
        last, every = self.schedule.generations, self.schedule.snapshot_every
        next_checkpoint, now = time.monotonic() + CHECKPOINT_SECONDS, self._on_host()
        self._interruptibly(self.batch.program, "advance")  # so that compiling is not timed as evolving
        while (active := (now.generation < last) & ~now.failed & ~self._stopped(now)).any():
            report(int((last - now.generation[active].astype(int)).sum()))
            level = int(now.generation[active].min())
            if every and level % every == 0:
                self._save_snapshot(level, now.generation == level)
            until = min(last, level + pace.stride, (level // every + 1) * every if every else last)
            began = time.monotonic()
            states, records = self._interruptibly(
                self.batch.advance, self.slots, self.states, np.full(len(active), until)
            )
            self.seconds += time.monotonic() - began
            pace.update(until - level, time.monotonic() - began)
            records = self.batch.to_host(records, self.slots)
            for start in np.unique(now.generation[active & (now.generation < until)]):
                rows = active & (now.generation == start)
                self.history[rows, start:until] = records[rows, : until - start]
            self.states = states  # only now, so that an interrupt never finds a state without its history
            now = self._on_host()
            if (began := time.monotonic()) > next_checkpoint:
                self._checkpoint()
                next_checkpoint = time.monotonic() + max(CHECKPOINT_SECONDS, 50 * (time.monotonic() - began))
        report(0)

    def _save_snapshot(self, generation: int, present: NDArray[np.bool_]) -> None:
        genes = {role: population.genes for role, population in self.states.populations.items()}
        of_present = jax.tree.map(lambda array: array[present], self.batch.to_host(genes, self.slots))
        write_snapshot(self.folder.shard_path(self.plan.name, generation), self.plan.runs[present], of_present)

    def _checkpoint(self) -> None:
        self._as_shard(None).write(self.folder.shard_path(self.plan.name))

    def _as_shard(self, champions: dict[str, Champion] | None) -> Shard:
        states = self.batch.to_host(self.states, self.slots)
        return self._checkpoints.shard(states, self.history, self._stopped(states), self.seconds, champions)

    @functools.cached_property
    def _checkpoints(self) -> Checkpoints:
        cells = self.cells.tolist()
        setups = dict(zip(cells, self.setups, strict=True))
        inputs = {cell: save_inputs(setup.task, self.folder) for cell, setup in setups.items()}
        return Checkpoints(
            runs=self.plan.runs,
            cells=cells,
            genomes={cell: self._genomes(cell) for cell in setups},
            inputs=[inputs[cell] for cell in cells],
            columns=self.batch.columns,
            device=f"{self.batch.mesh.size} × {self.batch.device.device_kind}",
            versions=self.manifest.latest_versions,
            first_versions=self.manifest.provenance["versions"],
            earlier=self.stored,
        )

    def _genomes(self, cell: int) -> dict[str, Genome]:
        tasks = tasks_by_role(self.batch.group.cells[cell].task)
        return {role: self.batch.group.anatomies[role].genome(task) for role, task in tasks.items()}
