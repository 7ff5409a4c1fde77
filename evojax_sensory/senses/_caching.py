"""Reading a file once for all the cells of a sweep."""

import functools
import hashlib
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from ._files import visible_files

F = TypeVar("F", bound=Callable[..., Any])
_KEPT = 32


def read_once(read: F) -> F:
    """Remember what a function of paths, arrays and hashable values gave, until one of the files changes.

    Callers share its result, and must not change it.
    """
    kept: dict[Hashable, Any] = {}

    @functools.wraps(read)
    def remembering(*arguments: Any, **named: Any) -> Any:
        if (key := tuple(map(_mark, (*arguments, *named, *named.values())))) not in kept:
            kept[key] = read(*arguments, **named)
            if len(kept) > _KEPT:
                del kept[next(iter(kept))]
        return kept[key]

    return remembering  # type: ignore[return-value]


def _mark(argument: Any) -> Hashable:
    if isinstance(argument, Path) and argument.exists():
        files = visible_files(argument) if argument.is_dir() else [argument]
        return argument, *((file, (stamp := file.stat()).st_mtime_ns, stamp.st_size) for file in files)
    return (
        (argument.shape, hashlib.sha256(np.ascontiguousarray(argument).data).digest())
        if isinstance(argument, np.ndarray)
        else argument
    )
