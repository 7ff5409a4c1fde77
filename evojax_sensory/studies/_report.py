"""The report of a study. This file alone decides which sections it has, and in what order."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ..experiments.design import summary_of
from ..experiments.results import Results
from ..reports import FigureFormat, Page, Table, format_estimate, house_style, own_drawings, write_page
from ._claims import Claim
from ._description import read_description
from ._study import Study

_ORIGINS = {"paper": "a paper's result", "ours": "our own test"}


def report_study(
    study: Study,
    results: Mapping[str, Results],
    claims: Sequence[Claim],
    failures: Sequence[str],
    folder: Path,
    figure_format: FigureFormat,
) -> None:
    """Write the study's report.html and its figures. `failures` says which arms have lost runs."""
    stored = read_description(folder)
    with house_style():
        page = Page(
            title=stored.source if stored.is_installed else type(study).__name__,
            summary=summary_of(type(study)),
            warnings=[*_rehearsal_warnings(study), *failures, *_stage_warnings(results)],
            outcomes=[_findings_table(claims)],
            figures=own_drawings(study, figure_format, results),
            details=[_arms_table(study, results), Table("Settings", list(stored.settings.items()))],
        )
        write_page(page, folder, figure_format)


def _rehearsal_warnings(study: Study) -> list[str]:
    if not study.quick:
        return []
    return ["This was a quick rehearsal, with fewer runs than a verdict should rest on."]


def _stage_warnings(results: Mapping[str, Results]) -> list[str]:
    warnings = {name: arm.stage_warning() for name, arm in results.items()}
    return [f"{name}: {warning}" for name, warning in warnings.items() if warning is not None]


def _findings_table(claims: Sequence[Claim]) -> Table:
    rows = []
    for claim in claims:
        value = "" if claim.estimate is None else format_estimate(claim.estimate)
        rows.append([claim.name, claim.statement, _ORIGINS[claim.origin], value, claim.expectation, claim.verdict])
    note = (
        "A claim is reproduced if the whole of its 95 % interval is as expected, not reproduced if none of it is, "
        "and otherwise inconclusive."
    )
    return Table("Findings", rows, header=["claim", "statement", "origin", "value", "expected", "verdict"], note=note)


def _arms_table(study: Study, results: Mapping[str, Results]) -> Table:
    rows = []
    for name, arm in results.items():
        manifest = arm.manifest
        kind = manifest.algorithm.get("kind", "")
        selection = manifest.algorithm.get("selection", kind)
        own_report = f"made by: evojax-sensory report DIR/{name}" if study.quick else f"{name}/report.html"
        rows.append([name, manifest.name, selection, manifest.run_count, manifest.generations, own_report])
    return Table("Arms", rows, header=["arm", "task", "selection", "runs", "generations", "its own report"])
