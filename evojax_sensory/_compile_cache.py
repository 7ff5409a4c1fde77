"""JAX's cache of compiled programs on disk: where it is, keeping it sound, and doing without it."""

import contextlib
import functools
from collections.abc import Iterator
from pathlib import Path

import filelock
import jax
import platformdirs
from jax.experimental.compilation_cache import compilation_cache

from .errors import notify

_CACHE_BYTES = 2**30


@functools.cache
def cache_compilations() -> None:
    """In the user's cache folder, unless they have chosen another."""
    if jax.config.jax_compilation_cache_dir is not None:  # type: ignore[attr-defined]
        return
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
        return
    jax.config.update("jax_compilation_cache_dir", str(folder))
    jax.config.update("jax_compilation_cache_max_size", _CACHE_BYTES)
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.1)


def _remove_unfinished_entries(folder: Path) -> None:
    """JAX writes a program and then the time of its last use. One program without that fails every later write."""
    with filelock.FileLock(folder / ".lockfile", timeout=1):  # which JAX holds while it writes
        names = {file.name for file in folder.iterdir()}
        for name in names:
            if name.endswith("-cache") and name.removesuffix("-cache") + "-atime" not in names:
                (folder / name).unlink(missing_ok=True)


@contextlib.contextmanager
def without_compile_cache() -> Iterator[None]:
    was_enabled = jax.config.jax_enable_compilation_cache  # type: ignore[attr-defined]
    _enable(False)
    try:
        yield
    finally:
        _enable(was_enabled)


def _enable(wanted: bool) -> None:
    jax.config.update("jax_enable_compilation_cache", wanted)
    compilation_cache.reset_cache()  # or JAX keeps to what the setting was when it first compiled
