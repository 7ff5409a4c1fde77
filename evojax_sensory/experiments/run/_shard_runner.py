"""Takes the runs of one shard from wherever they are to their end, with checkpoints on the way."""

import functools
import time
from collections.abc import Callable

import jax
import numpy as np
from jaxtyping import Bool, Int, PyTree

from ...engine import LONGEST_STRIDE, Batch, Champion, RunState
from ..design import Experiment
from ..identity import genomes_of
from ..store import Checkpoints, Folder, Manifest, Shard, ShardPlan, save_inputs, write_snapshot
from ._threads import Interruptible

CHECKPOINT_SECONDS = 10.0
"""At most this much work is lost to a kill, unless saving is so slow that it would take over its share of the time."""

_SAVING_SHARE = 0.02
_CALL_SECONDS = 0.5
_MOST_STRIDE_GROWTH = 16  # from one call to the next


class Pace:
    """How many generations to ask for in one call, so that calls are few but the progress bar still moves."""

    def __init__(self) -> None:
        self.stride = 1

    def update(self, generations: int, seconds: float) -> None:
        """Take note that a call for so many generations took so long."""
        wanted = generations * _CALL_SECONDS / seconds
        longest = min(LONGEST_STRIDE, _MOST_STRIDE_GROWTH * self.stride)
        self.stride = int(np.clip(wanted, 1, longest))


class ShardRunner:
    """Evolves and judges the runs of one shard. Their states are on the devices, and their history on the host."""

    _states: RunState

    def __init__(
        self,
        experiment: Experiment,
        manifest: Manifest,
        folder: Folder,
        plan: ShardPlan,
        batch: Batch,
        stored: Shard | None,
    ) -> None:
        self._experiment = experiment
        self._schedule = experiment.schedule
        self._manifest = manifest
        self._folder = folder
        self._plan = plan
        self._batch = batch
        self._stored = stored

        self._cells: list[int] = experiment.numbering.cell_of(plan.runs).tolist()
        replicates = experiment.numbering.replicate_of(plan.runs).tolist()
        seeds = [experiment.setups[cell].schedule.seed for cell in self._cells]
        self._slots = batch.slots_for(self._cells, seeds, replicates)

        self._seconds = 0.0 if stored is None else stored.seconds
        self._history = np.full((len(plan.runs), self._schedule.generations, len(batch.columns)), np.nan, np.float32)
        self._interruptible = Interruptible()

    def run(self, inherited: PyTree | None, pace: Pace, report: Callable[[int], None]) -> Shard:
        """Give the finished shard, for the caller to write. `report` is told the generations to come, over all runs."""
        self._states = self._interruptible.call(self._first_states, inherited)
        try:
            self._evolve(pace, report)
            unjudged = self._checkpoints.unjudged(self._progress())
            champions = self._interruptible.call(self._batch.judge, self._slots, self._states, unjudged)
        except KeyboardInterrupt:
            self._checkpoint()
            raise
        finally:
            self._interruptible.close()
        return self._as_shard(self._to_host(champions))

    def _first_states(self, inherited: PyTree | None) -> RunState:
        """Found the runs, or take up the stored ones with their history."""
        self._batch.compile()
        if self._stored is None:
            return self._batch.found(self._slots, inherited)

        history = self._stored.history(self._batch.columns)
        stored_runs, stored_generations, _ = history.shape
        self._history[:stored_runs, :stored_generations] = history
        on_host = self._stored.states(like=self._batch.state_shapes)
        if stored_runs < len(self._plan.runs):  # replicates have been added
            founded = self._to_host(self._batch.found(self._slots, inherited))
            on_host = jax.tree.map(lambda old, new: np.concatenate([old, new[stored_runs:]]), on_host, founded)
        states: RunState = self._batch.to_devices(on_host, self._slots.places)
        return states

    def _evolve(self, pace: Pace, report: Callable[[int], None]) -> None:
        """Runs may stand at different generations. Those that lag furthest decide how far each call goes."""
        next_checkpoint = time.monotonic() + CHECKPOINT_SECONDS
        self._interruptible.call(self._batch.program, "advance")  # so that compiling is not timed as evolving
        while True:
            progress = self._progress()
            generation = np.asarray(progress.generation)
            active = self._active(progress)
            if not active.any():
                break
            left = self._schedule.generations - generation[active].astype(int)
            report(int(left.sum()))

            start = int(generation[active].min())
            if self._takes_snapshot_at(start):
                self._save_snapshot(start, present=generation == start)
            end = min(start + pace.stride, self._next_stop_after(start))
            seconds = self._advance(generation, active, end)
            pace.update(end - start, seconds)

            if time.monotonic() > next_checkpoint:
                saving_seconds = self._checkpoint()
                next_checkpoint = time.monotonic() + max(CHECKPOINT_SECONDS, saving_seconds / _SAVING_SHARE)
        report(0)

    def _advance(self, generation: Int[np.ndarray, " runs"], active: Bool[np.ndarray, " runs"], end: int) -> float:
        """Evolve the active runs as far as generation `end`, and give the seconds that it took."""
        began = time.monotonic()
        ends = np.full(len(active), end)
        states, records = self._interruptible.call(self._batch.advance, self._slots, self._states, ends)
        seconds = time.monotonic() - began
        self._seconds += seconds

        records = self._to_host(records)
        moved = active & (generation < end)
        for start in np.unique(generation[moved]):
            rows = moved & (generation == start)
            self._history[rows, start:end] = records[rows, : end - start]
        self._states = states  # only now, so that an interrupt never finds a state without its history
        return seconds

    def _takes_snapshot_at(self, generation: int) -> bool:
        every = self._schedule.snapshot_every
        return every > 0 and generation % every == 0

    def _next_stop_after(self, generation: int) -> int:
        """The generation of the next snapshot, or the last."""
        every = self._schedule.snapshot_every
        if every == 0:
            return self._schedule.generations
        next_snapshot = (generation // every + 1) * every
        return min(next_snapshot, self._schedule.generations)

    def _to_host(self, tree: PyTree) -> PyTree:
        return self._batch.to_host(tree, self._slots)

    def _progress(self) -> RunState:
        """The states on the host, without their populations."""
        progress: RunState = self._to_host(self._states._replace(populations={}))
        return progress

    def _active(self, states: RunState) -> Bool[np.ndarray, " runs"]:
        has_time_left = states.generation < self._schedule.generations
        return np.asarray(has_time_left & ~states.failed & ~self._stopped(states))

    def _stopped(self, states: RunState) -> Bool[np.ndarray, " runs"]:
        has_passed_all_stages = states.stages_passed >= self._batch.group.first.stage_count
        return np.asarray(has_passed_all_stages & self._schedule.stop_at_criterion)

    def _save_snapshot(self, generation: int, present: Bool[np.ndarray, " runs"]) -> None:
        genes = {role: population.genes for role, population in self._states.populations.items()}
        of_present = jax.tree.map(lambda array: array[present], self._to_host(genes))
        write_snapshot(self._folder.snapshot_path(self._plan.name, generation), self._plan.runs[present], of_present)

    def _checkpoint(self) -> float:
        """Save the runs as they stand, and give the seconds that it took."""
        began = time.monotonic()
        self._as_shard(champions=None).write(self._folder.shard_path(self._plan.name))
        return time.monotonic() - began

    def _as_shard(self, champions: dict[str, Champion] | None) -> Shard:
        states = self._to_host(self._states)
        return self._checkpoints.shard(states, self._history, self._stopped(states), self._seconds, champions)

    @functools.cached_property
    def _checkpoints(self) -> Checkpoints:
        group = self._batch.group
        distinct_cells = dict.fromkeys(self._cells)
        inputs = {cell: save_inputs(self._experiment.setups[cell].task, self._folder) for cell in distinct_cells}
        return Checkpoints(
            runs=self._plan.runs,
            cells=self._cells,
            genomes={cell: genomes_of(group.cells[cell].task, group.anatomies) for cell in distinct_cells},
            inputs=[inputs[cell] for cell in self._cells],
            columns=self._batch.columns,
            device=f"{self._batch.mesh.size} × {self._batch.device.device_kind}",
            versions=self._manifest.latest_versions,
            first_versions=self._manifest.first_versions,
            earlier=self._stored,
        )
