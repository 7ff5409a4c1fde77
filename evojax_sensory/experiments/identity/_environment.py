"""The software and the machine that a fingerprint is made with."""

import functools
import hashlib
import importlib.util
import platform
from collections.abc import Iterable
from contextlib import suppress
from importlib import metadata
from pathlib import Path

import jax
import numpy as np

from ..._catalogue import registered
from ..design import OUR_PACKAGES
from ..store import Environment, Versions

_LIBRARIES = "jax", "jaxlib", "equinox", "numpy", "scipy", "optax", "evosax"


def environment(task: str | None) -> Environment:
    """`task` is named as the command would name it. If it is a plug-in, its package counts too."""
    processor = np.show_config(mode="dicts")["SIMD Extensions"].get("found", [])
    machine = [platform.machine(), *processor, jax.default_backend(), jax.dtypes.canonicalize_dtype(float).name]
    return Environment(dict(_versions(task)), " ".join(machine))


@functools.cache
def _versions(task: str | None) -> Versions:
    versions = {"python": platform.python_version()}
    entry = registered("tasks").get(task or "")
    plugins = [entry.dist.name] if entry and entry.dist else []
    for name in ("evojax-sensory", *_LIBRARIES, *plugins):
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    # Most people install from a clone, whose code changes more often than its number.
    versions["evojax-sensory"] += f"+{_digest_of_packages(OUR_PACKAGES)}"
    return versions


def _digest_of_packages(names: Iterable[str]) -> str:
    digest = hashlib.sha256()
    for spec in filter(None, map(importlib.util.find_spec, names)):
        for file in sorted(Path(spec.origin or "").parent.rglob("*.py")):
            digest.update(file.read_bytes())
    return digest.hexdigest()[:8]
