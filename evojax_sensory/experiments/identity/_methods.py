"""Digests of the user's own code in each method of a task and its algorithm."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import equinox as eqx
import jax
import jax.random as jr

from ...engine import Evolution, column, tasks_by_role
from ...errors import listed
from ...settings import Configurable, describe_settings
from ...task import FOCAL, Task
from ..store import is_plain
from ._own_code import digest_of_code

_OF_LIFE = "stimuli", "score", "at_moment", "partners_met", "meet_partners"
_OF_EVOLUTION = "individual", "gene_kinds", "stage_count", "meets_criterion", "objectives_of", "yardstick"
_OF_ALGORITHMS = "init", "breed", "aims", "members"
_PYTHON = f" in Python {sys.version_info.major}.{sys.version_info.minor}"  # whose bytecode is its own


def living_code(task: Task) -> dict[str, str]:
    digests: dict[str, str] = {}
    for role, of_role in tasks_by_role(task).items():
        digests |= _of_methods(of_role, _OF_LIFE, role)
        for name, value in _python_values(of_role).items():
            digests[column(role, name) + _PYTHON] = digest_of_code([value])
    return digests


def evolving_code(cell: Evolution) -> dict[str, str]:
    digests = living_code(cell.task)
    for role, task in tasks_by_role(cell.task).items():
        digests |= _of_methods(task, _OF_EVOLUTION, role)
    algorithm = cell.algorithm
    roots = [*(getattr(type(algorithm), name) for name in _OF_ALGORITHMS), *_python_values(algorithm).values()]
    return digests | {"the algorithm" + _PYTHON: digest_of_code(roots, _classes_in(algorithm))}


def probing_code(task: Task) -> dict[str, str]:
    """`answer_probe` cannot be traced before there is a probe, so only its code can be compared."""
    if type(task).answer_probe is Task.answer_probe:
        return {}
    return _of_methods(task, ["answer_probe"], FOCAL)


def changed_code(stored: Mapping[str, str], today: Mapping[str, str]) -> str | None:
    """Names the methods and settings that both know, and that differ."""
    names = [name.removesuffix(_PYTHON) for name, digest in today.items() if stored.get(name, digest) != digest]
    return f"{listed(names, most=4)} {'has' if len(names) == 1 else 'have'} been edited" if names else None


def _of_methods(task: Task, names: Iterable[str], role: str) -> dict[str, str]:
    founder = eqx.filter_eval_shape(lambda: task.individual(jr.key(0)))
    classes = _classes_in((task, founder))
    settings = {name.rpartition(".")[2]: value for name, value in _python_values(task).items()}
    return {
        column(role, name) + _PYTHON: digest_of_code([getattr(type(task), name)], classes, settings) for name in names
    }


def _python_values(subject: Configurable) -> dict[str, Any]:
    """The settings that experiment.toml cannot hold, such as functions and arrays."""
    return {name: each.value for name, each in describe_settings(subject).items() if not is_plain(each.value)}


def _classes_in(tree: Any) -> list[type]:
    return list(dict.fromkeys(_node_types(jax.tree.structure(tree))))


def _node_types(structure: Any) -> Iterator[type]:
    if (node := structure.node_data()) is not None:
        yield node[0]
    for child in structure.children():
        yield from _node_types(child)
