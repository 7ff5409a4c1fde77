"""Finding runs in the shards of a result folder."""

import functools
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import jax
import numpy as np
import pandas as pd

from ...engine import RunState
from ...errors import InputError, unknown_name
from ...evolution import Genes, Genome
from ...task import FOCAL
from . import _array_names as names
from ._arrays import Arrays, DamagedFile
from ._folder import Folder
from ._genes import describe_genomes
from ._inputs import NO_INPUTS, read_inputs
from ._manifest import Manifest
from ._numbering import Integer
from ._shards import Shard, intact_shards
from ._snapshots import read_snapshot


class StoredRun(NamedTuple):
    """One row of a shard."""

    shard: Shard
    row: int

    @property
    def number(self) -> int:
        return int(self.shard.runs[self.row])

    @property
    def generation(self) -> int:
        return int(self.shard.generation[self.row])

    @property
    def is_judged(self) -> bool:
        return bool(self.shard.judged[self.row])

    @property
    def has_lived(self) -> bool:
        """Whether any of its individuals has been scored."""
        return self.generation > 0 or self.is_judged

    @property
    def has_inputs(self) -> bool:
        return self.shard.inputs[self.row] != NO_INPUTS

    def has_genomes(self, genomes: Mapping[str, Genome]) -> bool:
        return describe_genomes(genomes) == self.shard.described_genomes(self.row)

    def state(self) -> RunState:
        """Where the run stands, without the algorithm's memory."""
        state: RunState = jax.tree.map(lambda array: array[self.row], self.shard.states())
        return state

    def packed_champions(self) -> dict[str, Genes]:
        return {role: self.shard.packed_champions(role).of(self.row) for role in self.shard.roles}

    def first_record(self) -> dict[str, float]:
        """What was recorded of the founders, if they have lived yet. The shard must have been read with its history."""
        if self.generation == 0:
            return {}
        values = self.shard.arrays[names.HISTORY][self.row, 0]
        return dict(zip(self.shard.columns, values.tolist(), strict=True))

    def inputs(self, folder: Folder) -> Arrays:
        """What the run's task read from its files."""
        return read_inputs(self.shard.inputs[self.row], folder)


class StoredRuns:
    """The runs of a result folder, by number. Only the shard that was last asked for stays in memory."""

    def __init__(self, files: Folder, manifest: Manifest) -> None:
        self.files = files
        self.manifest = manifest
        self._shard_named = functools.lru_cache(maxsize=1)(self._read_shard)

    def locate(self, run: Integer, role: str = FOCAL, with_history: bool = False) -> StoredRun:
        """Find a run, or say why there is none of that number with a population in that role."""
        run_count = self.manifest.run_count
        if not 0 <= run < run_count:
            raise InputError(f"There is no run {run} in {self.files.path}. They go from 0 to {run_count - 1}.")
        name = self._shard_of_run.get(int(run))
        shard = None if name is None else self._shard_named(name, with_history)
        if shard is None or run not in shard.runs:
            raise InputError(f"Run {run} is not in {self.files.shards_path}. Run the experiment again to finish it.")
        if role not in shard.roles:
            raise unknown_name("population", role, shard.roles)
        return StoredRun(shard, int(np.searchsorted(shard.runs, run)))

    def inputs(self, run: Integer) -> Arrays:
        """What the run's task read from its files."""
        return self.locate(run).inputs(self.files)

    def population(self, run: Integer, generation: Integer | None, role: str) -> Arrays:
        """The arrays of a run's individuals, stacked. A `generation` of None is the last."""
        stored = self.locate(run, role)
        shard, row = stored
        if generation is None or generation == stored.generation:
            genes = shard.states().populations[role].genes.of(row)
        else:
            genes = self._snapshot(stored, generation, role)
        size = len(genes.reals)
        fixed = {name: np.broadcast_to(array, (size, *array.shape)) for name, array in shard.fixed(row, role).items()}
        return shard.genome(row, role).unpack(genes) | fixed

    def first_of_each_cell(self) -> Iterator[tuple[int, StoredRun]]:
        """For each cell in which any run has lived, the cell and the first such run, with its history."""
        numbering = self.manifest.numbering
        seen: set[int] = set()
        for plan in self.files.shards(self.manifest):
            if seen.issuperset(numbering.cell_of(plan.runs).tolist()):
                continue
            shard = Shard.read_if_intact(self.files.shard_path(plan.name))
            if shard is None:
                continue
            for row in range(min(len(shard.runs), len(plan.runs))):
                run = StoredRun(shard, row)
                cell = numbering.cell_of(run.number)
                if run.has_lived and cell not in seen:
                    seen.add(cell)
                    yield cell, run

    def versions(self) -> pd.DataFrame:
        """A row for each stretch of a run's generations that one set of versions made."""
        stretches: list[pd.DataFrame] = []
        for shard in intact_shards(self.files, self.manifest, skipping=names.LARGE):
            history = shard.version_history(self.manifest.first_versions)
            began = np.zeros(len(shard.runs), int)
            for versions, ended in zip(history.versions, history.reached.T, strict=True):
                stretch = {"run": shard.runs, "first_generation": began, "last_generation": ended - 1}
                stretches.append(pd.DataFrame(stretch | versions)[ended > began])
                began = ended
        if not stretches:
            return pd.DataFrame(columns=["run", "first_generation", "last_generation"])
        return pd.concat(stretches).sort_values(["run", "first_generation"], ignore_index=True)

    def _snapshot(self, run: StoredRun, generation: Integer, role: str) -> Genes:
        path = self.files.snapshot_path(self._shard_of_run[run.number], generation)
        genes = read_snapshot(path, run.number, role)
        if genes is None:
            every = self.manifest.schedule["snapshot_every"]
            kept = f"every {every} generations, up to" if every else "(without snapshot_every) only at generation"
            raise InputError(f"Run {run.number} has no generation {generation}. It was kept {kept} {run.generation}.")
        return genes

    @functools.cached_property
    def _shard_of_run(self) -> dict[int, str]:
        shard_of_run: dict[int, str] = {}
        for plan in self.files.shards(self.manifest):
            shard_of_run |= dict.fromkeys(plan.runs.tolist(), plan.name)
        return shard_of_run

    def _read_shard(self, name: str, with_history: bool) -> Shard | None:
        skipping = () if with_history else (names.HISTORY,)
        try:
            shard = Shard.read(self.files.shard_path(name), skipping)
        except DamagedFile as error:
            raise InputError(f"{error} is damaged. Run the experiment again to restore it.") from None
        if shard is not None:
            for array in shard.arrays.values():
                array.setflags(write=False)  # callers are given views of the cached arrays
        return shard
