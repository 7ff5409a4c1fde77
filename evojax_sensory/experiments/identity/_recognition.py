"""Tells whether stored animals are the same animals under today's code."""

import dataclasses
import functools
from collections.abc import Sequence

import jax

from ...engine import Evolution, History
from ...settings import NONE
from ...task import Task, derived_names
from ..store import StoredRun, StoredRuns
from ._examiner import Examiner, Likeness, where
from ._methods import PROBING, changed_code, probing_code
from ._parts import life_only


class Recognition:
    """Its methods say what has changed, or give None."""

    def __init__(self, runs: StoredRuns) -> None:
        self._runs = runs
        self._manifest = runs.manifest

    def change_of_life(self, run: int, task: Task, stages: Sequence[Task]) -> str | None:
        """In the cell of this run. `stages` has the task in each stage, if the experiment has a list of stages."""
        number = run % len(self._manifest.cells)
        cell = life_only(task, self._manifest.schedule_of(number, "population"))
        with jax.enable_x64(self._manifest.provenance["float"] == "float64"):
            finding = self._examiner.compare_life(number, cell)
            if finding.likeness is Likeness.UNKNOWN:
                cell = dataclasses.replace(cell, history=History.of(stages, None, 1))
                found = self._replay(self._runs.locate(run), cell, stages)
            else:
                found = finding.difference
        return found + where(self._manifest, number) if found else None

    def change_of_probing(self, task: Task) -> str | None:
        today = probing_code(task)
        if any(changed_code(record.own_code, today) for record in self._examiner.stored):
            return f"the code of {PROBING} has been edited"
        return None

    @functools.cached_property
    def _examiner(self) -> Examiner:
        return Examiner(self._runs.files, self._manifest)

    def _replay(self, run: StoredRun, cell: Evolution, stages: Sequence[Task]) -> str | None:
        # Only the last stage's inputs are stored, so the earlier ones of a task that has inputs cannot be made again.
        earliest_known = len(stages) - 1 if derived_names(type(cell.task)) else 0
        if run.is_judged and run.state().stages_passed >= earliest_known:
            return self._examiner.replay_champion(cell, run, yardstick=False)
        if earliest_known <= 0 and self._manifest.schedule["founders"] == NONE:
            return self._examiner.replay_founders(cell, self._runs.locate(run.number, with_history=True), {})
        return None
