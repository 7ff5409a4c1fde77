"""Digests of the user's own code in each method of a task and its algorithm."""

import sys
from collections.abc import Iterator, Mapping
from typing import Any

import equinox as eqx
import jax
import jax.random as jr

from ...engine import Evolution, cast, column
from ...settings import describe_settings
from ...task import Task
from ._own_code import digest_of_code

PROBING = "answer_probe"

_OF_TASKS = (
    "individual",
    "gene_kinds",
    "stimuli",
    "score",
    "at_moment",
    "stage_count",
    "meets_criterion",
    "partners_met",
    "meet_partners",
    "objectives_of",
    "yardstick",
)
_OF_ALGORITHMS = "init", "breed", "aims", "members"
_PYTHON = f" in Python {sys.version_info.major}.{sys.version_info.minor}"  # whose bytecode is its own


def evolving_code(cell: Evolution) -> dict[str, str]:
    digests = {}
    for role, task in cast(cell.task).items():
        classes = _classes_in((task, _founder(task)))
        for name in _OF_TASKS:
            digests[column(role, name)] = digest_of_code([getattr(type(task), name)], classes)
        for name, setting in describe_settings(task).items():
            if callable(setting.value):
                digests[column(role, name)] = digest_of_code([setting.value], classes)
    methods = [getattr(type(cell.algorithm), name) for name in _OF_ALGORITHMS]
    digests["the algorithm"] = digest_of_code(methods, _classes_in(cell.algorithm))
    return {name + _PYTHON: digest for name, digest in digests.items()}


def probing_code(task: Task) -> dict[str, str]:
    """`answer_probe` cannot be traced before there is a probe, so only its code can be compared."""
    method = type(task).answer_probe
    if method is Task.answer_probe:
        return {}
    return {PROBING + _PYTHON: digest_of_code([method], _classes_in((task, _founder(task))))}


def changed_code(stored: Mapping[str, str], today: Mapping[str, str]) -> list[str]:
    """The methods that both know, and that differ."""
    return [name.removesuffix(_PYTHON) for name, digest in today.items() if stored.get(name, digest) != digest]


def _founder(task: Task) -> Any:
    return eqx.filter_eval_shape(lambda: task.individual(jr.key(0)))


def _classes_in(tree: Any) -> list[type]:
    return list(dict.fromkeys(_node_types(jax.tree.structure(tree))))


def _node_types(structure: Any) -> Iterator[type]:
    if (node := structure.node_data()) is not None:
        yield node[0]
    for child in structure.children():
        yield from _node_types(child)
