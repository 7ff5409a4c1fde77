"""experiment.toml, as a result folder keeps it."""

import dataclasses
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, Self

import tomli_w

from ...engine import FULL_PRECISION
from ...errors import InputError
from ...evolution import GeneticAlgorithm
from ...settings import NONE
from ._numbering import RunNumbering
from ._places import Document, with_present_places, with_relative_places
from ._provenance import Provenance, Versions, versions_used, with_history_of

FORMAT = 2
"""The version of the result folder's layout. Format 1 has no fingerprints, no source, and only absolute paths."""

SCHEDULE_KEYS = ("generations", "population", "replicates", "seed", "snapshot_every", "stop_at_criterion", "founders")
CRITERION_DEFAULTS = {"criterion": NONE, "criterion_generations": 1}

_FIRST_REVISION = 1


def read_document(path: Path) -> Document:
    """Read an experiment's TOML file, whether a run or a user wrote it."""
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}. Check the path.") from None
    except ValueError as error:
        raise InputError(f"{path} is not TOML in UTF-8: {error}.") from None
    if document.get("format", FORMAT) not in range(1, FORMAT + 1):
        raise InputError(f"{path} has format {document['format']}, from a newer evojax-sensory. Upgrade to open it.")
    return with_present_places(document, path.parent)


@dataclasses.dataclass(frozen=True)
class Manifest:
    """An experiment as its folder keeps it. It can be read without the task. Its paths are absolute."""

    task: str | None  # as the command would name it, if it can
    schedule: dict[str, Any]
    settings: dict[str, Any]  # the task's
    algorithm: dict[str, Any]
    cells: list[dict[str, Any]]  # the swept values of each cell
    provenance: Provenance
    stages: dict[str, list[float]]

    @classmethod
    def read(cls, path: Path) -> Self:
        document = read_document(path)
        try:
            schedule = {key: document[key] for key in SCHEDULE_KEYS}
            schedule |= {key: document.get(key, default) for key, default in CRITERION_DEFAULTS.items()}
            return cls(
                task=document.get("task"),
                schedule=schedule,
                settings=document["settings"],
                algorithm=document["algorithm"],
                cells=document.get("cells", [{}]),
                provenance=document["provenance"],
                stages=document.get("stages", {}),
            )
        except KeyError:
            raise InputError(f"{path.parent} holds an {path.name} that no run wrote. Choose another folder.") from None

    def as_toml(self, folder: Path) -> str:
        document = {
            "format": FORMAT,
            "task": self.task,
            **self.schedule,
            "cells": self.cells if self.swept else None,
            "settings": self.settings,
            "algorithm": self.algorithm,
            "stages": self.stages if self.stages else None,
            "provenance": self.provenance,
        }
        present = {key: value for key, value in document.items() if value is not None}
        return tomli_w.dumps(with_relative_places(present, folder))

    def continuing(self, stored: "Manifest") -> Self:
        """This experiment as a continuation of a stored one, whose history it takes over."""
        task = stored.task if self.task is None else self.task
        return dataclasses.replace(self, task=task, provenance=with_history_of(stored.provenance, self.provenance))

    @property
    def name(self) -> str:
        """The name of an installed task, or else that of the task's class."""
        if self.task is not None and ".py" not in self.task:
            return self.task
        _, _, class_name = self.provenance["task_class"].rpartition(".")
        return class_name

    @property
    def swept(self) -> list[str]:
        """The names of the settings that any cell gives a value."""
        names: dict[str, None] = {}
        for cell in self.cells:
            names |= dict.fromkeys(cell)
        return list(names)

    @property
    def generations(self) -> int:
        return int(self.schedule["generations"])

    @property
    def numbering(self) -> RunNumbering:
        return RunNumbering(int(self.schedule["replicates"]), len(self.cells))

    @property
    def run_count(self) -> int:
        return self.numbering.run_count

    @property
    def stage_settings(self) -> list[dict[str, float]]:
        """The values of the staged settings in each stage."""
        values_by_stage = zip(*self.stages.values(), strict=True)
        return [dict(zip(self.stages, values, strict=True)) for values in values_by_stage]

    def schedule_of(self, cell: int, name: Literal["seed", "population"]) -> int:
        """A cell's seed or population, either of which may be swept."""
        prefixed_name = f"schedule.{name}"
        if prefixed_name in self.cells[cell]:
            return int(self.cells[cell][prefixed_name])
        return int(self._swept_or(self.schedule[name], cell, name))

    def algorithm_of(self, cell: int) -> str:
        """The kind of a cell's algorithm."""
        unswept = self.algorithm.get("kind", GeneticAlgorithm.kind)  # the earliest folders name none
        return str(self._swept_or(unswept, cell, "algorithm"))

    def _swept_or(self, unswept: object, cell: int, name: str) -> Any:
        """Where the task has a setting of the same name, it is the task's that the cell sweeps."""
        if name in self.settings:
            return unswept
        return self.cells[cell].get(name, unswept)

    def runs_by_cell(self, runs: Iterable[int]) -> dict[int, list[int]]:
        numbering = self.numbering
        by_cell: dict[int, list[int]] = {}
        for run in runs:
            by_cell.setdefault(numbering.cell_of(run), []).append(run)
        return by_cell

    @property
    def first_versions(self) -> Versions:
        return versions_used(self.provenance)[0]

    @property
    def latest_versions(self) -> Versions:
        return versions_used(self.provenance)[-1]

    @property
    def float_type(self) -> str:
        return self.provenance["float"]

    @property
    def matmul_precision(self) -> str:
        return self.provenance.get("products", FULL_PRECISION)

    @property
    def input_digests(self) -> dict[str, str]:
        """A digest of each input file, by its path."""
        return self.provenance["inputs"]

    @property
    def founders_digest(self) -> str | None:
        """A digest of the populations that the runs are founded from, if there is one."""
        return self.provenance.get("founding_genes")

    @property
    def python_settings(self) -> list[str]:
        """The settings that were given a value that TOML cannot hold, such as a function or an array."""
        return list(self.provenance["python_settings"])

    @property
    def algorithm_revisions(self) -> dict[str, int]:
        """The revision of the breeding rule of each kind of algorithm that the experiment uses."""
        kinds = [self.algorithm_of(cell) for cell in range(len(self.cells))]
        recorded = self.provenance.get("algorithm_revisions", {})
        return dict.fromkeys(kinds, _FIRST_REVISION) | recorded
