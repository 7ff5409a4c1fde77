"""Runs a study's arms, each as an experiment in a folder of its own."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from .._api import conduct, hand_over
from .._user_paths import user_path
from ..engine import configure, our_programs
from ..errors import InputError
from ..experiments.design import Experiment, source_of, stop_if_only_reading
from ..experiments.run import ClusterRunner, Runner, Slurm
from ..experiments.store import Folder
from ._concluding import conclude
from ._description import is_study, read_description, write_description
from ._designing import StudyLike, design_arms, make_study
from ._study import Study


@our_programs()
def run_study(
    study: StudyLike,
    out: str | os.PathLike[str],
    *,
    settings: Mapping[str, Any] | None = None,
    on: Slurm | None = None,
    progress: bool = True,
) -> pd.DataFrame | None:
    """Run, resume or extend a study, and give its findings; None while jobs on a cluster have yet to end."""
    stop_if_only_reading()
    configure()
    study = make_study(study, {} if settings is None else settings)
    experiments = design_arms(study)
    folder = user_path(out).absolute()
    _require_empty_or_own(folder, study)
    if on is None:
        return _run_here(study, experiments, folder, progress)
    return _run_on_cluster(study, experiments, folder, on)


def _require_empty_or_own(folder: Path, study: Study) -> None:
    if not is_study(folder):
        Folder(folder).require_empty()
        return
    stored = read_description(folder).class_name
    if stored != type(study).__qualname__:
        raise InputError(f"{folder} holds another study, {stored}. Choose another folder.")


def _run_here(study: Study, experiments: Mapping[str, Experiment], folder: Path, progress: bool) -> pd.DataFrame:
    # Making a runner checks its folder, so one arm that cannot be resumed stops the study before anything is written.
    runners = {name: Runner(experiment, folder / name) for name, experiment in experiments.items()}
    with Folder(folder).lock():
        write_description(study, source_of(type(study), "studies"), folder)
        for name, runner in runners.items():
            conduct(runner, progress, title=name)
        return conclude(folder, study)


def _run_on_cluster(
    study: Study, experiments: Mapping[str, Experiment], folder: Path, cluster: Slurm
) -> pd.DataFrame | None:
    source = source_of(type(study), "studies")
    if source is None:
        raise InputError("A job must be able to find the study. Give an installed one, or a .py file.")
    runners = [ClusterRunner(experiment, folder / name, cluster) for name, experiment in experiments.items()]
    if not cluster.dry_run:
        write_description(study, source, folder)
    all_are_over = True
    for runner in runners:
        is_over = hand_over(runner, [f"--study={source}"])
        all_are_over = all_are_over and is_over
    return conclude(folder, study) if all_are_over else None
