"""What an experiment was made from, so that a changed one is never mistaken for it."""

import ast
import datetime
import hashlib
import inspect
import platform
import re
import sys
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path
from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np

from ...compiler import Target
from ...engine import Run
from ...settings import Configurable, describe_settings
from ..design import Experiment, summary_of
from ..store import Folder, Manifest, as_toml_value, is_plain

_PACKAGES = "evojax-sensory", "jax", "jaxlib", "equinox", "numpy"


def manifest_of(experiment: Experiment, began_plain: bool) -> Manifest:
    """`began_plain` keeps the way in which a script's task is traced for its digest, whichever path it later takes."""
    base = experiment.base
    values = {owner: _values(subject) for owner, subject in base.parts.items()}
    plain = {owner: {key: as_toml_value(x) for key, x in own.items() if is_plain(x)} for owner, own in values.items()}
    swept_everywhere = set.intersection(*map(set, experiment.cells))
    unswept = [value for name, value in values["task"].items() if name not in swept_everywhere]
    used = unswept + [value for cell in experiment.cells for value in cell.values()]
    inputs = {str(path): _digest_files(path) for path in _paths(used)}
    if base.schedule.founders is not None:
        inputs[str(base.schedule.founders)] = _digest_files(Folder(base.schedule.founders).manifest_path)
    provenance = {
        "task_class": type(base.task).__qualname__,
        "task_source": _digest_source(experiment, Target("cpu", plain=began_plain)),
        "began_plain": began_plain,
        "float": jnp.dtype(jnp.result_type(float)).name,
        "started": datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        "versions": {"python": platform.python_version()} | {name: metadata.version(name) for name in _PACKAGES},
        "task_summary": summary_of(type(base.task)),
        "units": {
            name: each.declared.unit
            for subject in reversed(base.parts.values())
            for name, each in describe_settings(subject).items()
            if each.declared.unit
        },
        "inputs": inputs,
        "python_settings": {key: _digest(x) for own in values.values() for key, x in own.items() if not is_plain(x)},
    }
    cells = [{name: as_toml_value(value) for name, value in cell.items()} for cell in experiment.cells]
    algorithm = {"kind": getattr(base.algorithm, "kind", type(base.algorithm).__qualname__), **plain["algorithm"]}
    algorithm = {} if "algorithm" in swept_everywhere and "algorithm" not in values["task"] else algorithm
    return Manifest(experiment.source, plain["schedule"], plain["task"], algorithm, cells, provenance, base.stages)


def _values(subject: Configurable) -> dict[str, Any]:
    return {name: each.value for name, each in describe_settings(subject).items()}


def _paths(values: Iterable[Any]) -> list[Path]:
    """Every `Path`, and text that names a file, since not every task declares its files as paths."""
    leaves = dict.fromkeys(leaf for value in values if is_plain(value) for leaf in jax.tree.leaves(value))
    named = [Path(leaf) for leaf in leaves if isinstance(leaf, str) and "." in leaf[-6:] and len(leaf) < 250]
    return [leaf for leaf in leaves if isinstance(leaf, Path)] + [path for path in named if path.is_file()]


def _digest_files(path: Path, pattern: str = "[!.]*") -> str:
    def digest(file: Path) -> str:
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()

    if not path.is_dir():
        return digest(path) if path.exists() else "absent"
    # A result folder may sit among the recordings that it was evolved on.
    results = {manifest.parent for manifest in path.rglob(Folder.MANIFEST)}
    files = [file for file in sorted(path.rglob(pattern)) if file.is_file() and results.isdisjoint(file.parents)]
    return _digest([(file.relative_to(path).as_posix(), digest(file)) for file in files])


def _digest_source(experiment: Experiment, target: Target) -> str:
    module = sys.modules.get(type(experiment.base.task).__module__)
    if experiment.source is not None and module is not None:
        file = Path(inspect.getfile(module))
        if module.__package__:
            return _digest_files(file.parent, "*.py")
        return _digest([_digest_files(each) for each in sorted(_with_neighbours(file, set()))])
    # A script or notebook also holds the call to evolve, which may change. There, what is computed decides.
    evolution = experiment.setups[0].evolution
    anatomies = evolution.anatomies()

    def one_generation() -> Any:
        run = Run(evolution, anatomies, jr.key(0), target)
        return run.step(run.found({}))

    jaxpr = jax.make_jaxpr(one_generation)()
    return _digest([str(jaxpr), *(each for each in jaxpr.consts if not _is_key(each))])


def _with_neighbours(file: Path, found: set[Path]) -> set[Path]:
    """A task's file, and the files beside it that it imports."""
    found.add(file)
    for node in ast.walk(ast.parse(file.read_bytes())):
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        names += [node.module] if isinstance(node, ast.ImportFrom) and node.module else []
        for neighbour in (file.parent / f"{name.replace('.', '/')}.py" for name in names):
            if neighbour.is_file() and neighbour not in found:
                _with_neighbours(neighbour, found)
    return found


def _is_key(array: Any) -> bool:
    return bool(jnp.issubdtype(array.dtype, jax.dtypes.prng_key))


def _digest(tree: Any) -> str:
    digest = hashlib.sha256()
    for leaf in jax.tree.leaves(tree):
        if eqx.is_array(leaf):
            digest.update(np.asarray(jr.key_data(leaf) if _is_key(leaf) else leaf).tobytes())
        digest.update(re.sub(r"0x[0-9a-f]+", "", str(getattr(leaf, "shape", leaf))).encode())
    return digest.hexdigest()
