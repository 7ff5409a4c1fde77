"""An experiment as its folder will describe it."""

import datetime
import hashlib
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp

from ...settings import Configurable, describe_settings
from ..design import Experiment, summary_of
from ..store import Folder, Manifest, Provenance, as_toml_value, is_plain
from ._environment import environment


def manifest_of(experiment: Experiment, founding_genes: str | None) -> Manifest:
    """`founding_genes` is a digest of the populations that the runs are founded from, if they are."""
    base = experiment.base
    plain = {owner: _plain_settings(subject) for owner, subject in base.parts.items()}
    swept_everywhere = set.intersection(*map(set, experiment.cells))
    algorithms = {_kind(setup.algorithm): setup.algorithm for setup in experiment.setups}
    provenance = Provenance(
        task_class=type(base.task).__qualname__,
        task_summary=summary_of(type(base.task)),
        started=datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        float=jnp.dtype(jnp.result_type(float)).name,
        products=jax.config.jax_default_matmul_precision or "highest",  # type: ignore[attr-defined]
        versions=environment(experiment.source).versions,
        algorithm_revisions={kind: algorithm.revision for kind, algorithm in algorithms.items()},
        units=_units(experiment),
        inputs=_inputs(experiment, swept_everywhere),
        python_settings=[name for subject in base.parts.values() for name in _python_settings(subject)],
    )
    given = provenance["python_settings"]
    if defaults := [name for name in describe_settings(base.task) if name not in plain["task"] and name not in given]:
        provenance["python_defaults"] = defaults
    if founding_genes is not None:
        provenance["founding_genes"] = founding_genes
    algorithm_is_swept = "algorithm" in swept_everywhere and "algorithm" not in describe_settings(base.task)
    return Manifest(
        task=experiment.source or _in_script(type(base.task)),
        schedule=plain["schedule"],
        settings=plain["task"],
        algorithm={} if algorithm_is_swept else {"kind": _kind(base.algorithm), **plain["algorithm"]},
        cells=[{name: as_toml_value(value) for name, value in cell.items()} for cell in experiment.cells],
        provenance=provenance,
        stages=base.stages,
    )


def _kind(algorithm: Configurable) -> str:
    return getattr(algorithm, "kind", type(algorithm).__qualname__)


def _plain_settings(subject: Configurable) -> dict[str, Any]:
    described = describe_settings(subject).items()
    return {name: as_toml_value(each.value) for name, each in described if is_plain(each.value)}


def _python_settings(subject: Configurable) -> list[str]:
    """Those that were given a value that TOML cannot hold, such as a function or an array."""
    defaults = describe_settings(type(subject))
    return [
        name
        for name, each in describe_settings(subject).items()
        if not is_plain(each.value) and (name not in defaults or each.value is not defaults[name].value)
    ]


def _units(experiment: Experiment) -> dict[str, str]:
    return {
        name: each.declared.unit
        for subject in reversed(experiment.base.parts.values())
        for name, each in describe_settings(subject).items()
        if each.declared.unit
    }


def _in_script(task: type) -> str | None:
    """The command can read a task from the script that is running, as far as its call to evolve."""
    script = sys.modules["__main__"]
    file = getattr(script, "__file__", "")
    if file.endswith(".py") and not script.__package__ and getattr(script, task.__name__, None) is task:
        return f"{Path(file).absolute()}:{task.__name__}" if task.__module__ == "__main__" else None
    return None


def _inputs(experiment: Experiment, swept_everywhere: set[str]) -> dict[str, str]:
    settings = describe_settings(experiment.base.task)
    values = [each.value for name, each in settings.items() if name not in swept_everywhere]
    values += [value for cell in experiment.cells for value in cell.values()]
    inputs = {name: _digest_of_files(Path(name)) for name in _paths_among(values)}
    if (founders := experiment.schedule.founders) is not None:
        inputs[str(founders)] = "results"  # which are known by their genes
    return inputs


def _paths_among(values: Iterable[Any]) -> list[str]:
    """Every `Path`, and text that names a file, since not every task declares its files as paths."""

    def names_a_file(leaf: Any) -> bool:
        return isinstance(leaf, str) and "." in leaf[-6:] and len(leaf) < 250 and Path(leaf).is_file()

    leaves = dict.fromkeys(leaf for value in values if is_plain(value) for leaf in jax.tree.leaves(value))
    return [str(leaf) for leaf in leaves if isinstance(leaf, Path) or names_a_file(leaf)]


def _digest_of_files(path: Path) -> str:
    if not path.is_dir():
        return _digest_of_file(path) if path.exists() else "absent"
    # A result folder may sit among the recordings that it was evolved on.
    results = {manifest.parent for manifest in path.rglob(Folder.MANIFEST)}
    digest = hashlib.sha256()
    for file in sorted(path.rglob("[!.]*")):
        if file.is_file() and results.isdisjoint(file.parents):
            digest.update(f"{file.relative_to(path).as_posix()}{_digest_of_file(file)}".encode())
    return digest.hexdigest()


def _digest_of_file(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
