"""An experiment as its folder will describe it."""

import datetime
import sys
from pathlib import Path
from typing import Any

import jax.numpy as jnp

from ...engine import matmul_precision
from ...settings import Configurable, describe_settings, kind_of
from ..design import Experiment, summary_of
from ..store import Manifest, Provenance, as_toml_value, is_plain
from ._environment import environment
from ._input_files import digests_of_files


def manifest_of(experiment: Experiment, founders_digest: str | None) -> Manifest:
    """`founders_digest` stands for the populations that the runs are founded from, if they are."""
    base = experiment.base
    task = experiment.source
    if task is None:
        task = _source_in_script(type(base.task))
    return Manifest(
        task=task,
        schedule=_plain_settings(base.schedule),
        settings=_plain_settings(base.task),
        algorithm=_algorithm_table(experiment),
        cells=[_as_toml_table(cell) for cell in experiment.cells],
        provenance=_provenance(experiment, founders_digest),
        stages=base.stages,
    )


def _provenance(experiment: Experiment, founders_digest: str | None) -> Provenance:
    task = experiment.base.task
    python_settings = []
    for subject in experiment.base.parts.values():
        python_settings += _python_settings(subject)
    provenance = Provenance(
        task_class=type(task).__qualname__,
        task_summary=summary_of(type(task)),
        started=datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        float=jnp.dtype(jnp.result_type(float)).name,
        products=matmul_precision(),
        versions=environment(experiment.source).versions,
        algorithm_revisions={kind_of(setup.algorithm): setup.algorithm.revision for setup in experiment.setups},
        units=_units(experiment),
        inputs=_inputs(experiment),
        python_settings=python_settings,
    )
    not_plain = [name for name, setting in describe_settings(task).items() if not is_plain(setting.value)]
    python_defaults = [name for name in not_plain if name not in python_settings]
    if python_defaults:
        provenance["python_defaults"] = python_defaults
    if founders_digest is not None:
        provenance["founding_genes"] = founders_digest
    return provenance


def _algorithm_table(experiment: Experiment) -> dict[str, Any]:
    """It is empty if every cell names its own algorithm."""
    base = experiment.base
    is_the_tasks_setting = "algorithm" in describe_settings(base.task)
    if "algorithm" in _swept_everywhere(experiment) and not is_the_tasks_setting:
        return {}
    return {"kind": kind_of(base.algorithm), **_plain_settings(base.algorithm)}


def _swept_everywhere(experiment: Experiment) -> set[str]:
    first, *others = experiment.cells
    return set(first).intersection(*others)


def _as_toml_table(values: dict[str, Any]) -> dict[str, Any]:
    return {name: as_toml_value(value) for name, value in values.items()}


def _plain_settings(subject: Configurable) -> dict[str, Any]:
    settings = describe_settings(subject)
    return _as_toml_table({name: setting.value for name, setting in settings.items() if is_plain(setting.value)})


def _python_settings(subject: Configurable) -> list[str]:
    """The settings that were given a value that TOML cannot hold, such as a function or an array."""
    defaults = describe_settings(type(subject))
    names = []
    for name, setting in describe_settings(subject).items():
        is_default = name in defaults and setting.value is defaults[name].value
        if not is_plain(setting.value) and not is_default:
            names.append(name)
    return names


def _units(experiment: Experiment) -> dict[str, str]:
    """The task comes last, so that a name which it shares with another part has the task's unit."""
    units = {}
    for subject in reversed(experiment.base.parts.values()):
        for name, setting in describe_settings(subject).items():
            if setting.declared.unit:
                units[name] = setting.declared.unit
    return units


def _source_in_script(task: type) -> str | None:
    """The command can read a task from the script that is running, as far as its call to evolve."""
    script = sys.modules["__main__"]
    file = getattr(script, "__file__", "")
    is_a_script = file.endswith(".py") and not script.__package__
    defines_the_task = task.__module__ == "__main__" and getattr(script, task.__name__, None) is task
    if is_a_script and defines_the_task:
        return f"{Path(file).absolute()}:{task.__name__}"
    return None


def _inputs(experiment: Experiment) -> dict[str, str]:
    unused = _swept_everywhere(experiment)
    values = [setting.value for name, setting in describe_settings(experiment.base.task).items() if name not in unused]
    for cell in experiment.cells:
        values += cell.values()
    inputs = digests_of_files(values)
    if (founders := experiment.schedule.founders) is not None:
        inputs[str(founders)] = "results"  # which are known by their genes
    return inputs
