"""A staged history that the user lists, for a task that has none of its own."""

from collections.abc import Collection, Mapping
from typing import Any

from ...errors import InputError, unknown_name
from ...settings import describe_settings, with_settings
from ...task import Task
from ._sweeps import values_of

MOST_STAGES = 1000


def staged_values(task: Task | type[Task], stages: Mapping[str, Any], taken: Collection[str]) -> dict[str, list[float]]:
    """Each staged setting's checked values. `taken` are the settings that are set or swept."""
    known, staged = describe_settings(task), {}
    for name, values in stages.items():
        if name not in known:
            raise unknown_name("setting of the task to stage called", name, known)
        if name in taken:
            raise InputError(f"{name} has stages, so it cannot also be set or swept. Keep one of the two.")
        staged[name] = [known[name].declared.checked(value, name) for value in values_of(name, values)]
        if not all(isinstance(value, float) for value in staged[name]):
            raise InputError(f"{name} cannot change during a run: only settings that are real numbers have stages.")
    counts = {name: len(values) for name, values in staged.items()}
    if len(set(counts.values())) > 1 or not all(2 <= count <= MOST_STAGES for count in counts.values()):
        listed = ", ".join(f"{name} has {count}" for name, count in counts.items())
        raise InputError(f"Staged settings need the same number of values, from 2 to {MOST_STAGES}, but {listed}.")
    return staged


def staged_tasks(task: Task, stages: Mapping[str, list[float]], has_criterion: bool) -> list[Task]:
    if stages and task.stage_count() > 1:
        raise InputError(f"{type(task).__name__} has stages of its own with these settings, so it takes no others.")
    if stages and not has_criterion and type(task).meets_criterion is Task.meets_criterion:
        raise InputError(
            f"{type(task).__name__} has no criterion, so runs would never leave the first stage. Give one, as in "
            "--criterion 'mean_fitness>0.8'."
        )
    return [with_settings(task, dict(zip(stages, row, strict=True))) for row in zip(*stages.values(), strict=True)]
