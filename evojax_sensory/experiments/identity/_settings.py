"""How the settings that are asked for differ from those that a folder holds."""

import reprlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ..store import Manifest

_GROWING = "generations", "replicates"
_AN_INPUT = object()  # which is known by what is read from it, wherever it lies


def changed_settings(stored: Manifest, asked: Manifest) -> Iterator[str]:
    """Why `asked` is neither the stored experiment nor an extension of it.

    A setting that only one of them has is left to the fingerprints, which tell whether it changes anything.
    """
    for name, old, new in _differing(stored, asked, "schedule"):
        if name not in _GROWING:
            yield _was(name, old, new)
        elif new < old:
            yield f"{_was(name, old, new)}, but it can only grow"
    for name, old, new in _differing(stored, asked, "settings"):
        yield _was(name, old, new)
    for name, old, new in _differing(stored, asked, "algorithm"):
        yield _was(f"algorithm.{name}", old, new)
    if _without_places(stored.cells, stored) != _without_places(asked.cells, asked):
        yield "the sweep has changed"
    if stored.stages != asked.stages:
        yield "the list of stages has changed"
    yield from _changed_provenance(stored, asked)


def changed_inputs(stored: Manifest, asked: Manifest) -> list[str]:
    """The names of the input files whose bytes are new."""
    known = set(stored.provenance["inputs"].values())
    files = {path: digest for path, digest in asked.provenance["inputs"].items() if path != asked.schedule["founders"]}
    return [Path(path).name for path, digest in files.items() if digest not in known]


def _differing(stored: Manifest, asked: Manifest, table: str) -> Iterator[tuple[str, Any, Any]]:
    before: Mapping[str, Any] = getattr(stored, table)
    after: Mapping[str, Any] = getattr(asked, table)
    for name, old in before.items():
        is_swept_everywhere = all(name in cell for cell in stored.cells)
        if name not in after or is_swept_everywhere:
            continue
        if _without_places(old, stored) != _without_places(after[name], asked):
            yield name, old, after[name]


def _changed_provenance(stored: Manifest, asked: Manifest) -> Iterator[str]:
    before, after = stored.provenance, asked.provenance
    if before["float"] != after["float"]:
        yield f"real numbers were {before['float']} and are now {after['float']}"
    if before.get("products", "highest") != after["products"]:
        yield _was("the precision of matrix products", before.get("products", "highest"), after["products"])
    if "founding_genes" in before and before["founding_genes"] != after.get("founding_genes"):
        yield "the populations that its runs are founded from have changed"
    for kind, revision in after["algorithm_revisions"].items():
        is_stored = kind in {stored.algorithm.get("kind", "ga"), *(cell.get("algorithm") for cell in stored.cells)}
        if is_stored and before.get("algorithm_revisions", {}).get(kind, 1) != revision:
            yield f"this release breeds by another rule with {kind}"


def _without_places(value: Any, manifest: Manifest) -> Any:
    if isinstance(value, dict):
        return {name: _without_places(item, manifest) for name, item in value.items()}
    if isinstance(value, list):
        return [_without_places(item, manifest) for item in value]
    return _AN_INPUT if isinstance(value, str) and value in manifest.provenance["inputs"] else value


def _was(name: str, old: Any, new: Any) -> str:
    brief = reprlib.Repr()
    brief.maxstring = 80
    return f"{name} was {brief.repr(old)} and is now {brief.repr(new)}"
