"""JAX's cache of compiled programs on disk: using ours for a while, keeping it sound, and doing without it."""

import contextlib
import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import filelock
import jax
import platformdirs
from jax.experimental.compilation_cache import compilation_cache

from ..errors import notify

_CACHE_BYTES = 2**30
_SECONDS_WORTH_CACHING = 0.1


@contextlib.contextmanager
def cached_on_disk() -> Iterator[None]:
    """Meanwhile, compiled programs are kept in the user's cache folder, unless another is already in use."""
    has_a_cache = jax.config.jax_compilation_cache_dir is not None  # type: ignore[attr-defined]
    folder = None if has_a_cache else _our_folder()
    if folder is None:
        yield
        return
    with _cache_settings(
        jax_compilation_cache_dir=str(folder),
        jax_compilation_cache_max_size=_CACHE_BYTES,
        jax_persistent_cache_min_compile_time_secs=_SECONDS_WORTH_CACHING,
    ):
        yield


def without_compile_cache() -> contextlib.AbstractContextManager[None]:
    return _cache_settings(jax_enable_compilation_cache=False)


@contextlib.contextmanager
def _cache_settings(**settings: Any) -> Iterator[None]:
    """JAX has one cache for all threads, so its context managers, which hold for one thread, would not do."""
    before = {name: getattr(jax.config, name) for name in settings}
    _apply(settings)
    try:
        yield
    finally:
        _apply(before)


def _apply(settings: dict[str, Any]) -> None:
    for name, value in settings.items():
        jax.config.update(name, value)
    compilation_cache.reset_cache()  # or JAX keeps to the settings with which it first compiled


@functools.cache
def _our_folder() -> Path | None:
    """Made and tidied once in each process. None if it cannot be written to."""
    folder = platformdirs.user_cache_path("evojax-sensory") / "compiled"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _remove_unfinished_entries(folder)
    except filelock.Timeout:
        pass  # other processes are busy there, and the next to start will tidy it
    except OSError as error:
        notify(
            f"Compiled programs cannot be kept in {folder} ({error.strerror}), so every command compiles anew. "
            "Set JAX_COMPILATION_CACHE_DIR to a folder that can be written to."
        )
        return None
    return folder


def _remove_unfinished_entries(folder: Path) -> None:
    """JAX writes a program and then the time of its last use. One program without that fails every later write."""
    with filelock.FileLock(folder / ".lockfile", timeout=1):  # which JAX holds while it writes
        programs = {file.name.removesuffix("-cache") for file in folder.glob("*-cache")}
        timed = {file.name.removesuffix("-atime") for file in folder.glob("*-atime")}
        for program in programs - timed:
            (folder / f"{program}-cache").unlink(missing_ok=True)
