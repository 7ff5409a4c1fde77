"""Telling an export's result from the dark, reference and sample counts that it was made from."""

import itertools
import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from ...tables import Heading

_RAW = re.compile(r"(dark|ref|reference|whitereference|sample|scope|raw)(spectrum|counts|signal|current|data)?")
_RESULT = re.compile(
    r"(percent|absolute|relative)?"
    r"(processed|result|reflectance|reflection|transmittance|transmission|absorbance|irradiance|radiance)"
    r"(spectrum|percent)?|percent[rt]"
)
_OCEAN_OPTICS_RAW = {"d", "r", "s"}  # beside W for the wavelength and P for the processed spectrum
_AGREEING_SHARE = 0.7  # where the lamp is dim, rounding spoils the ratio
_RATIO_TOLERANCE = 0.002


def results_among(spectra: pd.DataFrame, headings: Mapping[str, Heading], axis: Heading) -> list[str]:
    """The columns that are not raw counts. None are, if the file has raw counts and nothing marks a result.

    Only a whole name counts: "dark morph" is a sample, and so is "dark" beside "pale".
    """
    stems = {label: heading.stem for label, heading in headings.items()}
    if axis.stem == "w" and set(stems.values()) - _OCEAN_OPTICS_RAW == {"p"}:
        return [label for label, stem in stems.items() if stem == "p"]
    named_raw = {label for label, stem in stems.items() if _RAW.fullmatch(stem)}
    counted = {label for label, heading in headings.items() if heading.unit == "counts"}
    others = [label for label in headings if label not in named_raw | counted]
    names_a_result = any(_RESULT.fullmatch(stems[label]) for label in others)
    has_other_units = bool(counted) and any(headings[label].unit for label in others)
    if names_a_result or has_other_units:
        return others
    ratio = _ratio_of_the_others(spectra)
    if ratio is not None:
        return [ratio]
    return [] if len(named_raw) > 1 else list(headings)


def _ratio_of_the_others(spectra: pd.DataFrame) -> str | None:
    """The column that is (sample − dark) / (reference − dark), whatever the language of the names."""
    if spectra.shape[1] not in (4, 5):
        return None
    columns = {str(label): values.to_numpy() for label, values in spectra.items()}
    for result, sample, dark, reference in itertools.permutations(columns, 4):
        with np.errstate(all="ignore"):
            ratio = (columns[sample] - columns[dark]) / (columns[reference] - columns[dark])
        as_proportion = np.isclose(columns[result], ratio, rtol=_RATIO_TOLERANCE).mean()
        as_percent = np.isclose(columns[result], 100 * ratio, rtol=_RATIO_TOLERANCE).mean()
        if max(as_proportion, as_percent) <= _AGREEING_SHARE:
            continue
        varies = spectra[result].nunique() > len(spectra) / 2  # flat columns may agree by chance
        if varies:
            return result
    return None
