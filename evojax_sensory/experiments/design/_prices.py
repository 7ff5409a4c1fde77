"""What a task's founders use of each neural resource, from which its prices are set."""

import dataclasses
from collections.abc import Mapping
from typing import SupportsFloat

import jax
import jax.random as jr
from jaxtyping import Array, Float

from ...compiler import Target
from ...costs import Costs, Usage
from ...engine import Evolution, Run
from ...errors import InputError, notify
from ...evolution import GeneticAlgorithm
from ...settings import with_settings
from ...task import Task
from .._diagnosis import explained
from ._setup import Setup

_FOUNDERS = 256
_USUAL_CHARGE = 0.1  # the fitness that the mean founder pays


def lacks_prices(setup: Setup) -> bool:
    """Whether the front of performance against cost is asked for, and nothing has a price."""
    has_own_objectives = type(setup.task).objectives_of is not Task.objectives_of
    if has_own_objectives or not setup.algorithm.trades_performance_against_cost():
        return False
    field = costs_field(setup.task)
    return field is not None and getattr(setup.task, field) == Costs()


def with_usual_prices(setup: Setup) -> Setup:
    """The same setup with prices calibrated on its founders, of which the user is told."""
    field = costs_field(setup.task)
    assert field is not None
    prices = Costs.calibrated(founders_usage(setup.task), _USUAL_CHARGE).as_settings(field)
    listed = ", ".join(f"{name}={price:g}" for name, price in prices.items())
    notify(f"No cost had a price, so founders are charged {_USUAL_CHARGE} in Ames's shares: {listed}.")
    return dataclasses.replace(setup, task=with_settings(setup.task, prices))


def founders_usage(task: Task) -> Usage:
    """The mean usage of random founders, which are always the same ones."""
    evolution = Evolution(task, GeneticAlgorithm(), _FOUNDERS)
    with explained(task):
        anatomies = evolution.anatomies()

        @jax.jit
        def first_generation() -> dict[str, Float[Array, ""]]:
            run = Run(evolution, anatomies, jr.key(0), Target(jax.default_backend(), plain=True))
            _, record = run.step(run.found({}))
            return record

        means = {name.removeprefix("mean_"): value for name, value in first_generation().items()}
        return usage_in(means, type(task).__name__)


def usage_in(measures: Mapping[str, SupportsFloat], task_name: str) -> Usage:
    """The three quantities of `Usage`, from among a task's measures."""
    if any(name not in measures for name in Usage._fields):
        raise InputError(f"{task_name} records no neural costs. Its score must pass on the measures of Costs.charge.")
    return Usage(**{name: float(measures[name]) for name in Usage._fields})


def costs_field(task: Task) -> str | None:
    """The name of the field that holds the task's prices, if it has any."""
    for field in dataclasses.fields(task):
        if isinstance(getattr(task, field.name), Costs):
            return field.name
    return None
