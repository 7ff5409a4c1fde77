"""The animals of a result folder: stored genes, joined with the task that gives them their form."""

from collections.abc import Sequence

import equinox as eqx
import jax.random as jr
import numpy as np
from jaxtyping import PyTree

from ...engine import tasks_by_role
from ...errors import InputError
from ...evolution import Anatomy
from ...task import FOCAL
from ..store import Arrays, StoredRuns
from ._individuals import Individuals
from ._stored_tasks import StoredTasks
from ._tables import Tables

RunNumber = int | np.integer
"""The number of a run, as typed or as taken from a table."""


class StoredAnimals:
    """Each run's champion and populations, as raw genes or as individuals that can be called."""

    def __init__(self, runs: StoredRuns, tasks: StoredTasks, tables: Tables) -> None:
        self.folder = runs.files.path
        self.manifest = runs.manifest
        self.tasks = tasks
        self._runs = runs
        self._tables = tables

    def champion_genes(self, run: int, role: str = FOCAL) -> Arrays:
        shard, row = self._runs.locate(run, role)
        if not shard.finished(self.manifest.generations)[row]:
            raise InputError(f"Run {run} in {self.folder} has no champion: it is {self._tables.states()[run]}.")
        return _detached(shard.champion(row, role) | shard.fixed(row, role))

    def population_genes(self, run: int, generation: int | None = None, role: str = FOCAL) -> Arrays:
        return _detached(self._runs.population(run, generation, role))

    def champion(self, run: int, role: str = FOCAL) -> PyTree:
        return self.champions([run], role)[0]

    def champions(self, runs: Sequence[int], role: str = FOCAL) -> Individuals:
        if not runs:
            raise InputError(f"{self.folder} has no finished run yet.")
        champions = [self.champion_genes(run, role) for run in runs]
        if len({_shapes(genes) for genes in champions}) > 1:
            raise InputError("These champions differ in shape. Ask for the runs of one cell of the sweep.")

        model_of_run: dict[int, PyTree] = {}
        for runs_of_cell in self.manifest.runs_by_cell(runs).values():
            model = self._model(runs_of_cell[0], role)
            model_of_run |= dict.fromkeys(runs_of_cell, model)
        return Individuals([model_of_run[run] for run in runs], stack_genes(champions))

    def population(self, run: int, generation: int | None = None, role: str = FOCAL) -> Individuals:
        genes = self.population_genes(run, generation, role)
        return Individuals([self._model(run, role)] * population_size(genes), genes)

    def _model(self, run: int, role: str) -> PyTree:
        """An individual of this run's task, with only shapes where its arrays belong."""
        task = tasks_by_role(self.tasks.of(run))[role]
        if self.tasks.changes:
            self._require_stored_arrays(run, role, Anatomy.of(task))
        return eqx.filter_eval_shape(lambda: task.individual(jr.key(0)))

    def _require_stored_arrays(self, run: int, role: str, anatomy: Anatomy) -> None:
        stored = self._runs.population(run, None, role)
        for name, array in anatomy.arrays.items():
            if name not in stored or stored[name].shape[1:] != array.shape:
                raise InputError(f"Today's individuals have {name} of shape {array.shape}, and the stored ones do not.")


def stack_genes(individuals: Sequence[Arrays]) -> Arrays:
    """The genes of several individuals, as those of a population."""
    return {name: np.stack([genes[name] for genes in individuals]) for name in individuals[0]}


def population_size(genes: Arrays) -> int:
    any_array = next(iter(genes.values()))
    return len(any_array)


def _shapes(genes: Arrays) -> tuple[tuple[str, tuple[int, ...]], ...]:
    return tuple((name, array.shape) for name, array in genes.items())


def _detached(genes: Arrays) -> Arrays:
    """The caller's own copies. A fixed array that a whole population shares stays one read-only view."""
    return {name: array if _is_broadcast(array) else array.copy() for name, array in genes.items()}


def _is_broadcast(array: np.ndarray) -> bool:
    return array.ndim > 0 and len(array) > 1 and array.strides[0] == 0
