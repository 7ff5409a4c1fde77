"""Files of plain arrays, which hold no pickles."""

import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from jaxtyping import ArrayLike
from numpy.typing import NDArray

from ...errors import InputError
from ._rereading import again_if_replaced
from ._writing import write_atomically

Arrays = dict[str, NDArray[Any]]


class DamagedFile(Exception):
    """A file of arrays is there, but cannot be read. Its path is the message."""


def write_arrays(path: Path, arrays: Arrays) -> None:
    with write_atomically(path) as file, file.open("wb") as stream:
        np.savez(stream, allow_pickle=False, **arrays)


@again_if_replaced
def read_arrays(path: Path, skipping: tuple[str, ...] = ()) -> Arrays:
    """Read all arrays, except those whose names begin with one of `skipping`."""
    try:
        with path.open("rb") as stream, np.load(stream) as file:
            return {name: file[name] for name in file.files if not name.startswith(skipping)}
    except (zipfile.BadZipFile, EOFError, ValueError) as error:
        raise DamagedFile(path) from error


def read_needed_arrays(path: Path) -> Arrays:
    """Read a file that running the experiment again would not restore."""
    try:
        return read_arrays(path)
    except (DamagedFile, FileNotFoundError):
        raise InputError(f"{path} is missing or damaged. Copy it again from the original results.") from None


def under(prefix: str, arrays: Arrays) -> Arrays:
    """The arrays whose names begin with `prefix`, by the rest of their names."""
    return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}


def prefixed(prefix: str, arrays: Mapping[str, ArrayLike]) -> Arrays:
    """The inverse of `under`."""
    return {prefix + name: np.asarray(array) for name, array in arrays.items()}
