"""Reading a file once for all the cells of a sweep."""

import copy
import functools
import hashlib
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any, NamedTuple, ParamSpec, TypeVar, cast

import numpy as np

from ...errors import recorded_warnings, repeat_warnings
from ._folders import visible_files

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_MOST_ENTRIES = 32


class _Entry(NamedTuple):
    result: object
    notices: list[Warning]


class _FileStamp(NamedTuple):
    path: Path
    modified_ns: int
    size: int


def read_once(read: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Cache a function of `Path`s, NumPy arrays and hashable values, until one of the files changes.

    Every call gives the function's notices, and a result that no other caller can change: its NumPy arrays are
    read-only, and all else in it is a copy. The last 32 results are kept.

    Example:
        >>> @read_once
        ... def read_levels(count):
        ...     print("reading")
        ...     return {"levels": np.arange(count)}
        >>> read_levels(3).clear()
        reading
        >>> read_levels(3)
        {'levels': array([0, 1, 2])}
    """
    cache: dict[Hashable, _Entry] = {}

    @functools.wraps(read)
    def cached(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        positional = tuple(_key_of(argument) for argument in args)
        named = tuple((name, _key_of(argument)) for name, argument in kwargs.items())
        key = (positional, named)
        if key in cache:
            repeat_warnings(cache[key].notices)
        else:
            with recorded_warnings() as notices:
                result = read(*args, **kwargs)
            if len(cache) == _MOST_ENTRIES:
                oldest = next(iter(cache))
                del cache[oldest]
            cache[key] = _Entry(result, notices)
        return cast(_Result, _safe_copy(cache[key].result))

    return cached


def _key_of(argument: object) -> Hashable:
    """A hashable value that changes when the argument's contents do."""
    if isinstance(argument, Path) and argument.exists():
        files = visible_files(argument) if argument.is_dir() else [argument]
        return argument, tuple(_stamp_of(file) for file in files)
    if isinstance(argument, np.ndarray):
        digest = hashlib.sha256(np.ascontiguousarray(argument).data).digest()
        return argument.shape, argument.dtype, digest
    return argument


def _stamp_of(file: Path) -> _FileStamp:
    status = file.stat()
    return _FileStamp(file, status.st_mtime_ns, status.st_size)


def _safe_copy(value: Any) -> Any:
    """A deep copy, except that arrays of numbers or text, which may be large, are shared as read-only views."""
    if isinstance(value, np.ndarray) and value.dtype != object:
        return _read_only(value)
    if type(value) is dict:
        return {key: _safe_copy(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(_safe_copy(item) for item in value)
    if isinstance(value, tuple) and hasattr(value, "_make"):  # a NamedTuple
        return value._make(_safe_copy(item) for item in value)
    return copy.deepcopy(value)


def _read_only(array: np.ndarray) -> np.ndarray:
    view = array.view()
    view.flags.writeable = False
    return view
