"""Finds the files that an experiment's settings name, and digests them."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

import jax

from ..store import Folder, is_plain

_LONGEST_SUFFIX = 6  # with its dot
_LONGEST_NAME = 250  # beyond which asking the system for the file may be an error


def digests_of_files(values: Iterable[object]) -> dict[str, str]:
    """A digest of each file or folder among the values of settings, by its path."""
    leaves = jax.tree.leaves([value for value in values if is_plain(value)])
    paths = [str(leaf) for leaf in dict.fromkeys(leaves) if _names_a_file(leaf)]
    return {path: _digest_of(Path(path)) for path in paths}


def _names_a_file(value: object) -> bool:
    """Text may, since not every task declares its files as paths."""
    if not isinstance(value, str):
        return isinstance(value, Path)
    looks_like_one = "." in value[-_LONGEST_SUFFIX:] and len(value) < _LONGEST_NAME
    return looks_like_one and Path(value).is_file()


def _digest_of(path: Path) -> str:
    if path.is_dir():
        return _digest_of_folder(path)
    return _digest_of_file(path) if path.exists() else "absent"


def _digest_of_folder(folder: Path) -> str:
    # A result folder may sit among the recordings that it was evolved on.
    result_folders = {manifest.parent for manifest in folder.rglob(Folder.MANIFEST)}
    digest = hashlib.sha256()
    for file in sorted(folder.rglob("[!.]*")):
        if file.is_file() and result_folders.isdisjoint(file.parents):
            name = file.relative_to(folder).as_posix()
            digest.update(f"{name}{_digest_of_file(file)}".encode())
    return digest.hexdigest()


def _digest_of_file(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
