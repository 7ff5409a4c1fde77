"""The table in experiment.toml that says what an experiment was made from."""

from collections.abc import Iterable
from typing import NotRequired, TypedDict

Versions = dict[str, str]
"""The version of Python and of each package, by name."""


class Provenance(TypedDict):
    """Keys that are not required are absent from format 1. `Manifest` has properties that allow for that."""

    task_class: str
    task_summary: str
    started: str
    float: str  # the type of real numbers
    products: NotRequired[str]  # the precision of matrix products
    versions: Versions  # those that it began with
    resumed_with: NotRequired[list[Versions]]
    algorithm_revisions: NotRequired[dict[str, int]]  # by kind
    units: dict[str, str]
    inputs: dict[str, str]  # a digest of each file, by its path
    founding_genes: NotRequired[str]  # a digest
    python_settings: Iterable[str]  # the names of those that were given a value that TOML cannot hold
    python_defaults: NotRequired[list[str]]  # and of those that have such a value by default


def versions_used(provenance: Provenance) -> list[Versions]:
    """In the order of their use."""
    return [provenance["versions"], *provenance.get("resumed_with", [])]


def with_history_of(earlier: Provenance, present: Provenance) -> Provenance:
    """The present provenance, with the earlier one's start and with every set of versions that has been used."""
    used = versions_used(earlier)
    if used[-1] != present["versions"]:
        used.append(present["versions"])
    first, *later = used

    provenance = present.copy()
    provenance["started"] = earlier["started"]
    provenance["versions"] = first
    if later:
        provenance["resumed_with"] = later
    return provenance
