"""The end of a report: every setting, and what the results were made with."""

from collections.abc import Mapping
from typing import Any

from ..errors import listed
from ..experiments import Folder, Manifest, Results
from ..settings import NONE
from ._page import Table


def details(results: Results) -> list[Table]:
    manifest = results.manifest
    tables = manifest.schedule, manifest.settings, manifest.algorithm
    settings = [[name, _shown(manifest, name, value)] for table in tables for name, value in table.items()]
    return [Table("Settings", _how_to_run_again(manifest), [], settings), Table("Provenance", "", [], _origin(results))]


def _shown(manifest: Manifest, name: str, value: Any) -> str:
    if name in manifest.stages:
        return "in stages: " + ", ".join(map(str, manifest.stages[name]))
    if name in manifest.swept:
        return "swept"
    unit = "" if value == NONE else manifest.provenance["units"].get(name, "")
    return f"{value} {unit}"


def _how_to_run_again(manifest: Manifest) -> str:
    if opaque := list(manifest.provenance["python_settings"]):
        return f"experiment.toml holds all but {listed(opaque)}, which only Python can give."
    if manifest.task is None:
        line = f'task = "FILE.py:{manifest.name}"'
        return f"experiment.toml holds them all. To run it again, save the task in a file, and add the line {line}."
    return "experiment.toml holds them all, and can be run again."


def _origin(results: Results) -> list[list[str]]:
    provenance = results.manifest.provenance
    paths = [f"{each.path}, on {each.device}. {each.reason}" for each in Folder(results.folder).paths()]
    return [
        ["Started", provenance["started"]],
        ["Evolved on", f"{results.history.attrs['devices']}, in {results.history.attrs['seconds']:.1f} s"],
        *(["Path", path] for path in dict.fromkeys(paths)),
        *(["Versions", versions] for versions in _versions(results)),
        *(["Input", _input(path, digest)] for path, digest in provenance["inputs"].items()),
    ]


def _versions(results: Results) -> list[str]:
    provenance = results.manifest.provenance
    if "resumed_with" not in provenance or (stretches := results.versions()).empty:
        return [_in_words(provenance["versions"])]
    packages = [name for name in stretches if name not in ("run", "first_generation", "last_generation")]
    sentences = []
    for _, made in stretches.groupby(packages, dropna=False, sort=False):
        span = f"generations {made['first_generation'].min():,} to {made['last_generation'].max():,}"
        versions = _in_words(made[packages].iloc[0].dropna().to_dict())
        sentences.append(f"{versions}: for some or all of {span}, in {made['run'].nunique():,} runs")
    return sentences


def _in_words(versions: Mapping[Any, str]) -> str:
    return ", ".join(f"{name} {version}" for name, version in versions.items())


def _input(path: str, digest: str) -> str:
    is_a_digest = len(digest) == 64  # and not a word, such as "absent"
    return f"{path} (SHA-256 {digest[:12]}…)" if is_a_digest else f"{path} ({digest})"
