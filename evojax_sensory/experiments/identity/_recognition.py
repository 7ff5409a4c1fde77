"""Tells whether stored animals are the same animals under today's code."""

import contextlib
import dataclasses
import functools
from collections.abc import Iterator, Sequence

import jax

from ...engine import Evolution, History
from ...errors import InputError
from ...settings import NONE, derived_names, with_settings
from ...task import Task
from ..store import Integer, StoredRun, StoredRuns
from ._examiner import Examiner, Likeness, in_cell
from ._methods import changed_code, living_code, probing_code
from ._parts import life_only
from ._replaying import Replayer


class Recognition:
    """Its methods say what has changed, or give None."""

    def __init__(self, runs: StoredRuns) -> None:
        self._runs = runs
        self._manifest = runs.manifest
        self._replayer = Replayer(runs.manifest)

    def change_of_life(self, run: Integer, task: Task, stages: Sequence[Task]) -> str | None:
        """Examine the cell of this run. `stages` has the task in each stage, if the experiment lists stages."""
        cell = self._manifest.numbering.cell_of(int(run))
        life = life_only(task, self._manifest.schedule_of(cell, "population"))
        with self._at_stored_precision():
            finding = self._examiner.compare_life(cell, life)
            if finding.likeness is Likeness.SAME:
                found = None
            elif finding.likeness is Likeness.DIFFERENT:
                found = finding.difference
            else:
                found = self._by_stored_scores(self._runs.locate(run), life, stages)
        return None if found is None else in_cell(found, self._manifest, cell)

    def change_of_probing(self, task: Task) -> str | None:
        with self._at_stored_precision():
            return changed_code(self._examiner.stored_code, probing_code(task))

    @contextlib.contextmanager
    def _at_stored_precision(self) -> Iterator[None]:
        with jax.enable_x64(self._manifest.float_type == "float64"):
            yield

    @functools.cached_property
    def _examiner(self) -> Examiner:
        """It is first used at the stored precision, which is part of its environment."""
        return Examiner(self._runs.files, self._manifest)

    def _by_stored_scores(self, run: StoredRun, life: Evolution, stages: Sequence[Task]) -> str | None:
        if not run.is_judged and self._manifest.schedule["founders"] != NONE:
            # Its founders were in another folder, and it has no champion yet, so no stored life can be lived again.
            return changed_code(self._examiner.stored_code, living_code(life.task))
        found = self._replay(run, life, stages)
        if found is not None and stages and derived_names(type(life.task)):
            # Only the last stage's inputs are stored. Those of the others may differ, and must then be read again.
            with contextlib.suppress(InputError, OSError):
                reread = [with_settings(life.task, settings) for settings in self._manifest.stage_settings]
                return self._replay(run, life, reread)
        return found

    def _replay(self, run: StoredRun, life: Evolution, stages: Sequence[Task]) -> str | None:
        staged = dataclasses.replace(life, history=History.of(stages, None, 1))
        if run.is_judged:
            return self._replayer.champion(staged, run, with_yardstick=False)
        with_history = self._runs.locate(run.number, with_history=True)
        return self._replayer.founders(staged, with_history, inherited={})
