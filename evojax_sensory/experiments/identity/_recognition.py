"""Tells whether stored animals are the same animals under today's code."""

import contextlib
import dataclasses
import functools
from collections.abc import Sequence
from typing import Any

import jax

from ...engine import Evolution, History
from ...errors import InputError
from ...settings import NONE, derived_names, with_settings
from ...task import Task
from ..store import StoredRun, StoredRuns
from ._examiner import Examiner, Likeness, where
from ._methods import changed_code, living_code, probing_code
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
        with self._at_stored_precision():
            finding = self._examiner.compare_life(number, cell)
            if finding.likeness is Likeness.UNKNOWN:
                found = self._by_stored_scores(self._runs.locate(run), cell, stages)
            else:
                found = finding.difference
        return found + where(self._manifest, number) if found else None

    def change_of_probing(self, task: Task) -> str | None:
        with self._at_stored_precision():
            return changed_code(self._examiner.stored_code, probing_code(task))

    def _at_stored_precision(self) -> Any:
        return jax.enable_x64(self._manifest.provenance["float"] == "float64")

    @functools.cached_property
    def _examiner(self) -> Examiner:
        return Examiner(self._runs.files, self._manifest)

    def _by_stored_scores(self, run: StoredRun, cell: Evolution, stages: Sequence[Task]) -> str | None:
        if not run.is_judged and self._manifest.schedule["founders"] != NONE:
            # Its founders were in another folder, and it has no champion yet, so no stored life can be lived again.
            return changed_code(self._examiner.stored_code, living_code(cell.task))
        found = self._replay(run, cell, stages)
        if found and stages and derived_names(type(cell.task)):
            # Only the last stage's inputs are stored. Those of the others may differ, and must then be read again.
            with contextlib.suppress(InputError, OSError):
                rows = self._manifest.stage_settings
                return self._replay(run, cell, [with_settings(cell.task, row) for row in rows])
        return found

    def _replay(self, run: StoredRun, cell: Evolution, stages: Sequence[Task]) -> str | None:
        cell = dataclasses.replace(cell, history=History.of(stages, None, 1))
        if run.is_judged:
            return self._examiner.replay_champion(cell, run, yardstick=False)
        return self._examiner.replay_founders(cell, self._runs.locate(run.number, with_history=True), {})
