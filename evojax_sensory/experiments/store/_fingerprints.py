"""fingerprints/: digests of what each cell computes, in a file for each environment that has worked on the folder."""

import hashlib
import json
from typing import Any, NamedTuple

from ...errors import InputError
from ._folder import Folder
from ._rereading import again_if_replaced
from ._shards import Versions
from ._writing import write_atomically


class Fingerprint(NamedTuple):
    programs: dict[str, str]  # a digest for each part of the computation, by the part's name
    values: str  # a digest of the settings and inputs that those programs read


class CellFingerprints(NamedTuple):
    life: Fingerprint  # what an animal meets, and what it does
    evolution: Fingerprint  # how a population is founded, bred and judged


class Environment(NamedTuple):
    """In two environments, the same task may be traced to other programs, or read its inputs with other rounding."""

    versions: Versions
    machine: str


class Fingerprints(NamedTuple):
    environment: Environment
    cells: list[CellFingerprints]
    own_code: dict[str, str]  # for each method, a digest of the user's own code that it runs


@again_if_replaced
def read_fingerprints(folder: Folder) -> list[Fingerprints]:
    """The earliest first."""
    found = []
    for file in sorted(folder.fingerprints_path.glob("[0-9]*.json")):
        try:
            found.append(_from_document(json.loads(file.read_bytes())))
        except (ValueError, KeyError):
            raise InputError(f"{file} is damaged. Copy it again from the original results, or delete it.") from None
    return found


def write_fingerprints(fingerprints: Fingerprints, folder: Folder) -> None:
    """In place of those of the same environment, if there are any."""
    document = _as_document(fingerprints)
    environment = hashlib.sha256(json.dumps(fingerprints.environment).encode()).hexdigest()[:12]
    earlier = sorted(folder.fingerprints_path.glob("[0-9]*.json"))
    same = [file for file in earlier if file.stem.endswith(environment)]
    file = same[0] if same else folder.fingerprints_path / f"{len(earlier) + 1:03}-{environment}.json"
    with write_atomically(file) as partial:
        partial.write_text(json.dumps(document))


def _as_document(fingerprints: Fingerprints) -> dict[str, Any]:
    places: dict[tuple[tuple[str, str], ...], int] = {}  # many cells share their programs

    def entry(fingerprint: Fingerprint) -> list[Any]:
        place = places.setdefault(tuple(fingerprint.programs.items()), len(places))
        return [place, fingerprint.values]

    cells = [{"life": entry(cell.life), "evolution": entry(cell.evolution)} for cell in fingerprints.cells]
    return {
        "versions": fingerprints.environment.versions,
        "machine": fingerprints.environment.machine,
        "own_code": fingerprints.own_code,
        "programs": [dict(programs) for programs in places],
        "cells": cells,
    }


def _from_document(document: dict[str, Any]) -> Fingerprints:
    def fingerprint(place: int, values: str) -> Fingerprint:
        return Fingerprint(document["programs"][place], values)

    cells = [
        CellFingerprints(life=fingerprint(*cell["life"]), evolution=fingerprint(*cell["evolution"]))
        for cell in document["cells"]
    ]
    return Fingerprints(Environment(document["versions"], document["machine"]), cells, document["own_code"])
