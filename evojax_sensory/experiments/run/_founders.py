"""Founding runs from the last populations of an earlier experiment."""

import hashlib
from collections.abc import Sequence
from typing import Any

import jax
import numpy as np
from jaxtyping import PyTree
from numpy.typing import NDArray

from ...engine import Group
from ...errors import InputError
from ..design import Experiment
from ..results import load
from ..store import as_toml_value


class Founders:
    """Each run descends from the earlier run with its replicate and, if that was swept, its swept values."""

    def __init__(self, experiment: Experiment, groups: Sequence[Group]) -> None:
        assert experiment.schedule.founders is not None
        self.experiment, self.source = experiment, load(experiment.schedule.founders)
        self.anatomies = {cell: group.anatomies for group in groups for cell in group.cells}
        manifest, where = self.source.manifest, self.source.folder
        if experiment.schedule.replicates > (replicates := manifest.schedule["replicates"]):
            raise InputError(f"{where} has only {replicates} replicates to found runs from. Ask for at most that.")
        known = {repr(cell): index for index, cell in enumerate(manifest.cells)}
        self.source_cells = []
        for setup in experiment.setups:
            cell = {name: as_toml_value(setup.value_of(name)) for name in manifest.swept}
            if repr(cell) not in known:
                raise InputError(f"{where} has no runs with {cell} to found from. Set or sweep the values it has.")
            self.source_cells.append(known[repr(cell)])
        runs = np.arange(experiment.schedule.replicates * len(experiment.cells))
        if unfinished := np.setdiff1d(self._ancestors(runs), self.source.finished).tolist():
            raise InputError(f"Run {unfinished[0]} in {where} has failed or is not finished, so it founds nothing.")
        for group in groups:
            self.of_run(next(iter(group.cells)))

    def _ancestors(self, runs: NDArray[np.int64]) -> NDArray[np.int64]:
        replicates, cells = np.divmod(runs, len(self.experiment.cells))
        return np.asarray(replicates * len(self.source.manifest.cells) + np.take(self.source_cells, cells))

    def of(self, runs: NDArray[np.int64]) -> PyTree:
        return jax.tree.map(lambda *rows: np.stack(rows), *(self.of_run(run) for run in runs.tolist()))

    def of_run(self, run: int) -> PyTree:
        return self._population(int(self._ancestors(np.array(run))), run % len(self.experiment.cells))

    def digest(self) -> str:
        """The same if the earlier folder is moved or gains replicates, since its first replicate stands for all."""
        digest = hashlib.sha256(str(self.source.manifest.generations).encode())
        for ancestor, cell in {ancestor: cell for cell, ancestor in enumerate(self.source_cells)}.items():
            for array in jax.tree.leaves(self._population(ancestor, cell)):
                digest.update(array.tobytes())
        return digest.hexdigest()

    def _population(self, ancestor: int, cell: int) -> dict[str, dict[str, NDArray[Any]]]:
        """A larger population repeats the earlier one's individuals in turn, and a smaller takes the first."""
        size, founders = self.experiment.setups[cell].schedule.population, {}
        for role, anatomy in self.anatomies[cell].items():
            stored = self.source.population_genes(ancestor, role=role)
            for name, wanted in anatomy.arrays.items():
                if name not in stored or stored[name].shape[1:] != wanted.shape:
                    had = f"the shape {stored[name].shape[1:]}" if name in stored else "no such array"
                    raise InputError(
                        f"Individuals here have {name} of shape {wanted.shape}, but those in {self.source.folder} "
                        f"have {had}. Use the sizes that they evolved with."
                    )
            founders[role] = {
                name: stored[name][np.arange(size) % len(stored[name])].astype(wanted.dtype)
                for name, wanted in anatomy.arrays.items()
            }
        return founders
