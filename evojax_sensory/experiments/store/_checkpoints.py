"""Makes a shard from the engine's state, and keeps in it all that an earlier one knew."""

import dataclasses
import json
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int, Shaped

from ...engine import Champion, RunState, column
from ...evolution import Genome
from ...task import FOCAL
from . import _array_names as names
from ._arrays import Arrays
from ._fronts import front_arrays
from ._genes import StoredGenome, describe_genomes, gene_arrays
from ._provenance import Versions
from ._shards import Shard, VersionHistory, in_columns
from ._states import state_arrays


class _Judgement(NamedTuple):
    outcomes: list[str]  # the columns of the array of outcomes
    arrays: Arrays


class _DistinctGenomes(NamedTuple):
    genomes: list[dict[str, StoredGenome]]
    index_of_run: Int[np.ndarray, " runs"]


@dataclasses.dataclass(frozen=True)
class Checkpoints:
    """What stays the same while one process evolves a shard. Its methods take states that are on the host."""

    runs: Int[np.ndarray, " runs"]
    cells: list[int]  # of each run
    genomes: Mapping[int, Mapping[str, Genome]]  # by cell and role
    inputs: list[str]  # for each run, as `save_inputs` named them
    columns: list[str]
    device: str
    versions: Versions
    first_versions: Versions  # those that the experiment began with
    earlier: Shard | None  # which may have fewer runs

    def shard(
        self,
        states: RunState,
        history: Float[np.ndarray, "runs generations columns"],
        stopped: Bool[np.ndarray, " runs"],
        seconds: float,
        champions: Mapping[str, Champion] | None,
    ) -> Shard:
        """`champions` has those of the runs that `unjudged` names, or is None if the runs are only being saved."""
        generation = np.asarray(states.generation)
        distinct = self._distinct_genomes()
        version_history = self._version_history(generation)
        judgement = self._judgement(states, champions)
        arrays = {
            names.RUNS: self.runs,
            names.HISTORY: _lived_part(history, generation),
            names.STOPPED: stopped,
            names.GENOME: distinct.index_of_run,
            names.REACHED: version_history.reached,
            **state_arrays(states),
            **judgement.arrays,
        }
        return Shard(
            arrays,
            columns=self.columns,
            outcomes=judgement.outcomes,
            genomes=distinct.genomes,
            inputs=self._inputs(states),
            seconds=seconds,
            device=self.device,
            versions=version_history.versions,
        )

    def unjudged(self, states: RunState) -> Bool[np.ndarray, " runs"]:
        """The runs that need a champion. A finished run is never scored again."""
        failed = np.asarray(states.failed)
        return np.asarray(~self._still_judged(states) & ~failed)

    def _still_judged(self, states: RunState) -> Bool[np.ndarray, " runs"]:
        """The runs that have not evolved since the earlier shard judged them."""
        if self.earlier is None:
            return np.zeros(len(self.runs), bool)
        has_not_moved = self._padded(self.earlier.generation) == states.generation
        return np.asarray(self._padded(self.earlier.judged) & has_not_moved)

    def _inputs(self, states: RunState) -> list[str]:
        """A run that keeps its champion also keeps the inputs on which that was judged."""
        inputs = list(self.inputs)
        if self.earlier is not None:
            for row in np.flatnonzero(self._still_judged(states)):
                inputs[row] = self.earlier.inputs[row]
        return inputs

    def _judgement(self, states: RunState, champions: Mapping[str, Champion] | None) -> _Judgement:
        still_judged = self._still_judged(states)
        old = self._earlier_judgement()
        if champions is None:
            return _Judgement(old.outcomes, old.arrays | {names.JUDGED: still_judged})
        new = _judgement_of(champions, failed=np.asarray(states.failed))
        return _merged(old, new, keep_old=still_judged) if still_judged.any() else new

    def _earlier_judgement(self) -> _Judgement:
        if self.earlier is None:
            return _Judgement([], {})
        arrays = {
            name: self._padded(array) for name, array in self.earlier.arrays.items() if name.startswith(names.JUDGEMENT)
        }
        return _Judgement(self.earlier.outcomes, arrays)

    def _distinct_genomes(self) -> _DistinctGenomes:
        """Most cells have the same genomes, which are then described once."""
        text_of_cell = {cell: json.dumps(describe_genomes(genomes)) for cell, genomes in self.genomes.items()}
        texts = list(dict.fromkeys(text_of_cell.values()))
        index_of_run = np.array([texts.index(text_of_cell[cell]) for cell in self.cells])
        return _DistinctGenomes([json.loads(text) for text in texts], index_of_run)

    def _version_history(self, generation: Int[np.ndarray, " runs"]) -> VersionHistory:
        if self.earlier is None:
            return VersionHistory([self.versions], generation[:, None])
        versions, reached = self.earlier.version_history(self.first_versions)
        if versions[-1] == self.versions:  # then the last stretch goes on
            versions = versions[:-1]
            reached = reached[:, :-1]
        return VersionHistory([*versions, self.versions], np.column_stack([self._padded(reached), generation]))

    def _padded(self, array: Shaped[np.ndarray, " earlier_runs *shape"]) -> Shaped[np.ndarray, " runs *shape"]:
        """An array of the earlier shard, with rows of zeros for the replicates that have been added."""
        added = np.zeros((len(self.runs) - len(array), *array.shape[1:]), array.dtype)
        return np.concatenate([array, added])


def _lived_part(
    history: Float[np.ndarray, "runs generations columns"], generation: Int[np.ndarray, " runs"]
) -> Float[np.ndarray, "runs lived columns"]:
    """A view of the history as far as any run has come. What a run has yet to live is set to NaN, in place."""
    lived = history[:, : generation.max()]
    is_to_come = np.arange(lived.shape[1]) >= generation[:, None]
    lived[is_to_come] = np.nan
    return lived


def _judgement_of(champions: Mapping[str, Champion], failed: Bool[np.ndarray, " runs"]) -> _Judgement:
    partners = [role for role in champions if role != FOCAL]
    scores: dict[str, Any] = {}
    arrays: Arrays = {}
    for role in [FOCAL, *partners]:
        champion = champions[role]
        scores |= {column(role, name): values for name, values in champion.score.columns.items()}
        arrays |= gene_arrays(champion.genes, names.champion_genes(role))
    arrays[names.OUTCOME] = np.stack(list(scores.values()), axis=1)
    arrays[names.OUTCOME_NONFINITE] = np.sum([champion.nonfinite for champion in champions.values()], axis=0)
    arrays |= front_arrays(champions[FOCAL].front)
    arrays[names.JUDGED] = ~failed
    return _Judgement(list(scores), arrays)


def _merged(old: _Judgement, new: _Judgement, keep_old: Bool[np.ndarray, " runs"]) -> _Judgement:
    # Another version of the task may have recorded other outcomes.
    outcomes = list(dict.fromkeys([*new.outcomes, *old.outcomes]))
    old_arrays = _with_outcomes(old, outcomes)
    merged = {}
    for name, new_array in _with_outcomes(new, outcomes).items():
        array = new_array.copy()
        array[keep_old] = old_arrays[name][keep_old] if name in old_arrays else np.nan
        merged[name] = array
    return _Judgement(outcomes, merged)


def _with_outcomes(judgement: _Judgement, outcomes: list[str]) -> Arrays:
    values = in_columns(judgement.arrays[names.OUTCOME], judgement.outcomes, outcomes)
    return judgement.arrays | {names.OUTCOME: values}
