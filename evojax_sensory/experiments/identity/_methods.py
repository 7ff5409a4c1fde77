"""Digests of the user's own code in each method of a task and its algorithm."""

import sys
from collections.abc import Iterable, Iterator, Mapping

import equinox as eqx
import jax
import jax.random as jr
from jaxtyping import PyTree

from ...engine import Evolution, column, tasks_by_role
from ...errors import listed
from ...settings import Configurable, describe_settings
from ...task import FOCAL, Task
from ..store import is_plain
from ._own_code import digest_of_code

_METHODS_OF_LIFE = ("stimuli", "score", "at_moment", "partners_met", "meet_partners")
_METHODS_OF_EVOLUTION = ("individual", "gene_kinds", "stage_count", "meets_criterion", "objectives_of", "yardstick")
_METHODS_OF_ALGORITHMS = ("init", "breed", "aims", "members")

_IN_THIS_PYTHON = f" in Python {sys.version_info.major}.{sys.version_info.minor}"
"""Ends the name of every digest. Each Python has its own bytecode, so another's digests are never compared."""


def living_code(task: Task) -> dict[str, str]:
    """Digests of the code that decides what an animal meets and does."""
    digests: dict[str, str] = {}
    for role, role_task in tasks_by_role(task).items():
        digests |= _digests_of_methods(role_task, _METHODS_OF_LIFE, role)
        for name, value in _python_values(role_task).items():
            digests[column(role, name) + _IN_THIS_PYTHON] = digest_of_code([value])
    return digests


def evolving_code(evolution: Evolution) -> dict[str, str]:
    """Digests of all the code that decides a run."""
    digests = living_code(evolution.task)
    for role, task in tasks_by_role(evolution.task).items():
        digests |= _digests_of_methods(task, _METHODS_OF_EVOLUTION, role)
    algorithm = evolution.algorithm
    methods = [getattr(type(algorithm), name) for name in _METHODS_OF_ALGORITHMS]
    roots = [*methods, *_python_values(algorithm).values()]
    digests["the algorithm" + _IN_THIS_PYTHON] = digest_of_code(roots, _classes_in(algorithm))
    return digests


def probing_code(task: Task) -> dict[str, str]:
    """`answer_probe` cannot be traced before there is a probe, so only its code can be compared."""
    if type(task).answer_probe is Task.answer_probe:
        return {}
    return _digests_of_methods(task, ["answer_probe"], FOCAL)


def changed_code(stored: Mapping[str, str], today: Mapping[str, str]) -> str | None:
    """Names the methods and settings that both know, and that differ."""
    edited = [name for name in today if name in stored and stored[name] != today[name]]
    if not edited:
        return None
    names = [name.removesuffix(_IN_THIS_PYTHON) for name in edited]
    verb = "has" if len(names) == 1 else "have"
    return f"{listed(names, most=4)} {verb} been edited"


def _digests_of_methods(task: Task, methods: Iterable[str], role: str) -> dict[str, str]:
    founder = eqx.filter_eval_shape(lambda: task.individual(jr.key(0)))
    classes = _classes_in((task, founder))
    settings = {}
    for dotted_name, value in _python_values(task).items():
        _, _, attribute = dotted_name.rpartition(".")
        settings[attribute] = value

    digests = {}
    for name in methods:
        method = getattr(type(task), name)
        digests[column(role, name) + _IN_THIS_PYTHON] = digest_of_code([method], classes, settings)
    return digests


def _python_values(subject: Configurable) -> dict[str, object]:
    """The settings that experiment.toml cannot hold, such as functions and arrays."""
    return {name: setting.value for name, setting in describe_settings(subject).items() if not is_plain(setting.value)}


def _classes_in(tree: PyTree) -> list[type]:
    return list(dict.fromkeys(_node_types(jax.tree.structure(tree))))


def _node_types(structure: jax.tree_util.PyTreeDef) -> Iterator[type]:
    if (node := structure.node_data()) is not None:
        node_type, _ = node
        yield node_type
    for child in structure.children():
        yield from _node_types(child)
