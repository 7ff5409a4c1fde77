"""Telling an export's result from the dark, reference and sample counts that it was made from."""

import itertools
import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..tables import Heading

_RAW = re.compile(r"(dark|ref|reference|whitereference|sample|scope|raw)(spectrum|counts|signal|current|data)?")
_RESULT = re.compile(
    r"(percent|absolute|relative)?"
    r"(processed|result|reflectance|reflection|transmittance|transmission|absorbance|irradiance|radiance)"
    r"(spectrum|percent)?|percent[rt]"
)
_OCEAN_OPTICS_RAW = {"d", "r", "s"}  # beside W for the wavelength and P for the processed spectrum
_AGREEING_SHARE = 0.7  # where the lamp is dim, rounding spoils the ratio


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
    if any(_RESULT.fullmatch(stems[label]) or (counted and headings[label].unit) for label in others):
        return others
    if computed := _ratio_of_the_others(spectra):
        return computed
    return [] if len(named_raw) > 1 else list(headings)


def _ratio_of_the_others(spectra: pd.DataFrame) -> list[str]:
    """The column that is (sample − dark) / (reference − dark), whatever the language of the names."""
    if spectra.shape[1] not in (4, 5):
        return []
    columns = {str(label): values.to_numpy() for label, values in spectra.items()}
    for result, *counts in itertools.permutations(columns, 4):
        sample, dark, reference = (columns[label] for label in counts)
        with np.errstate(all="ignore"):
            ratio = (sample - dark) / (reference - dark)
        agreement = max(np.isclose(columns[result], scale * ratio, rtol=0.002).mean() for scale in (1, 100))
        if agreement > _AGREEING_SHARE and spectra[result].nunique() > len(spectra) / 2:
            return [result]
    return []
