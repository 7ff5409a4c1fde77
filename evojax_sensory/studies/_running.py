"""Runs a study's arms, each as an experiment in a folder of its own, and draws its conclusions."""

import dataclasses
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import tomli_w

from .._conducting import conduct, hand_over
from .._user_paths import user_path
from ..engine import configure
from ..errors import InputError, NotFinished, RunsFailed, notify, unknown_name
from ..experiments import (
    FORMAT,
    ClusterRunner,
    Experiment,
    Folder,
    Results,
    Runner,
    Slurm,
    as_file,
    as_toml_value,
    design_experiment,
    explained,
    find_class,
    is_plain,
    read_document,
    source_of,
    status,
    stop_if_only_reading,
    summary_of,
    write_atomically,
    write_csv,
)
from ..reports import FigureFormat, Page, Table, format_estimate, house_style, own_drawings, report, write_page
from ..settings import describe_settings, with_settings
from ._claims import Claim
from ._study import Arm, Study

_DESCRIPTION = "study.toml"
_QUICK_REPLICATES = 8
_ORIGINS = {"paper": "a paper's result", "ours": "our own test"}

StudyLike = Study | type[Study] | str | os.PathLike[str]


def find_study(source: str) -> type[Study]:
    return find_class(source, Study, "studies")  # type: ignore[type-abstract]


def is_study(folder: Path) -> bool:
    return (folder / _DESCRIPTION).is_file()


def parts_of(folder: Path) -> list[Path]:
    """The result folders of a study's arms."""
    return [folder / name for name in read_document(folder / _DESCRIPTION)["arms"]]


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
    made, folder = _made(study, settings or {}), user_path(out).absolute()
    source, experiments = source_of(type(made), "studies"), _experiments(made)
    if is_study(folder) and (stored := read_document(folder / _DESCRIPTION)["class"]) != type(made).__qualname__:
        raise InputError(f"{folder} holds another study, {stored}. Choose another folder.")
    if not is_study(folder):
        Folder(folder).require_empty()
    if on is None:
        runners = [Runner(experiment, folder / name) for name, experiment in experiments.items()]
        with Folder(folder).lock():
            _describe(made, source, folder)
            for runner in runners:
                conduct(runner, progress, title=runner.folder.path.name)
            return conclude(folder, made)
    if source is None:
        raise InputError("A job must be able to find the study. Give an installed one, or a .py file.")
    clusters = [ClusterRunner(experiment, folder / name, on) for name, experiment in experiments.items()]
    if not on.dry_run:
        _describe(made, source, folder)
    are_over = [hand_over(cluster, [f"--study={source}"]) for cluster in clusters]
    return conclude(folder, made) if all(are_over) else None


def _made(study: StudyLike, settings: Mapping[str, Any]) -> Study:
    """What is no setting of the study is kept for its arms."""
    found = find_study(os.fspath(study)) if isinstance(study, str | os.PathLike) else study
    heads = {name.partition(".")[0] for name in describe_settings(found)}
    own = {name: value for name, value in settings.items() if name.partition(".")[0] in heads}
    others = {
        name: " ".join(map(str, x)) if isinstance(x, tuple) else x for name, x in settings.items() if name not in own
    }
    return with_settings(found, own | ({"arm_settings": [f"{k}={v}" for k, v in others.items()]} if others else {}))


def _experiments(study: Study) -> dict[str, Experiment]:
    replicates = min(study.replicates, _QUICK_REPLICATES) if study.quick else study.replicates
    experiments, arms = {}, study.arms()
    taken = set().union(*(study.settings_for(arm.task) for arm in arms.values()))
    for name in (name for text in study.arm_settings if (name := text.partition("=")[0]) not in taken):
        raise unknown_name("setting of the study or its tasks called", name, describe_settings(study))
    for name, arm in arms.items():
        if not re.fullmatch(r"\w[\w-]*", name) or name == "figures":
            raise InputError(f"An arm cannot be called {name!r}: it names a folder. Use letters, digits and hyphens.")
        experiments[name] = design_experiment(**vars(_with_shared(arm, study)), replicates=replicates, seed=study.seed)
    study.check_inputs({name: experiment.base.task for name, experiment in experiments.items()})
    return experiments


def _with_shared(arm: Arm, study: Study) -> Arm:
    shared = study.settings_for(arm.task)
    decided = {name.removeprefix("algorithm.") for name in {*arm.settings, *arm.sweep, *arm.stages}.union(*arm.cells)}
    for name in (name for name in shared if {name, name.partition(".")[0]} & decided):
        raise InputError(f"{type(study).__name__} decides {name} itself in some of its arms, so it cannot be set.")
    return dataclasses.replace(arm, settings={**arm.settings, **shared})


def _describe(study: Study, source: str | None, folder: Path) -> None:
    settings = {
        name: as_toml_value(each.value) for name, each in describe_settings(study).items() if is_plain(each.value)
    }
    document = {"format": FORMAT, "study": source or "", "class": type(study).__qualname__, "arms": list(study.arms())}
    with write_atomically(folder / _DESCRIPTION) as path:
        path.write_text(tomli_w.dumps(document | {"settings": settings}), encoding="utf-8")


def conclude(
    folder: Path, study: StudyLike | None = None, figure_format: FigureFormat = "svg", allow_changed: bool = False
) -> pd.DataFrame:
    """Write findings.csv and the reports of a study whose arms have all been run."""
    stored = read_document(folder / _DESCRIPTION)
    if study is None and (not stored["study"] or as_file(stored["study"])):
        raise InputError(
            f"The study in {folder}, {stored['class']}, is not an installed one. Name it with --task FILE.py."
        )
    made = study if isinstance(study, Study) else _made(study or stored["study"], stored["settings"])
    for part in parts_of(folder):
        if not Folder(part).manifest_path.exists() or not status(part, ask_slurm=False).is_over:
            raise NotFinished(f"{part} is not finished, so the study has no verdicts yet. Run the study again.")
    results = {name: Results(folder / name, arm.task, allow_changed=allow_changed) for name, arm in made.arms().items()}
    failures = _failures(results)
    for message in failures:
        notify(message)
    with explained(made):
        claims = list(made.claims(results))
        tables = made.report_tables(results)
    findings = pd.DataFrame(map(_finding, claims), columns=["claim", "value", "low", "high", "expected", "verdict"])
    for name, table in {**tables, "findings": findings}.items():
        write_csv(table, folder / f"{name}.csv")
    for each in () if made.quick else results.values():  # they would take longer than a rehearsal itself
        report(each, figure_format=figure_format)
    with house_style():
        page = _page(made, stored, claims, results, failures)
        figures = own_drawings(made, figure_format, results)
        write_page(page._replace(figures=figures), folder, figure_format)
    return findings


def _failures(results: Mapping[str, Results]) -> list[str]:
    """What a reader must know of runs that failed. A study goes on without them, unless nothing of a cell is left."""
    messages = []
    for name, each in results.items():
        if not each.failed:
            continue
        if (each.by_cell(each.states) == "failed").all(0).any():
            raise RunsFailed(
                f"Every run of a cell of {name} met a generation without any finite fitness, so the study has no "
                f"verdicts. `evojax-sensory report {each.folder}` says which."
            )
        messages.append(f"{len(each.failed)} of {len(each.runs)} runs of {name} failed, and are left out.")
    return messages


def _finding(claim: Claim) -> tuple[Any, ...]:
    return claim.name, *(claim.estimate or [float("nan")] * 3), str(claim.expected or ""), claim.verdict


def _page(
    study: Study, stored: dict[str, Any], claims: list[Claim], results: dict[str, Results], failures: list[str]
) -> Page:
    warnings = ["This was a quick rehearsal, with fewer runs than a verdict should rest on."] * study.quick
    warnings += failures
    warnings += [f"{name}: {short}" for name, each in results.items() if (short := each.stage_warning())]
    findings = [
        [
            c.name,
            c.statement,
            _ORIGINS[c.origin],
            format_estimate(c.estimate) if c.estimate else "",
            c.expected or "",
            c.verdict,
        ]
        for c in claims
    ]
    note = (
        "A claim is reproduced if the whole of its 95 % interval is as expected, not reproduced if none of it is, "
        "and otherwise inconclusive."
    )
    arms = [
        [
            name,
            each.manifest.name,
            each.manifest.algorithm.get("selection", each.manifest.algorithm.get("kind", "")),
            len(each.runs),
            each.manifest.generations,
            f"made by: evojax-sensory report DIR/{name}" if study.quick else f"{name}/report.html",
        ]
        for name, each in results.items()
    ]
    details = [
        Table("Arms", "", ["arm", "task", "selection", "runs", "generations", "its own report"], arms),
        Table("Settings", "", [], list(stored["settings"].items())),
    ]
    table = Table("Findings", note, ["claim", "statement", "origin", "value", "expected", "verdict"], findings)
    title = stored["study"] if stored["study"] and not as_file(stored["study"]) else type(study).__name__
    return Page(title, summary_of(type(study)), warnings, [table], [], details)
