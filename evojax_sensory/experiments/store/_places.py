"""The paths in experiment.toml, which must hold when a whole project is moved, and when only its results are.

They are written relative to the result folder. `provenance.places` says where each of them was at the time.
"""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

Document = dict[str, Any]


def with_relative_places(document: Document, folder: Path) -> Document:
    """A document as it is written in this folder."""
    places = [*document["provenance"]["inputs"], document.get("task", "")]
    relative_of = {place: _relative(place, folder) for place in places if Path(place).is_absolute()}
    rewritten: Document = _replaced(document, relative_of)
    rewritten["provenance"]["places"] = {relative: absolute for absolute, relative in relative_of.items()}
    return rewritten


def with_present_places(document: Document, folder: Path) -> Document:
    """A document that was read in this folder, with absolute paths to where its files are now."""
    provenance = document.get("provenance")
    places = provenance.pop("places", {}) if isinstance(provenance, dict) else {}
    present_of = {relative: _present(relative, original, folder) for relative, original in places.items()}
    rewritten: Document = _replaced(document, present_of)
    return rewritten


def _relative(place: str, folder: Path) -> str:
    # Links are followed as the system follows them from the folder, but a link to an input keeps its own name.
    path = Path(place)
    return os.path.relpath(path.parent.resolve() / path.name, folder.resolve())


def _present(relative: str, original: str, folder: Path) -> str:
    """The place beside the results if the file has moved with them, and otherwise the original one."""
    beside = os.path.normpath(folder.resolve() / relative)
    file = _file_of(beside)
    has_moved = file.exists() and file.resolve() != _file_of(original).resolve()
    return beside if has_moved else original


def _file_of(place: str) -> Path:
    """A place is a path, or names a task as `file.py:Class`."""
    stem, separator, _ = place.rpartition(".py:")
    return Path(f"{stem}.py" if separator else place)


def _replaced(value: object, replacements: Mapping[str, str]) -> Any:
    """A copy in which these texts are replaced, as keys and as values, at any depth."""
    if isinstance(value, dict):
        return {replacements.get(key, key): _replaced(item, replacements) for key, item in value.items()}
    if isinstance(value, list):
        return [_replaced(item, replacements) for item in value]
    if isinstance(value, str):
        return replacements.get(value, value)
    return value
