"""Choosing spectra by name from a file or a folder, for the readers of reflectances and of lights."""

import fnmatch
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ....errors import InputError, listed, notify
from ..._series import FloatSeries
from ...files import StrPath, visible_files
from ...tables import Heading
from ._spectrum_files import SpectrumFile, distinct, read_spectrum_file
from ._spreads import spreads_among

NAMES_SHOWN = 5


class Spectrum(NamedTuple):
    """A column of a file."""

    file: SpectrumFile
    label: str

    @property
    def heading(self) -> Heading:
        return self.file.headings[self.label]

    @property
    def values(self) -> FloatSeries:
        return self.file.spectra[self.label]


class ArgumentNames(NamedTuple):
    """How messages name a reader's arguments: after the caller's prefix, or with None, not as things to set."""

    prefix: str | None

    def of(self, argument: str) -> str:
        return argument if self.prefix is None else self.prefix + argument

    def or_set(self, argument: str, to: str) -> str:
        """The end of a sentence of advice, which offers the argument as another way out."""
        return "" if self.prefix is None else f", or set {self.of(argument)} to {to}"


def chosen_spectra(path: Path, pattern: str, arguments: ArgumentNames) -> dict[str, Spectrum]:
    """The spectra whose names match a pattern, without raw counts. Those of a folder are named after their files."""
    paths = visible_files(path) if path.is_dir() else [path]
    if not paths:
        raise InputError(f"The folder {path} holds no spectra.")
    files = [read_spectrum_file(file) for file in paths]

    names = []
    spectra = []
    raw_labels = []
    for file in files:
        labels = _usable_labels(file, pattern, arguments)
        names += _names_in_folder(file, labels) if path.is_dir() else labels
        spectra += [Spectrum(file, label) for label in labels]
        raw_labels += [label for label in file.headings if label not in labels]

    by_name = dict(zip(distinct(names), spectra, strict=True))
    chosen = {name: spectrum for name, spectrum in by_name.items() if _matches(name, pattern)}
    if not chosen:
        raise InputError(f"No spectrum in {path} matches {pattern!r}. It has {listed(list(by_name))}.")
    if raw_labels:
        each_once = list(dict.fromkeys(raw_labels))
        notify(f"In {path}, these columns are raw counts, and are not used: {listed(each_once)}.")
    return _without_spreads(path, chosen)


def check_headings_agree(path: StrPath, headed: Mapping[str, str | None], stated: str, argument: str) -> None:
    """Refuse spectra whose headings give another unit than the one that `argument` states."""
    if stated == "auto":
        return
    contrary = [name for name, unit in headed.items() if unit not in (None, stated)]
    if contrary:
        raise InputError(
            f"In {path}, the heading of {listed(contrary, NAMES_SHOWN)} says {headed[contrary[0]]}, but {argument} "
            f"is {stated}. Change one of the two."
        )


def joined(path: StrPath, spectra: Mapping[str, FloatSeries]) -> pd.DataFrame:
    """One table with all the spectra's wavelengths, and NaN where a spectrum lacks one."""
    table = pd.concat(spectra, axis=1).sort_index()
    table.attrs = {"source": str(path)}
    return table


def _usable_labels(file: SpectrumFile, pattern: str, arguments: ArgumentNames) -> list[str]:
    """Those of the results. If the file does not tell which they are, the pattern has to."""
    if file.results:
        return file.results
    labels = list(file.headings)
    if pattern == "*":
        raise InputError(
            f"In {file.table.path}, {listed(labels, NAMES_SHOWN)} may be raw counts, and none is called the result. "
            f"Export the result alone{arguments.or_set('columns', 'the spectra that you mean')}."
        )
    return labels


def _names_in_folder(file: SpectrumFile, labels: list[str]) -> list[str]:
    stem = file.table.path.stem
    if len(labels) == 1:
        return [stem]
    return [f"{stem} {label}" for label in labels]


def _matches(name: str, pattern: str) -> bool:
    return name == pattern or fnmatch.fnmatch(name.casefold(), pattern.casefold())


def _without_spreads(path: Path, spectra: dict[str, Spectrum]) -> dict[str, Spectrum]:
    files = {spectrum.file.table.path: spectrum.file for spectrum in spectra.values()}
    spreads_in = {source: spreads_among(file.headings) for source, file in files.items()}
    spreads = [name for name, spectrum in spectra.items() if spectrum.label in spreads_in[spectrum.file.table.path]]
    were_asked_for = len(spreads) == len(spectra)
    if not spreads or were_asked_for:
        return spectra
    notify(f"In {path}, these columns are spreads about a mean, and are not used: {listed(spreads)}.")
    return {name: spectrum for name, spectrum in spectra.items() if name not in spreads}
