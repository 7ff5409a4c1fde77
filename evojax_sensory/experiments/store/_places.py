"""The paths in experiment.toml, which must hold when a whole project is moved, and when only its results are.

They are written relative to the result folder. `provenance.places` says where each of them was at the time.
"""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

Document = dict[str, Any]


def with_relative_places(document: Document, folder: Path) -> Document:
    named = [*document["provenance"]["inputs"], document.get("task", "")]
    relative = {place: _relative(place, folder) for place in named if Path(place).is_absolute()}
    rewritten: Document = _replaced(document, relative)
    rewritten["provenance"]["places"] = {near: far for far, near in relative.items()}
    return rewritten


def with_present_places(document: Document, folder: Path) -> Document:
    provenance = document.get("provenance")
    places = provenance.pop("places", {}) if isinstance(provenance, dict) else {}
    rewritten: Document = _replaced(document, {near: _present(near, far, folder) for near, far in places.items()})
    return rewritten


def _relative(place: str, folder: Path) -> str:
    # Links are followed as the system follows them from the folder, but a link to an input keeps its own name.
    path = Path(place)
    return os.path.relpath(path.parent.resolve() / path.name, folder.resolve())


def _present(near: str, far: str, folder: Path) -> str:
    beside = os.path.normpath(folder.resolve() / near)
    has_moved = _file_of(beside).exists() and _file_of(beside).resolve() != _file_of(far).resolve()
    return beside if has_moved else far


def _file_of(place: str) -> Path:
    """A task is named as `file.py:Class`."""
    file, separator, _ = place.rpartition(".py:")
    return Path(f"{file}.py" if separator else place)


def _replaced(value: Any, replacements: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        return {replacements.get(key, key): _replaced(item, replacements) for key, item in value.items()}
    if isinstance(value, list):
        return [_replaced(item, replacements) for item in value]
    return replacements.get(value, value) if isinstance(value, str) else value
