"""Measured spectra in the units that models need: reflectance as a proportion, and light in photons."""

import fnmatch
import os
import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from ..._user_paths import user_path
from ...errors import InputError, listed, notify
from .._files import visible_files
from ..tables import HIGHEST_PROPORTION, Heading, check_percent_is_shown, words_in
from ._catches import photon_flux
from ._spectrum_files import SpectrumFile, distinct, read_spectrum_file
from ._spreads import spreads_among

Scale = Literal["auto", "percent", "proportion"]
LightUnits = Literal["auto", "photons", "energy"]

_JUDGED_NM = slice(350, 700)  # beyond these, a lamp is dim and raw readings are wild
_GLOSSIEST_PROPORTION = 5  # a mirror-like feather outshines a white standard
_HIGHEST_UNMARKED_PERCENT, _HIGHEST_PERCENT = 400, 2000  # above these, readings may be counts
_NOT_REFLECTANCE = "absorbance", "irradiance", "absoluteirradiance", "radiance"
_PER_AREA_OR_NM = r"[\W_]*(per[\W_]*)?(sr[\W_\d]*)?(c?m[\W_]*2|nm|sq)"
_ENERGY = re.compile(rf"(?<![a-z])((micro|milli)?watts?(?![a-z])|[μumnk]?[wj]([\W_]*s[\W_\d]*)?{_PER_AREA_OR_NM})")
_PHOTONS = re.compile(
    rf"(?<![a-z])(photons?|quanta|(μ|u|micro)(mol|einstein)|([mn]?mol|[μu]e)([\W_]*s[\W_\d]*)?{_PER_AREA_OR_NM})"
)


class _Spectrum(NamedTuple):
    """A column of a file."""

    file: SpectrumFile
    label: str

    @property
    def heading(self) -> Heading:
        return self.file.headings[self.label]

    @property
    def values(self) -> "pd.Series[float]":
        return self.file.spectra[self.label]

    @property
    def top(self) -> float:
        """Its highest readings, less a few wild ones."""
        judged = self.values.loc[_JUDGED_NM].dropna()
        return float((judged if len(judged) else self.values).quantile(0.95))


def read_reflectances(
    path: str | os.PathLike[str], columns: str = "*", scale: Scale = "auto", *, prefix: str | None = ""
) -> pd.DataFrame:
    """Proportions, from a file or a folder of them.

    Args:
        columns: a pattern for their names, such as "*_adax".
        scale: that of spectra whose headings say neither % nor "proportion". "auto" takes them for percent if they
            are too high for proportions, and otherwise refuses them.
        prefix: what a task puts before "columns" and "scale" in the names of its settings, for messages. None if
            it has no such settings.
    """
    if scale not in ("auto", "percent", "proportion"):
        raise InputError(f"The scale is auto, percent or proportion, not {scale!r}.")
    spectra = _chosen(user_path(path), columns, prefix)
    fix = "Head the readings with (%) or (proportion)" + _or_set(prefix, "scale to percent or proportion")
    _check_are_reflectances(path, spectra, scale, prefix)
    headed = {name: _headed_scale(spectrum.heading) for name, spectrum in spectra.items()}
    _check_agree(path, headed, scale, f"{prefix}scale")
    unmarked = {name: spectrum.top for name, spectrum in spectra.items() if headed[name] is None}
    usual = _evident_scale(path, unmarked, fix) if scale == "auto" and unmarked else scale

    proportions = {}
    for name, spectrum in spectra.items():
        is_percent = (headed[name] or usual) == "percent"
        if not is_percent and spectrum.top > _GLOSSIEST_PROPORTION:
            raise InputError(f"The readings in {path} reach {spectrum.top:.3g}, which is no proportion. {fix}.")
        if scale == "auto" and spectrum.top > _HIGHEST_PERCENT:
            raise InputError(
                f"In {path}, {name} reaches {spectrum.top:.5g} %, so it may be counts. Export it as reflectance"
                f"{_or_set(prefix, 'scale to percent')}."
            )
        if is_percent:
            check_percent_is_shown(
                spectrum.file.table, spectrum.file.places[spectrum.label], spectrum.values.to_numpy()
            )
        proportions[name] = spectrum.values / 100 if is_percent else spectrum.values
    return _joined(path, proportions)


def read_illuminants(
    path: str | os.PathLike[str], columns: str = "*", units: LightUnits = "auto", *, prefix: str | None = ""
) -> pd.DataFrame:
    """Photon flux, in any unit. Lights in watts are converted.

    `units` are those of lights whose headings name none, which "auto" refuses. The rest is as for `read_reflectances`.
    """
    if units not in ("auto", "photons", "energy"):
        raise InputError(f"The units are auto, photons or energy, not {units!r}.")
    spectra = _chosen(user_path(path), columns, prefix)
    headed = {name: _headed_units(spectrum.heading) for name, spectrum in spectra.items()}
    _check_agree(path, headed, units, f"{prefix}units")
    unmarked = [name for name in spectra if headed[name] is None]
    if units == "auto" and unmarked:
        raise InputError(
            f"In {path}, nothing says whether {listed(unmarked, 5)} counts photons or energy. Head the readings with "
            f"(µmol/s/m²/nm) or (W/m²/nm){_or_set(prefix, 'units to photons or energy')}."
        )
    table = _joined(path, {name: spectrum.values for name, spectrum in spectra.items()})
    in_watts = [name for name in spectra if (headed[name] or units) == "energy"]
    table[in_watts] = table[in_watts].mul(np.asarray(photon_flux(1.0, table.index.to_numpy()), float), axis=0)
    return table


def _headed_scale(heading: Heading) -> str | None:
    if heading.says_percent:
        return "percent"
    return "proportion" if "proportion" in words_in(str(heading)) or heading.unit in ("fraction", "01") else None


def _headed_units(heading: Heading) -> str | None:
    text = unicodedata.normalize("NFKC", str(heading)).casefold()
    named = [units for units, form in (("energy", _ENERGY), ("photons", _PHOTONS)) if form.search(text)]
    return named[0] if len(named) == 1 else None


def _check_agree(path: object, headed: Mapping[str, str | None], stated: str, setting: str) -> None:
    contrary = [name for name, unit in headed.items() if unit not in (None, stated)]
    if stated != "auto" and contrary:
        raise InputError(
            f"In {path}, the heading of {listed(contrary, 5)} says {headed[contrary[0]]}, but {setting} is {stated}. "
            "Change one of the two."
        )


def _check_are_reflectances(path: object, spectra: Mapping[str, _Spectrum], scale: Scale, prefix: str | None) -> None:
    # Stating a scale says that what an export calls counts has since been divided by a white standard.
    refused = (*_NOT_REFLECTANCE, "counts") if scale == "auto" else _NOT_REFLECTANCE
    for name, spectrum in spectra.items():
        if kinds := [word for word in (spectrum.heading.stem, spectrum.heading.unit) if word in refused]:
            others = _or_set(prefix, "columns to the others") if len(spectra) > 1 else ""
            raise InputError(f"In {path}, {name} holds {kinds[0]}, not reflectance. Export it as reflectance{others}.")


def _evident_scale(path: object, tops: Mapping[str, float], fix: str) -> Scale:
    """Only percent can be evident. Low readings may be proportions, or a very dark sample in percent."""
    brightest = max(tops, key=tops.__getitem__)
    dimmest = min(tops, key=tops.__getitem__)
    reach = f"In {path}, {brightest} reaches {tops[brightest]:.3g}"
    if tops[brightest] <= _GLOSSIEST_PROPORTION:
        raise InputError(f"{reach}, which may be a proportion, or a dark sample in percent. {fix}.")
    if tops[brightest] > _HIGHEST_UNMARKED_PERCENT:
        raise InputError(f"{reach}, which may be percent or counts. {fix}.")
    if tops[dimmest] <= HIGHEST_PROPORTION:
        raise InputError(f"{reach} and {dimmest} only {tops[dimmest]:.3g}, so their scales may differ. {fix}.")
    notify(f"{reach}, too high for a proportion, so readings without a unit are taken as percent.")
    return "percent"


def _chosen(path: Path, pattern: str, prefix: str | None) -> dict[str, _Spectrum]:
    """The results that match a pattern. Those of a folder are named after their files."""
    files = [read_spectrum_file(file) for file in (visible_files(path) if path.is_dir() else [path])]
    if not files:
        raise InputError(f"The folder {path} holds no spectra.")
    names, spectra, raw = [], [], []
    for file in files:
        if not file.results and pattern == "*":
            raise InputError(
                f"In {file.table.path}, {listed(list(file.headings), 5)} may be raw counts, and none is called the "
                f"result. Export the result alone{_or_set(prefix, 'columns to the spectra that you mean')}."
            )
        labels = file.results or list(file.headings)
        raw += [label for label in file.headings if label not in labels]
        spectra += [_Spectrum(file, label) for label in labels]
        stem = file.table.path.stem
        if not path.is_dir():
            names += labels
        else:
            names += [f"{stem} {label}" for label in labels] if len(labels) > 1 else [stem]
    found = dict(zip(distinct(names), spectra, strict=True))
    chosen = {name: each for name, each in found.items() if _matches(name, pattern)}
    if not chosen:
        raise InputError(f"No spectrum in {path} matches {pattern!r}. It has {listed(list(found))}.")
    if raw:
        notify(f"In {path}, these columns are raw counts, and are not used: {listed(list(dict.fromkeys(raw)))}.")
    return _without_spreads(path, chosen)


def _without_spreads(path: Path, spectra: dict[str, _Spectrum]) -> dict[str, _Spectrum]:
    files = {spectrum.file.table.path: spectrum.file for spectrum in spectra.values()}
    in_file = {source: spreads_among(file.headings) for source, file in files.items()}
    spreads = [name for name, spectrum in spectra.items() if spectrum.label in in_file[spectrum.file.table.path]]
    if not spreads or len(spreads) == len(spectra):  # then they were asked for
        return spectra
    notify(f"In {path}, these columns are spreads about a mean, and are not used: {listed(spreads)}.")
    return {name: spectrum for name, spectrum in spectra.items() if name not in spreads}


def _matches(name: str, pattern: str) -> bool:
    return name == pattern or fnmatch.fnmatch(name.casefold(), pattern.casefold())


def _or_set(prefix: str | None, setting_and_values: str) -> str:
    return "" if prefix is None else f", or set {prefix}{setting_and_values}"


def _joined(path: object, spectra: Mapping[str, "pd.Series[float]"]) -> pd.DataFrame:
    table = pd.concat(spectra, axis=1).sort_index()
    table.attrs = {"source": str(path)}
    return table
