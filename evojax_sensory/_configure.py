"""The JAX settings that must be made before its first operation."""

import functools
import os
import warnings

import jax
import platformdirs
import psutil

from .compiler import rewrites_are_allowed
from .errors import InputError, notify

_CACHE_BYTES = 2**30


def configure(cores: int | None = None) -> None:
    """Let JAX use every core, multiply in full float32, and keep compiled programs on disk. Call it first.

    `evolve` and the command call it themselves. A device count, a precision or a cache folder that has already
    been chosen, through JAX's own settings or environment variables, is left as it is. So is the
    `xla_backend_extra_options` of `XLA_FLAGS`, which it otherwise sets, unless plain JAX is in use.

    Args:
        cores: how many cores to use; by default, all that this process may run on.
    """
    if cores is not None and cores < 1:
        raise InputError(f"cores must be at least 1, got {cores}.")
    _cache_compilations()
    if jax.config.jax_default_matmul_precision is None:  # type: ignore[attr-defined]
        jax.config.update("jax_default_matmul_precision", "highest")  # a GPU would probe in 10 bits what evolved in 24
    flags = os.environ.get("XLA_FLAGS", "")
    # One of XLA's code generators makes running sums five times slower.
    if rewrites_are_allowed() and "xla_backend_extra_options" not in flags:
        os.environ["XLA_FLAGS"] = f"{flags} --xla_backend_extra_options=xla_cpu_disable_tiled_emitter".strip()
    chosen = jax.config.jax_num_cpu_devices > 0 or "xla_force_host_platform_device_count" in flags  # type: ignore[attr-defined]
    if cores is None and chosen:
        return
    cores = cores or usable_cores()
    try:
        jax.config.update("jax_num_cpu_devices", cores)
    except RuntimeError:
        if jax.default_backend() == "cpu" and jax.device_count() != cores:
            _say_too_late(jax.device_count(), cores)


def usable_cores() -> int:
    process = psutil.Process()
    return len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count() or 1


@functools.cache
def _say_too_late(used: int, wanted: int) -> None:
    notify(
        f"JAX had already started, so evolution runs on {used} CPU device(s) instead of {wanted}. To use "
        "every core, call evojax_sensory.configure() before anything else uses JAX."
    )


@functools.cache
def _cache_compilations() -> None:
    if jax.config.jax_compilation_cache_dir is not None:  # type: ignore[attr-defined]
        return
    jax.config.update("jax_compilation_cache_dir", str(platformdirs.user_cache_path("evojax-sensory") / "compiled"))
    jax.config.update("jax_compilation_cache_max_size", _CACHE_BYTES)
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.1)
    # A cache that is read-only or damaged only costs the time to compile again.
    warnings.filterwarnings("ignore", message="Error (reading|writing) persistent compilation cache")
