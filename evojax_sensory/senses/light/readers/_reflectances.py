"""Reading reflectances as proportions, whether the file has those or percent."""

from collections.abc import Mapping
from typing import Literal, get_args

import pandas as pd

from ...._user_paths import user_path
from ....errors import InputError, notify
from ...files import StrPath
from ...tables import HIGHEST_PROPORTION, Heading, check_percent_is_shown, words_in
from ._choosing import ArgumentNames, Spectrum, check_headings_agree, chosen_spectra, joined

Scale = Literal["auto", "percent", "proportion"]

_JUDGED_NM = slice(350, 700)  # beyond these, a lamp is dim and raw readings are wild
_TOP_QUANTILE = 0.95
_GLOSSIEST_PROPORTION = 5  # a mirror-like feather outshines a white standard
_HIGHEST_PERCENT = 2000  # above this, readings may be counts
_HIGHEST_UNMARKED_PERCENT = 400  # the same, where no heading says percent
_NOT_REFLECTANCE = "absorbance", "irradiance", "absoluteirradiance", "radiance"


def read_reflectances(
    path: StrPath, columns: str = "*", scale: Scale | str = "auto", *, prefix: str | None = ""
) -> pd.DataFrame:
    """Reflectances as proportions, indexed by nm, from a file or a folder of them.

    Args:
        columns: a pattern for their names, such as "*_adax".
        scale: that of spectra whose headings say neither % nor "proportion". "auto" takes them for percent if they
            are too high for proportions, and otherwise refuses them.
        prefix: what messages put before "columns" and "scale", for a caller that offers these under longer names.
            With None, messages do not suggest them.
    """
    if scale not in get_args(Scale):
        raise InputError(f"The scale is auto, percent or proportion, not {scale!r}.")
    arguments = ArgumentNames(prefix)
    spectra = chosen_spectra(user_path(path), columns, arguments)
    _check_are_reflectances(path, spectra, scale, arguments)

    proportions = {}
    for name, own_scale in _scales(path, spectra, scale, arguments).items():
        spectrum = spectra[name]
        top = _top(spectrum)
        if own_scale == "proportion" and top > _GLOSSIEST_PROPORTION:
            raise InputError(f"The readings in {path} reach {top:.3g}, which is no proportion. {_advice(arguments)}")
        if scale == "auto" and top > _HIGHEST_PERCENT:
            raise InputError(
                f"In {path}, {name} reaches {top:.5g} %, so it may be counts. Export it as reflectance"
                f"{arguments.or_set('scale', 'percent')}."
            )
        if own_scale == "percent":
            file = spectrum.file
            check_percent_is_shown(file.table, file.places[spectrum.label], spectrum.values.to_numpy())
            proportions[name] = spectrum.values / 100
        else:
            proportions[name] = spectrum.values
    return joined(path, proportions)


def _check_are_reflectances(
    path: StrPath, spectra: Mapping[str, Spectrum], scale: str, arguments: ArgumentNames
) -> None:
    # Stating a scale says that what an export calls counts has since been divided by a white standard.
    refused = (*_NOT_REFLECTANCE, "counts") if scale == "auto" else _NOT_REFLECTANCE
    for name, spectrum in spectra.items():
        quantities = [word for word in (spectrum.heading.stem, spectrum.heading.unit) if word in refused]
        if quantities:
            or_others = arguments.or_set("columns", "the others") if len(spectra) > 1 else ""
            raise InputError(
                f"In {path}, {name} holds {quantities[0]}, not reflectance. Export it as reflectance{or_others}."
            )


def _scales(path: StrPath, spectra: Mapping[str, Spectrum], stated: str, arguments: ArgumentNames) -> dict[str, str]:
    """Each spectrum's scale: that of its heading, or else the stated one, or else percent if that is evident."""
    headed = {name: _scale_in(spectrum.heading) for name, spectrum in spectra.items()}
    check_headings_agree(path, headed, stated, arguments.of("scale"))
    unmarked_tops = {name: _top(spectrum) for name, spectrum in spectra.items() if headed[name] is None}
    default = stated
    if stated == "auto" and unmarked_tops:
        _check_percent_is_evident(path, unmarked_tops, arguments)
        default = "percent"
    return {name: default if scale is None else scale for name, scale in headed.items()}


def _scale_in(heading: Heading) -> Scale | None:
    if heading.says_percent:
        return "percent"
    if "proportion" in words_in(str(heading)) or heading.unit in ("fraction", "01"):  # the last is (0–1)
        return "proportion"
    return None


def _check_percent_is_evident(path: StrPath, tops: Mapping[str, float], arguments: ArgumentNames) -> None:
    """Only percent can be evident. Low readings may be proportions, or a very dark sample in percent."""
    brightest = max(tops, key=lambda name: tops[name])
    dimmest = min(tops, key=lambda name: tops[name])
    finding = f"In {path}, {brightest} reaches {tops[brightest]:.3g}"
    advice = _advice(arguments)
    if tops[brightest] <= _GLOSSIEST_PROPORTION:
        raise InputError(f"{finding}, which may be a proportion, or a dark sample in percent. {advice}")
    if tops[brightest] > _HIGHEST_UNMARKED_PERCENT:
        raise InputError(f"{finding}, which may be percent or counts. {advice}")
    if tops[dimmest] <= HIGHEST_PROPORTION:
        raise InputError(f"{finding} and {dimmest} only {tops[dimmest]:.3g}, so their scales may differ. {advice}")
    notify(f"{finding}, too high for a proportion, so readings without a unit are taken as percent.")


def _top(spectrum: Spectrum) -> float:
    """A spectrum's highest readings, apart from a few wild ones."""
    judged = spectrum.values.loc[_JUDGED_NM].dropna()
    if judged.empty:
        judged = spectrum.values
    return float(judged.quantile(_TOP_QUANTILE))


def _advice(arguments: ArgumentNames) -> str:
    return f"Head the readings with (%) or (proportion){arguments.or_set('scale', 'percent or proportion')}."
