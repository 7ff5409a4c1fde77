"""Finding one run in the shards of a result folder."""

import functools
from pathlib import Path

import numpy as np

from ...errors import InputError, unknown_name
from ...task import FOCAL
from ._folder import Folder
from ._manifest import Manifest
from ._shards import Arrays, DamagedFile, Shard, packed_genes, read_arrays


class StoredRuns:
    """Only the shard that was last asked for stays in memory."""

    def __init__(self, files: Folder, manifest: Manifest) -> None:
        self.files, self.manifest = files, manifest
        self._shard_named = functools.lru_cache(maxsize=1)(self._read_shard)

    def inputs(self, run: int) -> Arrays:
        """What the run's task read from its files."""
        shard, row = self.locate(run)
        return self._read(self.files.inputs_path(shard.inputs[row])) if shard.inputs[row] else {}

    def population(self, run: int, generation: int | None, role: str) -> Arrays:
        shard, row = self.locate(run, role)
        if generation is None or generation == shard.generation[row]:
            genes = packed_genes(shard.arrays, f"state.populations.{role}.genes").of(row)
        else:
            path = self.files.shard_path(self._shard_of_run[run], generation)
            snapshot = self._read(path) if path.exists() else {"runs": np.zeros(0)}
            if run not in snapshot["runs"]:
                every = self.manifest.schedule["snapshot_every"]
                kept = f"every {every} generations, up to" if every else "(without snapshot_every) only at generation"
                raise InputError(
                    f"Run {run} has no generation {generation}. It was kept {kept} {shard.generation[row]}."
                )
            genes = packed_genes(snapshot, f"genes.{role}").of(snapshot["runs"].tolist().index(run))
        fixed = {name: np.broadcast_to(x, (len(genes.reals), *x.shape)) for name, x in shard.fixed(row, role).items()}
        return shard.genome(row, role).unpack(genes) | fixed

    def locate(self, run: int, role: str = FOCAL) -> tuple[Shard, int]:
        if not 0 <= run < self.manifest.run_count:
            raise InputError(
                f"There is no run {run} in {self.files.path}. They go from 0 to {self.manifest.run_count - 1}."
            )
        shard = self._shard_named(self._shard_of_run[run]) if run in self._shard_of_run else None
        if shard is None or run not in shard.runs:
            raise InputError(f"Run {run} is not in {self.files.shards_path}. Run the experiment again to finish it.")
        if role not in shard.genomes[0]:
            raise unknown_name("population", role, shard.genomes[0])
        return shard, int(np.searchsorted(shard.runs, run))

    @functools.cached_property
    def _shard_of_run(self) -> dict[int, str]:
        return {int(run): plan.name for plan in self.files.shards(self.manifest) for run in plan.runs}

    def _read_shard(self, name: str) -> Shard | None:
        try:
            return Shard.read(self.files.shard_path(name), skipping=("history",))
        except DamagedFile as error:
            raise InputError(f"{error} is damaged. Run the experiment again to restore it.") from None

    def _read(self, path: Path) -> Arrays:
        try:
            return read_arrays(path)
        except (DamagedFile, FileNotFoundError):
            raise InputError(f"{path} is missing or damaged. Copy it again from the original results.") from None
