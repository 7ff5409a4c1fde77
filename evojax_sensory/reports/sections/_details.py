"""The end of a report: every setting, and what the results were made with."""

from collections.abc import Hashable, Mapping

from ...errors import listed
from ...experiments.results import Results
from ...experiments.store import Folder, Manifest
from ...settings import NONE
from .._page import Table

_DIGEST_LENGTH = 64
_DIGITS_SHOWN = 12


def settings_table(results: Results) -> Table:
    manifest = results.manifest
    rows = []
    for settings in (manifest.schedule, manifest.settings, manifest.algorithm):
        rows += [[name, _value_shown(manifest, name, value)] for name, value in settings.items()]
    return Table("Settings", rows, note=_how_to_run_again(manifest))


def provenance_table(results: Results) -> Table:
    provenance = results.manifest.provenance
    attributes = results.history.attrs
    rows = [
        ["Started", provenance["started"]],
        ["Evolved on", f"{attributes['devices']}, in {attributes['seconds']:.1f} s"],
    ]
    rows += [["Path", path] for path in _paths_taken(results)]
    rows += [["Versions", versions] for versions in _versions_used(results)]
    rows += [["Input", _input_shown(path, digest)] for path, digest in provenance["inputs"].items()]
    return Table("Provenance", rows)


def _value_shown(manifest: Manifest, name: str, value: object) -> str:
    if name in manifest.stages:
        return "in stages: " + ", ".join(map(str, manifest.stages[name]))
    if name in manifest.swept:
        return "swept"
    unit = "" if value == NONE else manifest.provenance["units"].get(name, "")
    return f"{value} {unit}"


def _how_to_run_again(manifest: Manifest) -> str:
    unstored = list(manifest.provenance["python_settings"])
    if unstored:
        return f"experiment.toml holds all but {listed(unstored)}, which only Python can give."
    if manifest.task is None:
        line = f'task = "FILE.py:{manifest.name}"'
        return f"experiment.toml holds them all. To run it again, save the task in a file, and add the line {line}."
    return "experiment.toml holds them all, and can be run again."


def _paths_taken(results: Results) -> list[str]:
    """Each way in which the runs were compiled, once, with the reason for it."""
    records = Folder(results.folder).paths()
    sentences = [f"{record.path}, on {record.device}. {record.reason}" for record in records]
    return list(dict.fromkeys(sentences))


def _versions_used(results: Results) -> list[str]:
    """Each set of versions and, if there were several, the generations that it made."""
    provenance = results.manifest.provenance
    only_the_first = [_in_words(provenance["versions"])]
    if "resumed_with" not in provenance:
        return only_the_first
    stretches = results.versions()
    if stretches.empty:
        return only_the_first

    packages = list(stretches.columns.drop(["run", "first_generation", "last_generation"]))
    sentences = []
    for _, made in stretches.groupby(packages, dropna=False, sort=False):
        versions = made[packages].iloc[0].dropna().to_dict()
        span = f"generations {made['first_generation'].min():,} to {made['last_generation'].max():,}"
        sentences.append(f"{_in_words(versions)}: for some or all of {span}, in {made['run'].nunique():,} runs")
    return sentences


def _in_words(versions: Mapping[str, str] | Mapping[Hashable, str]) -> str:
    return ", ".join(f"{name} {version}" for name, version in versions.items())


def _input_shown(path: str, digest: str) -> str:
    if len(digest) == _DIGEST_LENGTH:
        return f"{path} (SHA-256 {digest[:_DIGITS_SHOWN]}…)"
    return f"{path} ({digest})"  # a word, such as "absent"
