"""Makes a shard from the engine's state, and keeps in it all that an earlier one knew."""

import dataclasses
import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...engine import Champion, RunState, column
from ...evolution import Genome
from ...task import FOCAL
from ._arrays import Arrays
from ._fronts import front_arrays
from ._genes import describe_genome, gene_arrays
from ._shards import HISTORY_ARRAY, JUDGEMENT, Shard, Versions, in_columns
from ._states import state_arrays


@dataclasses.dataclass(frozen=True)
class Checkpoints:
    """What stays the same while one process evolves a shard."""

    runs: NDArray[np.int64]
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
        history: NDArray[np.float32],
        stopped: NDArray[np.bool_],
        seconds: float,
        champions: Mapping[str, Champion] | None,
    ) -> Shard:
        """`champions` has those of the runs that `unjudged` names, or is None if the runs are only being saved."""
        generation = np.asarray(states.generation)
        history = history[:, : generation.max()]
        history[np.arange(history.shape[1]) >= generation[:, None]] = np.nan
        genomes, genome_of_run = self._distinct_genomes()
        versions, reached = self._reached(generation)
        outcomes, judgement = self._judgement(states, champions)
        arrays: Arrays = {
            "runs": self.runs,
            HISTORY_ARRAY: history,
            "stopped": stopped,
            "genome": genome_of_run,
            "reached": reached,
            **state_arrays(states),
            **judgement,
        }
        return Shard(arrays, self.columns, outcomes, genomes, self._inputs(states), seconds, self.device, versions)

    def unjudged(self, states: RunState) -> NDArray[np.bool_]:
        """The runs that need a champion. A finished run is never scored again."""
        return np.asarray(~self._still_judged(states) & ~np.asarray(states.failed))

    def _still_judged(self, states: RunState) -> NDArray[np.bool_]:
        if self.earlier is None:
            return np.zeros(len(self.runs), bool)
        has_not_moved = self._padded(self.earlier.generation) == states.generation
        return np.asarray(self._padded(self.earlier.judged) & has_not_moved)

    def _inputs(self, states: RunState) -> list[str]:
        earlier = self.earlier.inputs if self.earlier else []
        kept = self._still_judged(states)
        return [earlier[row] if kept[row] else name for row, name in enumerate(self.inputs)]

    def _judgement(self, states: RunState, champions: Mapping[str, Champion] | None) -> tuple[list[str], Arrays]:
        kept = self._still_judged(states)
        old_names = self.earlier.outcomes if self.earlier else []
        old_arrays = self.earlier.arrays if self.earlier else {}
        old = {name: self._padded(array) for name, array in old_arrays.items() if name.startswith(JUDGEMENT)}
        if champions is None:
            return old_names, old | {"judged": kept}

        new_names, new = _champion_arrays(champions)
        new["judged"] = ~np.asarray(states.failed)
        if not kept.any():
            return new_names, new

        # Another version of the task may have recorded other outcomes.
        names = list(dict.fromkeys([*new_names, *old_names]))
        old["outcome"] = in_columns(old["outcome"], old_names, names)
        new["outcome"] = in_columns(new["outcome"], new_names, names)
        merged = {name: np.array(array) for name, array in new.items()}
        for name, array in merged.items():
            array[kept] = old[name][kept] if name in old else np.nan
        return names, merged

    def _distinct_genomes(self) -> tuple[list[dict[str, Any]], NDArray[np.int64]]:
        texts = {
            cell: json.dumps({role: describe_genome(genome) for role, genome in genomes.items()})
            for cell, genomes in self.genomes.items()
        }
        distinct = list(dict.fromkeys(texts.values()))
        return [json.loads(text) for text in distinct], np.array([distinct.index(texts[cell]) for cell in self.cells])

    def _reached(self, generation: NDArray[np.int32]) -> tuple[list[Versions], NDArray[np.int32]]:
        if self.earlier is None:
            return [self.versions], generation[:, None]
        versions, reached = self.earlier.reached(self.first_versions)
        if versions[-1] == self.versions:
            versions, reached = versions[:-1], reached[:, :-1]
        return [*versions, self.versions], np.column_stack([self._padded(reached), generation])

    def _padded(self, array: NDArray[Any]) -> NDArray[Any]:
        """With rows of zeros for the replicates that have been added."""
        added = np.zeros((len(self.runs) - len(array), *array.shape[1:]), array.dtype)
        return np.concatenate([array, added])


def _champion_arrays(champions: Mapping[str, Champion]) -> tuple[list[str], Arrays]:
    scores = {}
    arrays: dict[str, Any] = {}
    for role in [FOCAL, *(role for role in champions if role != FOCAL)]:
        score = champions[role].score
        scores[column(role, "fitness")] = score.fitness
        scores |= {column(role, name): values for name, values in score.measures.items()}
        arrays |= gene_arrays(champions[role].genes, f"champion.{role}")
    arrays["outcome"] = np.stack(list(scores.values()), axis=1)
    arrays["outcome_nonfinite"] = np.sum([champion.nonfinite for champion in champions.values()], axis=0)
    return list(scores), arrays | front_arrays(champions[FOCAL].front)
