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

_OURS = "evojax-sensory"
_LIBRARIES = ("jax", "jaxlib", "equinox", "numpy", "scipy", "optax", "evosax")
_CODE_DIGITS = 8


def environment(task: str | None) -> Environment:
    """`task` is named as the command would name it. If it is a plug-in, its package counts too."""
    vector_extensions = np.show_config(mode="dicts")["SIMD Extensions"].get("found", [])
    float_type = jax.dtypes.canonicalize_dtype(float).name
    machine = [platform.machine(), *vector_extensions, jax.default_backend(), float_type]
    return Environment(dict(_versions(task)), " ".join(machine))


@functools.cache
def _versions(task: str | None) -> Versions:
    versions = {"python": platform.python_version()}
    packages = [_OURS, *_LIBRARIES]
    entry = None if task is None else registered("tasks").get(task)
    if entry is not None and entry.dist is not None:
        packages.append(entry.dist.name)
    for name in packages:
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    # Most people install from a clone, whose code changes more often than its number.
    versions[_OURS] += f"+{_digest_of_packages(OUR_PACKAGES)}"
    return versions


def _digest_of_packages(names: Iterable[str]) -> str:
    digest = hashlib.sha256()
    for name in names:
        spec = importlib.util.find_spec(name)
        if spec is None or spec.origin is None:
            continue
        for file in sorted(Path(spec.origin).parent.rglob("*.py")):
            digest.update(file.read_bytes())
    return digest.hexdigest()[:_CODE_DIGITS]
