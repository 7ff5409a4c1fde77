"""experiment.toml, as a result folder keeps it."""

import dataclasses
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NotRequired, Self, TypedDict

import tomli_w

from ...errors import InputError
from ...settings import NONE
from ._numbering import RunNumbering
from ._places import with_present_places, with_relative_places

FORMAT = 2
"""The version of the result folder's layout. Format 1 has no fingerprints, no source, and only absolute paths."""

SCHEDULE_KEYS = ("generations", "population", "replicates", "seed", "snapshot_every", "stop_at_criterion", "founders")
CRITERION_DEFAULTS = {"criterion": NONE, "criterion_generations": 1}


class Provenance(TypedDict):
    """What an experiment was made from. Keys that are not required are absent from format 1."""

    task_class: str
    task_summary: str
    started: str
    float: str  # the type of real numbers
    products: NotRequired[str]  # the precision of matrix products
    versions: dict[str, str]  # those that it began with
    resumed_with: NotRequired[list[dict[str, str]]]
    algorithm_revisions: NotRequired[dict[str, int]]
    units: dict[str, str]
    inputs: dict[str, str]  # a digest of each file, by its path
    founding_genes: NotRequired[str]  # a digest
    python_settings: Iterable[str]  # the names of those that were given a value that TOML cannot hold
    python_defaults: NotRequired[list[str]]  # and of those that have such a value by default


def read_document(path: Path) -> dict[str, Any]:
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}. Check the path.") from None
    except ValueError as error:
        raise InputError(f"{path} is not TOML in UTF-8: {error}.") from None
    if document.get("format", FORMAT) not in range(1, FORMAT + 1):
        raise InputError(f"{path} has format {document['format']}, from a newer evojax-sensory. Upgrade to open it.")
    return with_present_places(document, path.parent)


def is_plain(value: Any) -> bool:
    """Whether TOML can hold a value."""
    return all(map(is_plain, value)) if isinstance(value, tuple) else isinstance(value, int | float | str | Path | None)


def as_toml_value(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(map(as_toml_value, value))
    if isinstance(value, Path):
        return str(value)
    return NONE if value is None else value


def from_toml_value(value: Any) -> Any:
    """TOML has neither tuples nor None."""
    if isinstance(value, list):
        return tuple(map(from_toml_value, value))
    return None if value == NONE else value


@dataclasses.dataclass(frozen=True)
class Manifest:
    """An experiment as its folder keeps it. It can be read without the task. Its paths are absolute."""

    task: str | None
    schedule: dict[str, Any]
    settings: dict[str, Any]
    algorithm: dict[str, Any]
    cells: list[dict[str, Any]]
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
            "stages": self.stages or None,
            "provenance": self.provenance,
        }
        present = {key: value for key, value in document.items() if value is not None}
        return tomli_w.dumps(with_relative_places(present, folder))

    @property
    def name(self) -> str:
        is_installed = self.task is not None and ".py" not in self.task
        return str(self.task if is_installed else self.provenance["task_class"].rpartition(".")[2])

    @property
    def swept(self) -> list[str]:
        return list(dict.fromkeys(name for cell in self.cells for name in cell))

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
    def latest_versions(self) -> dict[str, str]:
        return [self.provenance["versions"], *self.provenance.get("resumed_with", [])][-1]

    @property
    def stage_settings(self) -> list[dict[str, float]]:
        """The values of the staged settings in each stage."""
        return [dict(zip(self.stages, row, strict=True)) for row in zip(*self.stages.values(), strict=True)]

    def schedule_of(self, cell: int, name: str) -> int:
        """The "seed" or the "population" of a cell. Where the task has a setting of that name, the bare one is its."""
        swept = self.cells[cell]
        if f"schedule.{name}" in swept:
            return int(swept[f"schedule.{name}"])
        return int(swept[name] if name in swept and name not in self.settings else self.schedule[name])

    def runs_by_cell(self, runs: Iterable[int]) -> dict[int, list[int]]:
        by_cell: dict[int, list[int]] = {}
        for run in runs:
            by_cell.setdefault(run % len(self.cells), []).append(run)
        return by_cell
