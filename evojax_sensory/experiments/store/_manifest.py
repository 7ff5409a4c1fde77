"""experiment.toml: the request that a user writes, and the resolved one that a result folder keeps."""

import dataclasses
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

import tomli_w

from ...errors import InputError, unknown_name
from ...settings import NONE

FORMAT = 1
"""The version of the result folder's layout."""

_SCHEDULE = ("generations", "population", "replicates", "seed", "snapshot_every", "stop_at_criterion", "founders")
_CRITERION = {"criterion": NONE, "criterion_generations": 1}  # as they are where a file does not give them
_GROWING = "generations", "replicates"
_KEYS = {"task": str, "protocol": str, "settings": dict, "algorithm": dict, "sweep": dict, "cells": list}
_KEYS |= {"stages": dict}


class Request(NamedTuple):
    task: str
    protocol: str | None
    settings: dict[str, Any]
    sweep: dict[str, Any]
    cells: list[dict[str, Any]]
    stages: dict[str, Any]


def read_request(path: Path) -> Request:
    document = read_document(path)
    for key, value in document.items():
        if key not in (known := (*_KEYS, *_SCHEDULE, *_CRITERION, "format", "provenance")):
            raise InputError(f"{path}: {unknown_name('key', key, known)} The task's own go under [settings].")
        if type(value) is not _KEYS.get(key, type(value)) or (key == "cells" and {*map(type, value)} - {dict}):
            form = {"cells": "[[cells]]", "task": 'task = "NAME"', "protocol": 'protocol = "NAME"'}.get(key, f"[{key}]")
            raise InputError(f"{path}: {key} should be written as {form}.")
    if "task" not in document:
        raise InputError(f'{path} names no task. Add a first line such as task = "tungara" or task = "my_task.py".')
    if opaque := document.get("provenance", {}).get("python_settings"):
        raise InputError(f"{path} was run with settings that only Python can give ({', '.join(opaque)}). Use evolve.")
    task = str(path.parent / document["task"]) if ".py" in document["task"] else document["task"]
    schedule = {key: document[key] for key in (*_SCHEDULE, *_CRITERION) if key in document}
    others = _dotted({"algorithm": document.get("algorithm", {}), "schedule": schedule})
    settings = _dotted(document.get("settings", {})) | others
    cells = list(map(_dotted, document.get("cells", [])))
    sweep, stages = (_dotted(document.get(key, {})) for key in ("sweep", "stages"))
    return Request(task, document.get("protocol"), settings, sweep, cells, stages)


def read_document(path: Path) -> dict[str, Any]:
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}. Check the path.") from None
    except ValueError as error:
        raise InputError(f"{path} is not TOML in UTF-8: {error}.") from None
    if document.get("format", FORMAT) not in range(1, FORMAT + 1):
        raise InputError(f"{path} has format {document['format']}, from a newer evojax-sensory. Upgrade to open it.")
    return document


def _dotted(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in table.items():
        flat |= _dotted(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat


def is_plain(value: Any) -> bool:
    """Whether TOML can hold a value."""
    return all(map(is_plain, value)) if isinstance(value, tuple) else isinstance(value, int | float | str | Path | None)


def as_toml_value(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(map(as_toml_value, value))
    return NONE if value is None else str(value) if isinstance(value, Path) else value


@dataclasses.dataclass(frozen=True)
class Manifest:
    """An experiment as its folder keeps it. It can be read without the task, and run again."""

    task: str | None
    schedule: dict[str, Any]
    settings: dict[str, Any]
    algorithm: dict[str, Any]
    cells: list[dict[str, Any]]
    provenance: dict[str, Any]
    stages: dict[str, list[float]]

    @classmethod
    def read(cls, path: Path) -> Self:
        document = read_document(path)
        try:
            schedule = {key: document[key] for key in _SCHEDULE}
            schedule |= {key: document.get(key, default) for key, default in _CRITERION.items()}
            tables = (document["settings"], document["algorithm"], document.get("cells", [{}]), document["provenance"])
        except KeyError:
            raise InputError(f"{path.parent} holds an {path.name} that no run wrote. Choose another folder.") from None
        return cls(document.get("task"), schedule, *tables, document.get("stages", {}))

    def as_toml(self) -> str:
        document = {"format": FORMAT, "task": self.task, **self.schedule, "cells": self.cells if self.swept else None}
        document |= {"settings": self.settings, "algorithm": self.algorithm, "stages": self.stages or None}
        document |= {"provenance": self.provenance}
        return tomli_w.dumps({key: value for key, value in document.items() if value is not None})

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
    def run_count(self) -> int:
        return int(self.schedule["replicates"]) * len(self.cells)

    def runs_by_cell(self, runs: Iterable[int]) -> dict[int, list[int]]:
        by_cell: dict[int, list[int]] = {}
        for run in runs:
            by_cell.setdefault(run % len(self.cells), []).append(run)
        return by_cell

    def obstacles(self, asked: "Manifest") -> Iterator[str]:
        """Why `asked` is neither this experiment nor an extension of it."""
        before, after = self._identity(), asked._identity()
        for name in dict.fromkeys([*before, *after]):
            old, new = before.get(name), after.get(name)
            if old == new or (name in _GROWING and new > old):  # type: ignore[operator]
                continue
            if name.startswith("the "):
                yield f"{name} has changed"
            else:
                yield f"{name} was {old!r} and is now {new!r}" + ", but it can only grow" * (name in _GROWING)

    def _identity(self) -> dict[str, Any]:
        record = self.provenance
        return {
            "task": record["task_class"],
            **self.schedule,
            **{f"{name} " if name in self.schedule else name: value for name, value in self.settings.items()},
            **{f"algorithm.{name}": value for name, value in self.algorithm.items()},
            "algorithm.kind": self.algorithm.get("kind", "ga"),
            "the sweep": self.cells,
            "the list of stages": self.stages,
            "the task's source": record["task_source"],
            "the floating-point precision": record["float"],
            **{f"the setting {name}": digest for name, digest in record["python_settings"].items()},
            **{f"the input {name}": digest for name, digest in record["inputs"].items()},
            **{f"{name}'s version": record["versions"][name] for name in ("evojax-sensory", "jax", "jaxlib")},
        }
