"""Founding runs from the last populations of an earlier experiment."""

import hashlib
from collections.abc import Mapping, Sequence

import jax
import numpy as np
from jaxtyping import Int

from ...engine import Group
from ...errors import InputError
from ...evolution import Anatomy
from ..design import Experiment
from ..results import load
from ..store import Arrays, as_toml_value


class Founders:
    """Each run descends from the earlier run with its replicate and, if that was swept, its swept values.

    Making one checks that every run has such an ancestor, and that its individuals fit. Populations are given by role.
    """

    def __init__(self, experiment: Experiment, groups: Sequence[Group]) -> None:
        assert experiment.schedule.founders is not None
        self._experiment = experiment
        self._earlier = load(experiment.schedule.founders)
        self._anatomies: dict[int, Mapping[str, Anatomy]] = {}  # by cell
        for group in groups:
            self._anatomies |= dict.fromkeys(group.cells, group.anatomies)

        self._require_enough_replicates()
        self._earlier_cells = self._matching_cells()
        self._require_finished_ancestors()
        for group in groups:
            first_cell = next(iter(group.cells))
            self.of_run(experiment.numbering.run_of(0, first_cell))  # which refuses arrays of other shapes

    def of_run(self, run: int) -> dict[str, Arrays]:
        return self._population(self._ancestor_of(run), self._experiment.numbering.cell_of(run))

    def of_runs(self, runs: Int[np.ndarray, " runs"]) -> dict[str, Arrays]:
        """The founders of several runs, stacked."""
        populations = [self.of_run(run) for run in runs.tolist()]
        stacked: dict[str, Arrays] = jax.tree.map(lambda *rows: np.stack(rows), *populations)
        return stacked

    def digest(self) -> str:
        """It is the same if the earlier folder is moved or gains replicates, as its first replicate stands for all."""
        manifest = self._earlier.manifest
        digest = hashlib.sha256(str(manifest.generations).encode())
        last_heir = {earlier_cell: cell for cell, earlier_cell in enumerate(self._earlier_cells)}
        for earlier_cell, cell in last_heir.items():
            ancestor = manifest.numbering.run_of(0, earlier_cell)
            for array in jax.tree.leaves(self._population(ancestor, cell)):
                digest.update(array.tobytes())
        return digest.hexdigest()

    def _require_enough_replicates(self) -> None:
        replicates = self._earlier.manifest.numbering.replicates
        if self._experiment.schedule.replicates > replicates:
            raise InputError(
                f"{self._earlier.folder} has only {replicates} replicates to found runs from. Ask for at most that."
            )

    def _matching_cells(self) -> list[int]:
        """For each cell, the earlier experiment's cell with the same values of what that one swept."""
        manifest = self._earlier.manifest
        cell_with = {repr(values): cell for cell, values in enumerate(manifest.cells)}
        matching = []
        for setup in self._experiment.setups:
            values = {name: as_toml_value(setup.value_of(name)) for name in manifest.swept}
            if repr(values) not in cell_with:
                raise InputError(
                    f"{self._earlier.folder} has no runs with {values} to found from. Set or sweep the values it has."
                )
            matching.append(cell_with[repr(values)])
        return matching

    def _require_finished_ancestors(self) -> None:
        earlier_runs = self._earlier.manifest.numbering.table()
        ancestors = earlier_runs[: self._experiment.schedule.replicates, self._earlier_cells]
        unfinished = np.setdiff1d(ancestors, self._earlier.finished)
        if unfinished.size > 0:
            raise InputError(
                f"Run {unfinished[0]} in {self._earlier.folder} has failed or is not finished, so it founds nothing."
            )

    def _ancestor_of(self, run: int) -> int:
        numbering = self._experiment.numbering
        earlier_cell = self._earlier_cells[numbering.cell_of(run)]
        return self._earlier.manifest.numbering.run_of(numbering.replicate_of(run), earlier_cell)

    def _population(self, ancestor: int, cell: int) -> dict[str, Arrays]:
        """A larger population repeats the earlier one's individuals in turn, and a smaller takes the first."""
        size = self._experiment.setups[cell].schedule.population
        founders: dict[str, Arrays] = {}
        for role, anatomy in self._anatomies[cell].items():
            stored = self._earlier.population_genes(ancestor, role=role)
            founders[role] = {}
            for name, wanted in anatomy.arrays.items():
                self._require_shape(stored, name, wanted.shape)
                individuals = np.arange(size) % len(stored[name])
                founders[role][name] = stored[name][individuals].astype(wanted.dtype)
        return founders

    def _require_shape(self, stored: Arrays, name: str, shape: tuple[int, ...]) -> None:
        if name in stored and stored[name].shape[1:] == shape:
            return
        had = f"the shape {stored[name].shape[1:]}" if name in stored else "no such array"
        raise InputError(
            f"Individuals here have {name} of shape {shape}, but those in {self._earlier.folder} have {had}. "
            "Use the sizes that they evolved with."
        )
