"""How the settings that are asked for differ from those that a folder holds."""

import reprlib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ..store import Manifest

_GROWING = ("generations", "replicates")
_AN_INPUT = object()  # stands for the path of an input, which is known by what is read from it, wherever it lies
_LONGEST_TEXT_SHOWN = 80


class _Change(NamedTuple):
    name: str
    old: Any
    new: Any

    def __str__(self) -> str:
        brief = reprlib.Repr()
        brief.maxstring = _LONGEST_TEXT_SHOWN
        return f"{self.name} was {brief.repr(self.old)} and is now {brief.repr(self.new)}"


def changed_settings(stored: Manifest, asked: Manifest) -> Iterator[str]:
    """Why `asked` is neither the stored experiment nor an extension of it.

    A setting that only one of them has is left to the fingerprints, which tell whether it changes anything.
    """
    for change in _changes(stored, asked, lambda manifest: manifest.schedule):
        if change.name not in _GROWING:
            yield str(change)
        elif change.new < change.old:
            yield f"{change}, but it can only grow"
    for change in _changes(stored, asked, lambda manifest: manifest.settings):
        yield str(change)
    for change in _changes(stored, asked, lambda manifest: manifest.algorithm):
        yield f"algorithm.{change}"
    if _without_places(stored.cells, stored) != _without_places(asked.cells, asked):
        yield "the sweep has changed"
    if stored.stages != asked.stages:
        yield "the list of stages has changed"
    yield from _changed_provenance(stored, asked)


def changed_inputs(stored: Manifest, asked: Manifest) -> list[str]:
    """The names of the input files whose bytes are new."""
    known = set(stored.input_digests.values())
    new_paths = [path for path, digest in asked.input_digests.items() if digest not in known]
    return [Path(path).name for path in new_paths if path != asked.schedule["founders"]]


def _changes(stored: Manifest, asked: Manifest, table_of: Callable[[Manifest], Mapping[str, Any]]) -> Iterator[_Change]:
    asked_values = table_of(asked)
    for name, old in table_of(stored).items():
        is_swept_everywhere = all(name in cell for cell in stored.cells)
        if name not in asked_values or is_swept_everywhere:
            continue
        new = asked_values[name]
        if _without_places(old, stored) != _without_places(new, asked):
            yield _Change(name, old, new)


def _changed_provenance(stored: Manifest, asked: Manifest) -> Iterator[str]:
    if stored.float_type != asked.float_type:
        yield f"real numbers were {stored.float_type} and are now {asked.float_type}"
    if stored.matmul_precision != asked.matmul_precision:
        yield str(_Change("the precision of matrix products", stored.matmul_precision, asked.matmul_precision))
    if stored.founders_digest is not None and stored.founders_digest != asked.founders_digest:
        yield "the populations that its runs are founded from have changed"
    stored_revisions = stored.algorithm_revisions
    for kind, revision in asked.algorithm_revisions.items():
        if kind in stored_revisions and stored_revisions[kind] != revision:
            yield f"this release breeds by another rule with {kind}"


def _without_places(value: object, manifest: Manifest) -> object:
    if isinstance(value, dict):
        return {name: _without_places(item, manifest) for name, item in value.items()}
    if isinstance(value, list):
        return [_without_places(item, manifest) for item in value]
    if isinstance(value, str) and value in manifest.input_digests:
        return _AN_INPUT
    return value
