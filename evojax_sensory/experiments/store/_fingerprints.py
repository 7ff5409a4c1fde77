"""fingerprints/: digests of what each cell computes, in a file for each environment that has worked on the folder."""

import hashlib
import json
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import InputError
from ._folder import Folder
from ._provenance import Versions
from ._rereading import again_if_replaced
from ._writing import write_json

_NAME_DIGITS = 12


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
    """What a whole experiment computes in one environment."""

    environment: Environment
    cells: list[CellFingerprints]
    own_code: dict[str, str]  # for each method, a digest of the user's own code that it runs


@again_if_replaced
def read_fingerprints(folder: Folder) -> list[Fingerprints]:
    """Read those of every environment, the earliest first."""
    found = []
    for file in _files(folder):
        try:
            found.append(_from_document(json.loads(file.read_bytes())))
        except (ValueError, KeyError):
            raise InputError(f"{file} is damaged. Copy it again from the original results, or delete it.") from None
    return found


def write_fingerprints(fingerprints: Fingerprints, folder: Folder) -> None:
    """They take the place of those of the same environment, if there are any."""
    write_json(_file_for(fingerprints.environment, folder), _as_document(fingerprints))


def _files(folder: Folder) -> list[Path]:
    return sorted(folder.fingerprints_path.glob("[0-9]*.json"))


def _file_for(environment: Environment, folder: Folder) -> Path:
    """Files are named by their place in the order of use, and by a digest of their environment."""
    digest = hashlib.sha256(json.dumps(environment).encode()).hexdigest()[:_NAME_DIGITS]
    earlier = _files(folder)
    for file in earlier:
        if file.stem.endswith(digest):
            return file
    return folder.fingerprints_path / f"{len(earlier) + 1:03}-{digest}.json"


def _as_document(fingerprints: Fingerprints) -> dict[str, Any]:
    """Many cells share their programs. So those are listed once, and a cell has their index in the list."""
    indices: dict[tuple[tuple[str, str], ...], int] = {}

    def entry(fingerprint: Fingerprint) -> list[int | str]:
        programs = tuple(fingerprint.programs.items())
        if programs not in indices:
            indices[programs] = len(indices)
        return [indices[programs], fingerprint.values]

    cells = [{"life": entry(cell.life), "evolution": entry(cell.evolution)} for cell in fingerprints.cells]
    return {
        "versions": fingerprints.environment.versions,
        "machine": fingerprints.environment.machine,
        "own_code": fingerprints.own_code,
        "programs": [dict(programs) for programs in indices],
        "cells": cells,
    }


def _from_document(document: dict[str, Any]) -> Fingerprints:
    def fingerprint(index: int, values: str) -> Fingerprint:
        return Fingerprint(document["programs"][index], values)

    cells = [
        CellFingerprints(life=fingerprint(*cell["life"]), evolution=fingerprint(*cell["evolution"]))
        for cell in document["cells"]
    ]
    return Fingerprints(Environment(document["versions"], document["machine"]), cells, document["own_code"])
