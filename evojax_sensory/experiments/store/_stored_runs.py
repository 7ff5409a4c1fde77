"""Finding runs in the shards of a result folder."""

import functools
from collections.abc import Iterator
from typing import NamedTuple

import jax
import numpy as np
import pandas as pd

from ...engine import RunState
from ...errors import InputError, unknown_name
from ...task import FOCAL
from ._arrays import Arrays, DamagedFile
from ._folder import Folder
from ._inputs import read_inputs
from ._manifest import Manifest
from ._shards import HISTORY_ARRAY, Shard
from ._snapshots import read_snapshot


class StoredRun(NamedTuple):
    shard: Shard
    row: int

    @property
    def number(self) -> int:
        return int(self.shard.runs[self.row])

    @property
    def is_judged(self) -> bool:
        return bool(self.shard.judged[self.row])

    def state(self) -> RunState:
        """Without the algorithm's memory."""
        state: RunState = jax.tree.map(lambda array: array[self.row], self.shard.states())
        return state

    def first_record(self) -> dict[str, float]:
        """What was recorded of the founders, if they have lived yet. The shard must have been read with its history."""
        if self.shard.generation[self.row] == 0:
            return {}
        return dict(zip(self.shard.columns, self.shard.arrays[HISTORY_ARRAY][self.row, 0].tolist(), strict=True))


class StoredRuns:
    """Only the shard that was last asked for stays in memory."""

    def __init__(self, files: Folder, manifest: Manifest) -> None:
        self.files = files
        self.manifest = manifest
        self._shard_named = functools.lru_cache(maxsize=1)(self._read_shard)

    def inputs(self, run: int) -> Arrays:
        """What the run's task read from its files."""
        shard, row = self.locate(run)
        return read_inputs(shard.inputs[row], self.files)

    def population(self, run: int, generation: int | None, role: str) -> Arrays:
        shard, row = self.locate(run, role)
        if generation is None or generation == shard.generation[row]:
            genes = shard.states().populations[role].genes.of(row)
        elif snapshot := read_snapshot(self.files.shard_path(self._shard_of_run[run], generation), run, role):
            genes = snapshot
        else:
            every = self.manifest.schedule["snapshot_every"]
            kept = f"every {every} generations, up to" if every else "(without snapshot_every) only at generation"
            raise InputError(f"Run {run} has no generation {generation}. It was kept {kept} {shard.generation[row]}.")
        size = len(genes.reals)
        fixed = {name: np.broadcast_to(array, (size, *array.shape)) for name, array in shard.fixed(row, role).items()}
        return shard.genome(row, role).unpack(genes) | fixed

    def locate(self, run: int, role: str = FOCAL, with_history: bool = False) -> StoredRun:
        if not 0 <= run < self.manifest.run_count:
            raise InputError(
                f"There is no run {run} in {self.files.path}. They go from 0 to {self.manifest.run_count - 1}."
            )
        shard = self._shard_named(self._shard_of_run[run], with_history) if run in self._shard_of_run else None
        if shard is None or run not in shard.runs:
            raise InputError(f"Run {run} is not in {self.files.shards_path}. Run the experiment again to finish it.")
        if role not in shard.roles:
            raise unknown_name("population", role, shard.roles)
        return StoredRun(shard, int(np.searchsorted(shard.runs, run)))

    def first_of_each_cell(self) -> Iterator[tuple[int, StoredRun]]:
        """For each cell in which any run has lived, the first such run, with its history."""
        seen: set[int] = set()
        for plan in self.files.shards(self.manifest):
            cells = (plan.runs % len(self.manifest.cells)).tolist()
            if seen.issuperset(cells):
                continue
            try:
                shard = Shard.read(self.files.shard_path(plan.name))
            except DamagedFile:  # its runs count as missing
                continue
            if shard is None:
                continue
            for row, cell in enumerate(cells[: len(shard.runs)]):
                has_lived = shard.generation[row] > 0 or shard.judged[row]
                if has_lived and cell not in seen:
                    seen.add(cell)
                    yield cell, StoredRun(shard, row)

    def versions(self) -> pd.DataFrame:
        """A row for each stretch of a run's generations that one set of versions made."""
        stretches: list[pd.DataFrame] = []
        for plan in self.files.shards(self.manifest):
            try:
                shard = Shard.read_progress(self.files.shard_path(plan.name))
            except DamagedFile:
                continue
            if shard is None:
                continue
            used, reached = shard.reached(self.manifest.provenance["versions"])
            began = np.zeros(len(shard.runs), int)
            for versions, ended in zip(used, reached.T, strict=True):
                stretch = {"run": shard.runs, "first_generation": began, "last_generation": ended - 1}
                stretches.append(pd.DataFrame(stretch | versions)[ended > began])
                began = ended
        if not stretches:
            return pd.DataFrame(columns=["run", "first_generation", "last_generation"])
        return pd.concat(stretches).sort_values(["run", "first_generation"], ignore_index=True)

    @functools.cached_property
    def _shard_of_run(self) -> dict[int, str]:
        return {int(run): plan.name for plan in self.files.shards(self.manifest) for run in plan.runs}

    def _read_shard(self, name: str, with_history: bool) -> Shard | None:
        try:
            return Shard.read(self.files.shard_path(name), skipping=() if with_history else (HISTORY_ARRAY,))
        except DamagedFile as error:
            raise InputError(f"{error} is damaged. Run the experiment again to restore it.") from None
