"""The JAX settings that must be made before its first operation."""

import functools
import os
from pathlib import Path

import jax

from ._compile_cache import cache_compilations
from ._machine import usable_cores
from .compiler import rewrites_are_allowed
from .errors import InputError, notify

# One of XLA's code generators makes running sums five times slower.
_WITHOUT_TILED_EMITTER = "--xla_backend_extra_options=xla_cpu_disable_tiled_emitter"


def configure(cores: int | None = None) -> None:
    """Let JAX use every core, multiply in full float32, and keep compiled programs on disk. Call it first.

    `evolve` and the command call it themselves. A device count, a precision or a cache folder that has already
    been chosen, through JAX's own settings or environment variables, is left as it is. So is the
    `xla_backend_extra_options` of `XLA_FLAGS`, which it otherwise sets, unless plain JAX is in use.

    Args:
        cores: how many cores to use; by default, all that this process, its container and its Slurm job may use.
    """
    if cores is not None and cores < 1:
        raise InputError(f"cores must be at least 1, got {cores}.")
    cache_compilations()
    if jax.config.jax_default_matmul_precision is None:  # type: ignore[attr-defined]
        jax.config.update("jax_default_matmul_precision", "highest")  # a GPU would probe in 10 bits what evolved in 24
    flags = _xla_flags()
    if rewrites_are_allowed() and "xla_backend_extra_options" not in flags:
        os.environ["XLA_FLAGS"] = f"{_WITHOUT_TILED_EMITTER} {flags}".strip()
    chosen = jax.config.jax_num_cpu_devices > 0 or "xla_force_host_platform_device_count" in flags  # type: ignore[attr-defined]
    if cores is None and chosen:
        return
    cores = cores or usable_cores()
    try:
        jax.config.update("jax_num_cpu_devices", cores)
    except RuntimeError:
        if jax.default_backend() == "cpu" and jax.device_count() != cores:
            _say_too_late(jax.device_count(), cores)


def _xla_flags() -> str:
    """XLA takes a value that does not begin with a dash for the name of a file that holds the flags."""
    value = os.environ.get("XLA_FLAGS", "")
    if not value.strip() or value.lstrip().startswith("-"):
        return value
    try:
        return os.fsdecode(Path(value).read_bytes())
    except OSError as error:
        raise InputError(
            f"XLA_FLAGS names the file {value!r}, which cannot be read: {error.strerror}. Give a file of flags, or "
            "flags that begin with --."
        ) from None


@functools.cache
def _say_too_late(used: int, wanted: int) -> None:
    notify(
        f"JAX had already started, so evolution runs on {used} CPU device(s) instead of {wanted}. To use "
        "every core, call evojax_sensory.configure() before anything else uses JAX."
    )
