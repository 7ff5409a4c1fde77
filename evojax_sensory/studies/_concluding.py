"""Draws the conclusions of a study whose arms have been run."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from ..engine import our_programs
from ..errors import InputError, NotFinished, RunsFailed, notify
from ..experiments._diagnosis import explained
from ..experiments.results import Results
from ..experiments.run import status
from ..experiments.store import Folder, write_csv
from ..reports import Estimate, FigureFormat, report
from ._claims import Claim
from ._description import Description, parts_of, read_description
from ._designing import StudyLike, make_study
from ._report import report_study
from ._study import Study

_FINDINGS_COLUMNS = "claim", "value", "low", "high", "expected", "verdict"
_NO_DATA = Estimate(math.nan, math.nan, math.nan)


@our_programs()
def conclude(
    folder: Path, study: StudyLike | None = None, figure_format: FigureFormat = "svg", allow_changed: bool = False
) -> pd.DataFrame:
    """Write findings.csv and the reports of a study whose arms have all been run."""
    if not isinstance(study, Study):
        study = _with_stored_settings(study, read_description(folder), folder)
    _require_all_over(folder)
    results = {
        name: Results(folder / name, arm.task, allow_changed=allow_changed) for name, arm in study.arms().items()
    }
    failures = _failures(results)
    for message in failures:
        notify(message)

    with explained(study):
        claims = list(study.claims(results))
        tables = study.report_tables(results)
    findings = _findings(claims)
    for name, table in tables.items():
        write_csv(table, folder / f"{name}.csv")
    write_csv(findings, folder / "findings.csv")

    if not study.quick:  # the arms' reports would take longer than a rehearsal itself
        for arm_results in results.values():
            report(arm_results, figure_format=figure_format)
    report_study(study, results, claims, failures, folder, figure_format)
    return findings


def _with_stored_settings(given: StudyLike | None, stored: Description, folder: Path) -> Study:
    if given is not None:
        return make_study(given, stored.settings)
    if not stored.is_installed:  # opening results must not run a file that they merely name
        raise InputError(
            f"The study in {folder}, {stored.class_name}, is not an installed one. Name it with --task FILE.py."
        )
    return make_study(stored.source, stored.settings)


def _require_all_over(folder: Path) -> None:
    for part in parts_of(folder):
        has_begun = Folder(part).manifest_path.exists()
        if not has_begun or not status(part, ask_slurm=False).is_over:
            raise NotFinished(f"{part} is not finished, so the study has no verdicts yet. Run the study again.")


def _failures(results: Mapping[str, Results]) -> list[str]:
    """What a reader must know of runs that failed. A study goes on without them, unless nothing of a cell is left."""
    messages = []
    for name, arm in results.items():
        if not arm.failed:
            continue
        has_failed = arm.by_cell(arm.states == "failed")
        is_cell_lost = has_failed.all(axis=0)
        if is_cell_lost.any():
            raise RunsFailed(
                f"Every run of a cell of {name} met a generation without any finite fitness, so the study has no "
                f"verdicts. `evojax-sensory report {arm.folder}` says which."
            )
        messages.append(f"{len(arm.failed)} of {arm.manifest.run_count} runs of {name} failed, and are left out.")
    return messages


def _findings(claims: Sequence[Claim]) -> pd.DataFrame:
    rows = []
    for claim in claims:
        value, low, high = _NO_DATA if claim.estimate is None else claim.estimate
        rows.append((claim.name, value, low, high, claim.expectation, claim.verdict))
    return pd.DataFrame(rows, columns=list(_FINDINGS_COLUMNS))
