"""From the study that a user names, and their settings, to a checked experiment for each arm."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

from ..errors import InputError, unknown_name
from ..experiments.design import Experiment, design_experiment, find_class
from ..settings import describe_settings, with_settings
from ._study import QUICK_REPLICATES, Arm, Study, parse_arm_settings

StudyLike = Study | type[Study] | str | os.PathLike[str]

_FOLDER_NAME = re.compile(r"\w[\w-]*")


def find_study(source: str) -> type[Study]:
    """`source` is a registered name, a `.py` file that holds one study, or `file.py:Class`."""
    return find_class(source, Study, "studies")  # type: ignore[type-abstract]


def make_study(study: StudyLike, settings: Mapping[str, Any]) -> Study:
    """The study with these settings. Those that are not its own are kept for its arms."""
    if isinstance(study, str | os.PathLike):
        study = find_study(os.fspath(study))
    fields = {_field_of(name) for name in describe_settings(study)}
    own = {name: value for name, value in settings.items() if _field_of(name) in fields}
    for_arms = [f"{name}={_as_text(value)}" for name, value in settings.items() if name not in own]
    if for_arms:
        own["arm_settings"] = for_arms
    return with_settings(study, own)


def design_arms(study: Study) -> dict[str, Experiment]:
    """Each arm's experiment, by the name of its folder. Bad input is refused here, before any arm is run."""
    arms = study.arms()
    _require_takers_for_arm_settings(study, arms.values())
    experiments = {}
    for name, arm in arms.items():
        if not _FOLDER_NAME.fullmatch(name) or name == "figures":
            raise InputError(f"An arm cannot be called {name!r}: it names a folder. Use letters, digits and hyphens.")
        experiments[name] = _design_arm(study, arm)
    study.check_inputs({name: experiment.base.task for name, experiment in experiments.items()})
    return experiments


def _require_takers_for_arm_settings(study: Study, arms: Iterable[Arm]) -> None:
    taken: set[str] = set()
    for arm in arms:
        taken.update(study.settings_for(arm.task))
    unknown = [name for name in parse_arm_settings(study.arm_settings) if name not in taken]
    if unknown:
        raise unknown_name("setting of the study or its tasks called", unknown[0], describe_settings(study))


def _design_arm(study: Study, arm: Arm) -> Experiment:
    from_user = study.settings_for(arm.task)
    decided = _decided_by(arm)
    clashes = [name for name in from_user if name in decided or _field_of(name) in decided]
    if clashes:
        name = clashes[0]
        raise InputError(f"{type(study).__name__} decides {name} itself in some of its arms, so it cannot be set.")
    return design_experiment(
        arm.task,
        protocol=arm.protocol,
        settings={**arm.settings, **from_user},
        sweep=arm.sweep,
        cells=arm.cells,
        stages=arm.stages,
        replicates=min(study.replicates, QUICK_REPLICATES) if study.quick else study.replicates,
        seed=study.seed,
    )


def _decided_by(arm: Arm) -> set[str]:
    """The settings that an arm sets, sweeps or stages."""
    names = {*arm.settings, *arm.sweep, *arm.stages}
    for cell in arm.cells:
        names.update(cell)
    return {name.removeprefix("algorithm.") for name in names}


def _field_of(dotted_name: str) -> str:
    field, _, _ = dotted_name.partition(".")
    return field


def _as_text(value: object) -> str:
    """A value as it would be written in the command."""
    if isinstance(value, tuple):
        return " ".join(str(item) for item in value)
    return f"{value}"
