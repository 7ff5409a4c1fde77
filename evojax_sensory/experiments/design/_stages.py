"""A staged history that the user lists, for a task that has none of its own."""

from collections.abc import Collection, Mapping
from typing import Any

from ...errors import InputError, unknown_name
from ...settings import describe_settings, with_settings
from ...task import Task
from ._sweeps import values_of

_MOST_STAGES = 1000


def staged_values(task: Task | type[Task], stages: Mapping[str, Any], taken: Collection[str]) -> dict[str, list[float]]:
    """Each staged setting's checked values. `taken` are the settings that are set or swept."""
    settings = describe_settings(task)
    staged = {}
    for name, given in stages.items():
        if name not in settings:
            raise unknown_name("setting of the task to stage called", name, settings)
        if name in taken:
            raise InputError(f"{name} has stages, so it cannot also be set or swept. Keep one of the two.")
        values = [settings[name].declared.checked(value, name) for value in values_of(name, given)]
        if not all(isinstance(value, float) for value in values):
            raise InputError(f"{name} cannot change during a run: only settings that are real numbers have stages.")
        staged[name] = values
    _check_stage_counts(staged)
    return staged


def _check_stage_counts(staged: Mapping[str, list[float]]) -> None:
    counts = {len(values) for values in staged.values()}
    if len(counts) > 1 or not all(2 <= count <= _MOST_STAGES for count in counts):
        listed = ", ".join(f"{name} has {len(values)}" for name, values in staged.items())
        raise InputError(f"Staged settings need the same number of values, from 2 to {_MOST_STAGES}, but {listed}.")


def staged_tasks(task: Task, stages: Mapping[str, list[float]], has_criterion: bool) -> list[Task]:
    """The task as it is in each listed stage. `has_criterion` says whether the user gave a criterion."""
    if not stages:
        return []
    name = type(task).__name__
    if task.stage_count() > 1:
        raise InputError(f"{name} has stages of its own with these settings, so it takes no others.")
    has_own_criterion = type(task).meets_criterion is not Task.meets_criterion
    if not (has_criterion or has_own_criterion):
        raise InputError(
            f"{name} has no criterion, so runs would never leave the first stage. Give one, as in "
            "--criterion 'mean_fitness>0.8'."
        )
    tasks = []
    for values_in_stage in zip(*stages.values(), strict=True):
        settings = dict(zip(stages, values_in_stage, strict=True))
        tasks.append(with_settings(task, settings))
    return tasks
