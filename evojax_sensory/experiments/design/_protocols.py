"""A task's protocols, which are its named sets of settings, and the defaults that follow from them."""

from collections.abc import Mapping
from typing import Any

from ...errors import unknown_name
from ...evolution import GeneticAlgorithm
from ...settings import Described, describe_settings, with_settings
from ...task import Task
from ._algorithms import choose_algorithm
from ._owners import OwnedSettings, Owners, declares

DEFAULT_PROTOCOL = "default"


def named_protocol(owners: Owners, name: str) -> OwnedSettings:
    """The settings of a protocol that the user has asked for. All of them must apply."""
    return owners.split(_protocol(owners.task, name))


def default_protocol(owners: Owners) -> OwnedSettings:
    """It is written for the genetic algorithm. Another algorithm takes those of its settings that it has."""
    written_for = owners._replace(algorithm=GeneticAlgorithm())
    protocol = named_protocol(written_for, DEFAULT_PROTOCOL)
    shared = {name: value for name, value in protocol.algorithm.items() if declares(owners.algorithm, name)}
    return protocol._replace(algorithm=shared)


def describe_task(task: type[Task], algorithm: str | None = None) -> dict[str, dict[str, Described]]:
    """Every setting that a run of this task takes, at its default, under three headings. No input is read."""
    owners = Owners(task, choose_algorithm(algorithm, from_file={}).algorithm)
    protocol = default_protocol(owners)
    of_task = describe_settings(task)  # of the class, since making a task would read its inputs
    for name, value in protocol.task.items():
        if name in of_task:
            of_task[name] = of_task[name]._replace(value=value)
    return {
        "Settings of the task": of_task,
        "Settings of the algorithm": describe_settings(with_settings(owners.algorithm, protocol.algorithm)),
        "Settings of the runs": describe_settings(with_settings(owners.schedule, protocol.schedule)),
    }


def _protocol(task: Task | type[Task], name: str) -> Mapping[str, Any]:
    protocols: dict[str, Mapping[str, Any]] = {DEFAULT_PROTOCOL: {}, **task.protocols}
    if name not in protocols:
        raise unknown_name("protocol", name, protocols)
    return protocols[name]
