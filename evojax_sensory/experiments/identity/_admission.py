"""Admits an experiment to a folder: a new one, or one that holds the same experiment, which is resumed or extended."""

import dataclasses
import functools
from collections.abc import Callable, Iterator, Mapping
from typing import NoReturn

import numpy as np
from jaxtyping import PyTree

from ...engine import Batch, tasks_by_role
from ...errors import InputError, listed
from ..design import Experiment
from ..store import (
    RUNS,
    CellFingerprints,
    Fingerprints,
    Folder,
    Manifest,
    OtherMemory,
    StoredRun,
    StoredRuns,
    describe_genome,
    inputs_of,
    read_csv,
    read_inputs,
    write_fingerprints,
)
from ._examiner import Examiner, Likeness, where
from ._methods import changed_code, evolving_code, probing_code
from ._settings import changed_inputs, changed_settings
from ._source import source_files

Inherited = Callable[[int], PyTree]
"""The founders of a run, by role and array, or nothing if they are drawn at random."""


class Admission:
    """Making one compares the settings, and `examine` what is computed. Only `record` writes.

    Attributes:
        manifest: what the folder will hold.
    """

    def __init__(self, experiment: Experiment, asked: Manifest, folder: Folder) -> None:
        self._experiment = experiment
        self._asked = asked
        self._folder = folder
        self._stored = folder.stored_manifest()
        if self._stored is not None and (changes := list(changed_settings(self._stored, asked))):
            raise InputError(
                f"{folder.path} holds a different experiment: {_in_brief(changes)}. Nothing was changed. "
                f"Choose another folder, or ask for what it holds, as running {folder.manifest_path} does."
            )
        self.manifest = asked if self._stored is None else _continued(self._stored, asked)
        self._examiner = Examiner(folder, self._stored or asked)

    @property
    def is_current(self) -> bool:
        """False if another process has started or extended the experiment since."""
        return self._folder.stored_manifest() in (self._stored, self.manifest)

    def examine(self, batches: list[Batch], inherited: Inherited) -> None:
        """Refuse if any cell would compute anything else than it did."""
        if self._stored is None:
            return
        unknown = set()
        for number, fingerprints in enumerate(self._fingerprints):
            finding = self._examiner.compare_whole(number, self._experiment.setups[number].evolution, fingerprints)
            if finding.likeness is Likeness.DIFFERENT:
                self._refuse([finding.difference + where(self.manifest, number), *self._edits(), *self._new_inputs()])
            if finding.likeness is Likeness.UNKNOWN:
                unknown.add(number)
        if unknown:
            self._examine_stored_runs(unknown, batches, inherited)
        planned = [group.cells for group in self._folder.groups() or []]
        if planned and planned != [list(batch.group.cells) for batch in batches]:
            self._refuse(["cells that were evolved together can no longer share a compiled program"])

    def record(self) -> None:
        """The caller is the folder's sole writer."""
        stored_code = self._examiner.stored_code
        # Probes are still compared with the code that the animals first had, so the folder must keep that code.
        probing_code = {name: stored_code.get(name, digest) for name, digest in self._probing_code.items()}
        is_first_to_probe = not probing_code.keys() <= stored_code.keys()
        fingerprints = Fingerprints(self._examiner.environment, self._fingerprints, self._evolving_code | probing_code)
        keeps_source = is_first_to_probe or not self._folder.source_path.exists()
        source = source_files(type(self._experiment.base.task)) if keeps_source else {}

        if self.manifest != self._stored or not self._examiner.stored:
            self._folder.write_manifest(self.manifest)
        if fingerprints not in self._examiner.stored:
            write_fingerprints(fingerprints, self._folder)
        self._folder.keep_source(source)

    @functools.cached_property
    def _fingerprints(self) -> list[CellFingerprints]:
        return [self._examiner.fingerprints(setup.evolution) for setup in self._experiment.setups]

    @functools.cached_property
    def _evolving_code(self) -> dict[str, str]:
        return evolving_code(self._experiment.setups[0].evolution)

    @functools.cached_property
    def _probing_code(self) -> dict[str, str]:
        return probing_code(self._experiment.setups[0].task)

    def _edits(self) -> list[str]:
        found = changed_code(self._examiner.stored_code, self._evolving_code)
        return [found] if found else []

    def _new_inputs(self) -> list[str]:
        assert self._stored is not None
        files = changed_inputs(self._stored, self._asked)
        return [f"the input {listed(files, most=4)} has changed"] if files else []

    def _examine_stored_runs(self, cells: set[int], batches: list[Batch], inherited: Inherited) -> None:
        """Scores show only what a few lives met, so the user's own code and inputs must also be as they were."""
        assert self._stored is not None
        if edits := self._edits():
            self._refuse(edits)
        batch_of = {number: batch for batch in batches for number in batch.group.cells}
        any_has_lived = False
        inputs_were_compared = False
        for number, run in StoredRuns(self._folder, self._stored).first_of_each_cell():
            any_has_lived = True
            inputs_were_compared |= bool(run.shard.inputs[run.row])
            if number in cells and (found := next(self._differences(number, run, batch_of[number], inherited), None)):
                self._refuse([found + where(self.manifest, number), *self._new_inputs()])
        if not inputs_were_compared and (new_inputs := self._new_inputs()):
            self._refuse(new_inputs)
        table = self._folder.path / RUNS
        if not any_has_lived and table.exists() and read_csv(table)["generations"].any():
            self._refuse(["its shards are gone, so nothing shows that today's versions would give its tables again"])

    def _differences(self, number: int, run: StoredRun, batch: Batch, inherited: Inherited) -> Iterator[str]:
        cell = self._experiment.setups[number].evolution
        stored_inputs = read_inputs(run.shard.inputs[run.row], self._folder)
        if names := _changed_arrays(stored_inputs, inputs_of(cell.task)):
            yield f"what the task makes of its inputs ({listed(names, most=4)}) has changed"
        genomes = {role: batch.group.anatomies[role].genome(task) for role, task in tasks_by_role(cell.task).items()}
        if {role: describe_genome(genome) for role, genome in genomes.items()} != run.shard.described_genomes(run.row):
            yield "the genes of an individual have changed"
        if gone := [name for name in run.shard.columns if name not in batch.columns]:
            yield f"the record of {gone[0]} is gone"
        try:
            run.shard.states(like=batch.state_shapes)
        except OtherMemory:
            yield "the algorithm keeps other arrays between generations"
        if found := self._examiner.replay_founders(cell, run, inherited(run.number)):
            yield found
        if run.is_judged and (found := self._examiner.replay_champion(cell, run, yardstick=True)):
            yield found

    def _refuse(self, changes: list[str]) -> NoReturn:
        assert self._stored is not None
        path, source = self._folder.path, self._folder.source_path
        to_restore = f"the task as {source} keeps it, and its inputs" if source.exists() else "the task and its inputs"
        before, now = self._stored.provenance["versions"], self._examiner.environment.versions
        if upgraded := [f"{name} {version}" for name, version in before.items() if now.get(name) != version]:
            to_restore += f", or the versions that it began with ({listed(upgraded, most=3)})"
        raise InputError(
            f"{path} holds a different experiment: {_in_brief(changes)}. Nothing was changed. To resume it, restore "
            f"{to_restore}. To keep the change, choose another folder; there, --from {path.name} goes on from its "
            "finished populations."
        )


def _continued(stored: Manifest, asked: Manifest) -> Manifest:
    """What is asked for, with the history of what is stored."""
    provenance = asked.provenance.copy()
    provenance["started"] = stored.provenance["started"]
    provenance["versions"] = stored.provenance["versions"]
    resumed_with = list(stored.provenance.get("resumed_with", []))
    if stored.latest_versions != asked.provenance["versions"]:
        resumed_with.append(asked.provenance["versions"])
    if resumed_with:
        provenance["resumed_with"] = resumed_with
    return dataclasses.replace(asked, task=asked.task or stored.task, provenance=provenance)


def _changed_arrays(stored: Mapping[str, np.ndarray], today: Mapping[str, np.ndarray]) -> list[str]:
    """Beyond rounding. Text only describes the inputs."""

    def agree(old: np.ndarray, new: np.ndarray) -> bool:
        if old.shape != new.shape:
            return False
        if old.dtype.kind != "f":
            return np.array_equal(old, new)
        scale = np.abs(old[np.isfinite(old)]).max(initial=0)
        return np.allclose(new, old, rtol=1e-4, atol=1e-5 * scale, equal_nan=True)

    numbers = [
        name for name in stored if name in today and "U" not in (stored[name].dtype.kind, today[name].dtype.kind)
    ]
    return [name for name in numbers if not agree(stored[name], today[name])]


def _in_brief(changes: list[str], most: int = 4) -> str:
    shown = "; ".join(changes[:most])
    return shown if len(changes) <= most else f"{shown}; and {len(changes) - most} more"
