"""The one JAX setting that holds for the whole process: how many CPU devices there are."""

import functools
import os
from pathlib import Path

import jax

from ..errors import InputError, notify
from ._machine import usable_cores


def configure(cores: int | None = None) -> None:
    """Let JAX use every core, by making each a device. Call it before anything else uses JAX.

    `evolve` and the command call it themselves. A device count that has already been chosen, through JAX's own
    settings or environment variables, is left as it is. Nothing else about JAX changes.

    Args:
        cores: how many cores to use; by default, all that this process, its container and its Slurm job may use.
    """
    if cores is not None and cores < 1:
        raise InputError(f"cores must be at least 1, got {cores}.")
    if cores is None:
        if _device_count_is_chosen():
            return
        cores = usable_cores()
    try:
        jax.config.update("jax_num_cpu_devices", cores)
    except RuntimeError:
        if jax.default_backend() == "cpu" and jax.device_count() != cores:
            _say_too_late(jax.device_count(), cores)


def _device_count_is_chosen() -> bool:
    in_flags = "xla_force_host_platform_device_count" in _xla_flags()
    return in_flags or jax.config.jax_num_cpu_devices > 0  # type: ignore[attr-defined]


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
