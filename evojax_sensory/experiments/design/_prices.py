"""What a task's founders use of each neural resource, from which its prices are set."""

import dataclasses
from collections.abc import Mapping

import jax
import jax.random as jr

from ...compiler import Target
from ...costs import Costs, Usage
from ...engine import Evolution, Run
from ...errors import InputError
from ...evolution import GeneticAlgorithm
from ...task import Task
from .._diagnosis import explained

_FOUNDERS = 256


def founders_usage(task: Task) -> Usage:
    """The mean over random founders, always the same ones."""
    evolution = Evolution(task, GeneticAlgorithm(), _FOUNDERS)

    @jax.jit
    def means() -> dict[str, jax.Array]:
        run = Run(evolution, anatomies, jr.key(0), Target(jax.default_backend(), plain=True))
        return {name.removeprefix("mean_"): value for name, value in run.step(run.found({}))[1].items()}

    with explained(task):
        anatomies = evolution.anatomies()
        return usage_in(means(), type(task).__name__)


def usage_in(measures: Mapping[object, object] | Mapping[str, object], task: str) -> Usage:
    if not set(Usage._fields) <= set(measures):
        raise InputError(f"{task} records no neural costs. Its score must pass on the measures of Costs.charge.")
    return Usage(*(float(measures[name]) for name in Usage._fields))  # type: ignore[arg-type]


def costs_field(task: Task) -> str | None:
    """The name of the task's prices."""
    return next((each.name for each in dataclasses.fields(task) if isinstance(getattr(task, each.name), Costs)), None)
