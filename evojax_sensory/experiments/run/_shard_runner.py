"""Takes the runs of one shard from wherever they are to their end, with checkpoints on the way."""

import hashlib
import json
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import jax
import numpy as np
from jaxtyping import PyTree
from numpy.typing import NDArray

from ...engine import LONGEST_STRIDE, Batch, RunState, cast, column
from ...task import FOCAL, Task, derived_names
from ..design import Experiment
from ..store import (
    Arrays,
    DamagedFile,
    Folder,
    Shard,
    ShardPlan,
    by_path,
    from_paths,
    front_arrays,
    read_arrays,
    write_arrays,
)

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
        self, experiment: Experiment, folder: Folder, plan: ShardPlan, batch: Batch, stored: Shard | None
    ) -> None:
        self.schedule, self.folder, self.plan, self.batch = experiment.schedule, folder, plan, batch
        self.replicates, self.cells = np.divmod(plan.runs, len(experiment.cells))
        self.setups = [experiment.setups[cell] for cell in self.cells]
        seeds = [setup.schedule.seed for setup in self.setups]
        self.slots = batch.seat(self.cells.tolist(), seeds, self.replicates.tolist())
        self.stored, self.seconds = stored, stored.seconds if stored else 0.0
        self.history = np.full((len(plan.runs), self.schedule.generations, len(batch.columns)), np.nan, np.float32)
        self._worker = ThreadPoolExecutor(1)

    def run(self, inherited: PyTree | None, pace: Pace, report: Callable[[int], None]) -> Shard:
        """The finished shard, for the caller to write. `report` is told the generations to come, over all the runs."""
        self.states = self._interruptibly(self._start, inherited)
        try:
            self._evolve(pace, report)
            wanted = ~self._on_host().failed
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
        history = self.stored.arrays["history"]
        self.history[: len(history), : history.shape[1]] = history
        rows = from_paths(self.stored.arrays, self.batch.state_shapes, "state")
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
        arrays = by_path(self.batch.to_host(genes, self.slots), "genes") | {"runs": self.plan.runs}
        arrays = {name: array[present] for name, array in arrays.items()}
        path = self.folder.shard_path(self.plan.name, generation)
        try:
            earlier = read_arrays(path)  # of the replicates that were here before an extension
            kept = ~np.isin(earlier["runs"], arrays["runs"])
            arrays = {name: np.concatenate([earlier[name][kept], array]) for name, array in arrays.items()}
        except (FileNotFoundError, DamagedFile):
            pass
        write_arrays(path, arrays)

    def _checkpoint(self) -> None:
        self._as_shard({}).write(self.folder.shard_path(self.plan.name))

    def _as_shard(self, champions: dict[str, Any]) -> Shard:
        states = self.batch.to_host(self.states, self.slots)
        history = self.history[:, : states.generation.max()]
        history[np.arange(history.shape[1]) >= states.generation[:, None]] = np.nan
        arrays: Arrays = {"runs": self.plan.runs, "history": history, "stopped": self._stopped(states)}
        arrays |= by_path(states, "state")
        outcomes, results = _judged(champions, states) if champions else self._still_judged(states)
        descriptions = {cell: self._genomes(cell) for cell in dict.fromkeys(self.cells.tolist())}
        distinct = list(dict.fromkeys(descriptions.values()))
        arrays["genome"] = np.array([distinct.index(descriptions[cell]) for cell in self.cells])
        device = self.batch.mesh.devices.flat[0].device_kind
        return Shard(
            arrays | results,
            self.batch.columns,
            outcomes,
            list(map(json.loads, distinct)),
            self._save_inputs(),
            self.seconds,
            f"{self.batch.mesh.size} × {device}",
        )

    def _still_judged(self, states: RunState) -> tuple[list[str], Arrays]:
        """Runs that were finished, and have not moved since, keep their champions in a checkpoint."""
        size = len(self.plan.runs)
        if self.stored is None:
            return [], {"judged": np.zeros(size, bool)}
        kept = {
            name: np.concatenate([array, np.zeros((size - len(array), *array.shape[1:]), array.dtype)])
            for name, array in self.stored.arrays.items()
            if name.startswith(("champion.", "outcome", "front", "judged", "state.generation"))
        }
        kept["judged"] &= kept.pop("state.generation") == states.generation
        return self.stored.outcomes, kept

    def _genomes(self, cell: int) -> str:
        tasks, anatomies = cast(self.batch.group.cells[cell].task), self.batch.group.anatomies
        return json.dumps({role: anatomies[role].genome(task).to_json() for role, task in tasks.items()})

    def _save_inputs(self) -> list[str]:
        tasks = {id(setup.task): setup.task for setup in self.setups}
        digests = {key: _save_inputs(task, self.folder) for key, task in tasks.items()}
        return [digests[id(setup.task)] for setup in self.setups]


def _judged(champions: dict[str, Any], states: Any) -> tuple[list[str], Arrays]:
    roles = sorted(champions, key=lambda role: column(role, "") != "")  # the focal population first
    scores = {
        column(role, name): values
        for role in roles
        for name, values in {"fitness": champions[role].score.fitness, **champions[role].score.measures}.items()
    }
    return list(scores), {
        "judged": ~states.failed,
        "outcome": np.stack(list(scores.values()), axis=1),
        "outcome_nonfinite": np.sum([champion.nonfinite for champion in champions.values()], axis=0),
        **by_path({role: champion.genes for role, champion in champions.items()}, "champion"),
        **front_arrays(champions[FOCAL].front),
    }


def _save_inputs(task: Task, folder: Folder) -> str:
    """Keep what a task read from its files, once for all the cells that read the same."""
    arrays = {name: np.asarray(getattr(task, name)) for name in derived_names(type(task))}
    if not arrays:
        return ""
    digest = hashlib.sha256()
    for name, array in arrays.items():
        digest.update(f"{name}{array.shape}{array.dtype}".encode() + array.tobytes())
    if not (path := folder.inputs_path(digest.hexdigest()[:32])).exists():
        write_arrays(path, arrays)
    return path.stem
