"""Refuses to go on with a stored experiment if anything that it computes has changed."""

from collections.abc import Callable, Mapping
from typing import NoReturn

import numpy as np
from jaxtyping import PyTree

from ...engine import Batch, Evolution
from ...errors import InputError, listed
from ..store import RUNS, Folder, Manifest, OtherMemory, StoredRun, StoredRuns, inputs_of, read_csv
from ._examiner import Examiner, Likeness, in_cell
from ._genomes import genomes_of
from ._methods import changed_code
from ._replaying import Replayer
from ._settings import changed_inputs, changed_settings
from ._today import Today

Inherited = Callable[[int], PyTree]
"""Gives the founders of a run, by role and array, or nothing if they are drawn at random."""

_MOST_CHANGES_SHOWN = 4
_INPUT_TOLERANCE = 1e-4  # of each number
_INPUT_TOLERANCE_NEAR_ZERO = 1e-5  # of the largest number in its array


def require_same_settings(stored: Manifest, asked: Manifest, folder: Folder) -> None:
    changes = list(changed_settings(stored, asked))
    if changes:
        advice = f"Choose another folder, or ask for what it holds, as running {folder.manifest_path} does."
        raise _refusal(folder, changes, advice)


class Resumption:
    """An experiment with the settings of a stored one, which today's code may or may not compute in the same way."""

    def __init__(self, folder: Folder, stored: Manifest, asked: Manifest, examiner: Examiner, today: Today) -> None:
        self._folder = folder
        self._stored = stored
        self._asked = asked
        self._examiner = examiner
        self._today = today
        self._replayer = Replayer(stored)

    def require_same_computation(self, batches: list[Batch], inherited: Inherited) -> None:
        undecided = self._compare_fingerprints()
        if undecided:
            self._compare_stored_runs(undecided, batches, inherited)
        planned_cells = [group.cells for group in self._folder.groups()]
        batched_cells = [list(batch.group.cells) for batch in batches]
        if planned_cells and planned_cells != batched_cells:
            self._refuse(["cells that were evolved together can no longer share a compiled program"])

    def _compare_fingerprints(self) -> set[int]:
        """Refuse a cell whose fingerprints show a change, and give the cells for which they cannot tell."""
        undecided = set()
        for cell, fingerprints in enumerate(self._today.fingerprints):
            finding = self._examiner.compare_whole(cell, self._today.setups[cell].evolution, fingerprints)
            if finding.likeness is Likeness.DIFFERENT:
                difference = in_cell(finding.difference, self._asked, cell)
                self._refuse([difference, *self._edits(), *self._new_inputs()])
            if finding.likeness is Likeness.UNKNOWN:
                undecided.add(cell)
        return undecided

    def _compare_stored_runs(self, cells: set[int], batches: list[Batch], inherited: Inherited) -> None:
        """Scores show only what a few lives met, so the user's own code and inputs must also be as they were."""
        edits = self._edits()
        if edits:
            self._refuse(edits)

        batch_of_cell: dict[int, Batch] = {}
        for batch in batches:
            batch_of_cell |= dict.fromkeys(batch.group.cells, batch)
        any_has_lived = False
        any_has_inputs = False
        for cell, run in StoredRuns(self._folder, self._stored).first_of_each_cell():
            any_has_lived = True
            if run.has_inputs:
                any_has_inputs = True
            if cell in cells:
                self._compare_run(cell, run, batch_of_cell[cell], inherited)

        # Where what was read from the files is not stored, the files themselves must be the same.
        new_inputs = self._new_inputs()
        if new_inputs and not any_has_inputs:
            self._refuse(new_inputs)
        if not any_has_lived and self._tables_show_work():
            self._refuse(["its shards are gone, so nothing shows that today's versions would give its tables again"])

    def _compare_run(self, cell: int, run: StoredRun, batch: Batch, inherited: Inherited) -> None:
        evolution = self._today.setups[cell].evolution
        found = self._difference_in_arrays(evolution, run, batch)
        if found is None:
            found = self._replayer.founders(evolution, run, inherited(run.number))
        if found is None and run.is_judged:
            found = self._replayer.champion(evolution, run, with_yardstick=True)
        if found is not None:
            self._refuse([in_cell(found, self._asked, cell), *self._new_inputs()])

    def _difference_in_arrays(self, evolution: Evolution, run: StoredRun, batch: Batch) -> str | None:
        """What shows without living any life again."""
        changed = _changed_arrays(run.inputs(self._folder), inputs_of(evolution.task))
        if changed:
            return f"what the task makes of its inputs ({listed(changed, most=4)}) has changed"
        if not run.has_genomes(genomes_of(evolution.task, batch.group.anatomies)):
            return "the genes of an individual have changed"
        for name in run.shard.columns:
            if name not in batch.columns:
                return f"the record of {name} is gone"
        try:
            run.shard.states(like=batch.state_shapes)
        except OtherMemory:
            return "the algorithm keeps other arrays between generations"
        return None

    def _edits(self) -> list[str]:
        found = changed_code(self._examiner.stored_code, self._today.evolving_code)
        return [] if found is None else [found]

    def _new_inputs(self) -> list[str]:
        files = changed_inputs(self._stored, self._asked)
        return [f"the input {listed(files, most=4)} has changed"] if files else []

    def _tables_show_work(self) -> bool:
        table = self._folder.path / RUNS
        return table.exists() and bool(read_csv(table)["generations"].any())

    def _refuse(self, changes: list[str]) -> NoReturn:
        advice = (
            f"To resume it, restore {self._what_to_restore()}. To keep the change, choose another folder; there, "
            f"--from {self._folder.path.name} goes on from its finished populations."
        )
        raise _refusal(self._folder, changes, advice)

    def _what_to_restore(self) -> str:
        source = self._folder.source_path
        task = f"the task as {source} keeps it, and its inputs" if source.exists() else "the task and its inputs"
        now = self._examiner.environment.versions
        before = self._stored.first_versions
        upgraded = [f"{name} {version}" for name, version in before.items() if now.get(name) != version]
        if not upgraded:
            return task
        return f"{task}, or the versions that it began with ({listed(upgraded, most=3)})"


def _refusal(folder: Folder, changes: list[str], advice: str) -> InputError:
    shown = "; ".join(changes[:_MOST_CHANGES_SHOWN])
    if len(changes) > _MOST_CHANGES_SHOWN:
        shown += f"; and {len(changes) - _MOST_CHANGES_SHOWN} more"
    return InputError(f"{folder.path} holds a different experiment: {shown}. Nothing was changed. {advice}")


def _changed_arrays(stored: Mapping[str, np.ndarray], today: Mapping[str, np.ndarray]) -> list[str]:
    """The names of the inputs that differ by more than rounding. Text only describes inputs, and does not count."""
    changed = []
    for name, old in stored.items():
        new = today.get(name)
        if new is None or _is_text(old) or _is_text(new):
            continue
        if not _agree(old, new):
            changed.append(name)
    return changed


def _is_text(array: np.ndarray) -> bool:
    return array.dtype.kind == "U"


def _agree(old: np.ndarray, new: np.ndarray) -> bool:
    if old.shape != new.shape:
        return False
    if old.dtype.kind != "f":
        return np.array_equal(old, new)
    largest = np.abs(old[np.isfinite(old)]).max(initial=0)
    return np.allclose(new, old, rtol=_INPUT_TOLERANCE, atol=_INPUT_TOLERANCE_NEAR_ZERO * largest, equal_nan=True)
